import { Pencil, RotateCw, X } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../api/live";
import { reopen } from "../composer/send";
import { count } from "../lib/format";
import { abridged } from "../lib/text";
import { useSettled } from "../lib/time";
import { useWorkplace } from "../shell/workplace";
import { IconButton } from "../ui/Button";
import { ProblemText } from "../ui/States";
import { isBlocked, isFor, isOurs, type Letter } from "./Outbox";
import { outbox, post, useLetters } from "./post";
import styles from "./Unsent.module.css";

/** The chat's messages that the daemon has not answered for, and any whose own chat is gone. */
export function Unsent(): ReactNode {
  const { ids } = useWorkplace();
  const letters = useLetters().filter((it) => isFor(it, ids) || it.problem?.code === "not_found");
  // On a good connection they leave before anyone could read them.
  const isSlow = useSettled(letters.length > 0, 300);
  if (letters.length === 0) return null;
  return (
    <ul aria-label="Outbox" aria-live="polite" className={styles.letters} hidden={!isSlow}>
      {letters.map((letter) => (
        <Entry key={letter.id} letter={letter} isBlocked={isBlocked(letter, letters)} />
      ))}
    </ul>
  );
}

function Entry({ letter, isBlocked }: { letter: Letter; isBlocked: boolean }): ReactNode {
  const { ids } = useWorkplace();
  const isConnected = useLive((live) => live.connection === "connected");
  const { id, message, state, problem } = letter;
  const andPost = (act: () => void) => (): void => {
    act();
    void post();
  };
  return (
    <li className={`row tight ${styles.letter}`} data-tone={problem ? "err" : "neutral"}>
      <div className="grow">
        <p className={`verbatim ${styles.text}`} dir="auto">
          {abridged(message.text, 400) || count(message.attachments?.length ?? 0, "file")}
        </p>
        <p className="small toned verbatim">
          {problem ? <ProblemText problem={problem} /> : standing(letter, isConnected, isBlocked)}
        </p>
      </div>
      {problem && (
        <IconButton icon={RotateCw} label="Try again" onClick={andPost(() => outbox.retry(id))} />
      )}
      {isOurs(letter) && (
        <IconButton icon={Pencil} label="Edit" onClick={andPost(() => reopen(id, ids))} />
      )}
      {state !== "cancelled" && (
        <IconButton icon={X} label="Cancel" onClick={andPost(() => outbox.cancel(id))} />
      )}
    </li>
  );
}

function standing({ state }: Letter, isConnected: boolean, isBlocked: boolean): string {
  if (state === "cancelled") return "If it arrived, it is withdrawn once Loom answers";
  if (isBlocked) return "Waits for the one before it";
  return isConnected ? "Sending…" : "Goes out when Loom is back";
}
