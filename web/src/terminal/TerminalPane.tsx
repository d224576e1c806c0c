import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import type { Terminal } from "../api/schema";
import { Button } from "../ui/Button";
import { attach, type Screen } from "./screen";
import styles from "./Terminal.module.css";
import { refreshTerminals } from "./terminals";

interface Props {
  terminal: Terminal;
  isShown: boolean;
  /** It takes the focus whenever this changes, if it is shown. */
  summons: number;
  onClose: () => void;
  onLeave: () => void;
}

export function TerminalPane({ terminal, isShown, summons, onClose, onLeave }: Props): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const screen = useRef<Screen>(undefined);
  const [isLost, setLost] = useState(false);
  const [status, setStatus] = useState<number>();
  const exit = useEffectEvent((status: number) => (status === 0 ? onClose() : setStatus(status)));
  const leave = useEffectEvent(onLeave);

  useEffect(() => {
    if (!host.current) return;
    screen.current = attach(host.current, terminal.id, {
      onExit: exit,
      onLeave: leave,
      onConnection(isOpen): void {
        setLost(!isOpen);
        // It may have been closed from another window.
        if (!isOpen) void refreshTerminals();
      },
    });
    return screen.current.dispose;
  }, [terminal.id]);

  const focus = useEffectEvent(() => isShown && screen.current?.focus());
  useEffect(() => {
    if (summons > 0) focus();
  }, [summons]);

  return (
    <div role="tabpanel" aria-label={terminal.shell} className={styles.pane} inert={!isShown}>
      <div ref={host} className={styles.screen} />
      {(isLost || status !== undefined) && (
        <div role="status" className={`floating row small ${styles.notice}`}>
          {isLost ? "Reconnecting. What you type is not sent." : `Exited with status ${status}.`}
          {!isLost && (
            <Button size="xs" onClick={onClose}>
              Close
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
