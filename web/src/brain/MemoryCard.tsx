import { History, Pencil, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import type { Memory } from "../api/schema";
import { ago, clock } from "../lib/format";
import { dotted } from "../lib/text";
import { Link } from "../navigation/Link";
import { useWorkplace } from "../shell/workplace";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import styles from "./Brain.module.css";
import { askToForget, authorOf, editMemory } from "./memory";

const SPEAKERS = { user: "You said", agent: "The agent said", tool: "A tool said" };

interface Props {
  memory: Memory;
  /** The memory that it disputes. */
  rival?: Memory;
  onOpen: (dialog: "edit" | "history") => void;
}

export function MemoryCard({ memory, rival, onOpen }: Props): ReactNode {
  const workplace = useWorkplace();
  const { id, text, evidence, state, stale = [], contradicts, expires } = memory;
  const confirm = useAction((id: number) => editMemory(workplace, id, {}));
  const isActive = state === "active";
  const facts = dotted(
    `By ${authorOf(memory, memory.agent)}`,
    ago(memory.ts),
    memory.author !== "user" && `${Math.round(100 * memory.confidence)}% sure`,
    memory.scope === "chat" && "for one chat",
    !!expires && `until ${clock(expires)}`,
  );
  return (
    <article aria-label={text} className="card padded stack tight">
      <p className={isActive ? "verbatim" : "verbatim muted"}>{text}</p>
      {evidence && (
        <Link
          to={{ chat: memory.chat ?? undefined, view: "thread", at: evidence.source }}
          className={`small muted verbatim ${styles.quote}`}
          title="Go to that turn"
        >
          {SPEAKERS[evidence.speaker]}: “{evidence.text}”
        </Link>
      )}
      {stale.length > 0 && (
        <p className="small toned verbatim" data-tone="warn">
          It may be stale: {stale.join(", ")} has since gone or changed a lot.
        </p>
      )}
      {contradicts && isActive && (
        <div className="row wrap small">
          <p className={`toned verbatim ${styles.search}`} data-tone="warn">
            It disputes {rival ? `“${rival.text}”` : "an older memory"}, which agents get until you
            choose.
          </p>
          <Button size="xs" onClick={() => confirm.mutate(id)}>
            Keep this one
          </Button>
          <Button size="xs" onClick={() => confirm.mutate(contradicts)}>
            Keep the older one
          </Button>
        </div>
      )}
      <div className="row tight">
        {!isActive && <Badge>{state}</Badge>}
        <span className="small muted grow truncate">{facts}</span>
        {isActive && !contradicts && (memory.author !== "user" || stale.length > 0) && (
          <Button
            size="xs"
            variant="ghost"
            title="It then counts as your own"
            onClick={() => confirm.mutate(id)}
          >
            Confirm
          </Button>
        )}
        <IconButton icon={History} size="xs" label="History" onClick={() => onOpen("history")} />
        {isActive && (
          <IconButton icon={Pencil} size="xs" label="Edit" onClick={() => onOpen("edit")} />
        )}
        {isActive && (
          <IconButton
            icon={Trash2}
            size="xs"
            label="Forget"
            onClick={() => askToForget(workplace.project.id, memory)}
          />
        )}
      </div>
    </article>
  );
}
