import { ChevronDown, Plus, SquareTerminal, X } from "lucide-react";
import {
  type KeyboardEvent,
  type ReactNode,
  useEffect,
  useEffectEvent,
  useRef,
  useState,
} from "react";
import { useAction } from "../api/queries";
import type { Terminal } from "../api/schema";
import { toggleTerminal } from "../shell/layout";
import { type TreeIds, useTreeIds } from "../shell/workplace";
import { Button, IconButton } from "../ui/Button";
import { Empty, Loaded, Loading } from "../ui/States";
import styles from "./Terminal.module.css";
import { TerminalPane } from "./TerminalPane";
import { choose, closeTerminal, nameOf, openTerminal, useChosen, useTerminals } from "./terminals";

export default function TerminalDock(): ReactNode {
  const ids = useTreeIds();
  // The dock was opened just now, and is not merely back with the page or in another tree.
  const [openedIn] = useState(() => navigator.userActivation.isActive && JSON.stringify(ids));
  const key = JSON.stringify(ids);
  return (
    <Loaded query={useTerminals(ids)}>
      {(terminals) => <Tabs key={key} ids={ids} terminals={terminals} isAsked={key === openedIn} />}
    </Loaded>
  );
}

interface Props {
  ids: TreeIds;
  terminals: Terminal[];
  /** The user wants a shell to type in. */
  isAsked: boolean;
}

function Tabs({ ids, terminals, isAsked }: Props): ReactNode {
  const chosen = useChosen(ids, terminals);
  const tabs = useRef<HTMLDivElement>(null);
  const [summons, setSummons] = useState(isAsked ? 1 : 0);
  const summon = (): void => setSummons((count) => count + 1);
  const open = useAction(() => openTerminal(ids).then(summon));
  const close = useAction((terminal: Terminal) => closeTerminal(ids, terminal).then(summon));
  const begin = useEffectEvent(() => isAsked && terminals.length === 0 && open.mutate());
  useEffect(() => void begin(), []);

  const focusTab = (index: number): void =>
    tabs.current?.querySelectorAll<HTMLElement>("[role=tab]")[index]?.focus();

  function press({ key }: KeyboardEvent, terminal: Terminal): void {
    const index = terminals.indexOf(terminal);
    if (key === "Delete") close.mutate(terminal);
    if (key === "ArrowRight") focusTab((index + 1) % terminals.length);
    if (key === "ArrowLeft") focusTab((index || terminals.length) - 1);
  }

  return (
    <>
      <div className={styles.bar}>
        <div ref={tabs} role="tablist" aria-label="Terminals" className={styles.tabs}>
          {terminals.map((terminal) => (
            <button
              key={terminal.id}
              type="button"
              role="tab"
              className={`list-row ${styles.tab}`}
              aria-selected={terminal === chosen}
              data-current={terminal === chosen}
              tabIndex={terminal === chosen ? 0 : -1}
              onFocus={() => choose(ids, terminal)}
              onKeyDown={(event) => press(event, terminal)}
              onClick={() => {
                choose(ids, terminal);
                summon();
              }}
            >
              <SquareTerminal className="muted" />
              {nameOf(terminal, terminals)}
            </button>
          ))}
        </div>
        <IconButton icon={Plus} size="xs" label="New terminal" onClick={() => open.mutate()} />
        <span className={`grow truncate small muted ${styles.hint}`}>
          <kbd>Ctrl Shift ↑</kbd> moves the focus out
        </span>
        {chosen && (
          <IconButton
            icon={X}
            size="xs"
            label="Close this terminal"
            onClick={() => close.mutate(chosen)}
          />
        )}
        <IconButton
          icon={ChevronDown}
          size="xs"
          label="Hide the terminals"
          onClick={toggleTerminal}
        />
      </div>
      <div className={styles.panes}>
        {terminals.map((terminal, index) => (
          <TerminalPane
            key={terminal.id}
            terminal={terminal}
            isShown={terminal === chosen}
            summons={summons}
            onClose={() => close.mutate(terminal)}
            onLeave={() => focusTab(index)}
          />
        ))}
        {!chosen && (open.isPending ? <Loading /> : <NoTerminal onOpen={() => open.mutate()} />)}
      </div>
    </>
  );
}

function NoTerminal({ onOpen }: { onOpen: () => void }): ReactNode {
  return (
    <Empty
      icon={SquareTerminal}
      title="No terminal is open"
      action={<Button onClick={onOpen}>Start a shell</Button>}
    >
      A shell runs until you close it or the daemon stops.
    </Empty>
  );
}
