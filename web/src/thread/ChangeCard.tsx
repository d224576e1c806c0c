import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import type { TreeChange } from "../api/schema";
import { ChangedFiles } from "../diff/ChangedFiles";
import { UndoButton } from "../diff/UndoButton";
import { count } from "../lib/format";
import { Link } from "../navigation/Link";
import { Badge } from "../ui/Badge";
import type { RowOf } from "./rows";
import styles from "./Thread.module.css";

const CAUSES: Record<TreeChange["cause"], string> = {
  run: "Updated",
  outside: "Changed outside this chat:",
  undo: "Reverted",
  pick: "Picked",
};

export function ChangeCard({ row: { event, isUndone } }: { row: RowOf<"change"> }): ReactNode {
  const title = `${CAUSES[event.cause]} ${count(event.files.length + event.more, "file")}`;
  const to = { dock: { kind: "change", of: event.id } } as const;
  if (event.cause === "outside") {
    return (
      <Link to={to} className={`small muted ${styles.note}`}>
        <FileDiff /> {title}
      </Link>
    );
  }
  return (
    <section aria-label={title} className={`card ${styles.change}`}>
      <div className="row">
        <Link to={to} className="list-row grow">
          <FileDiff className="muted" /> <b>{title}</b>
        </Link>
        {isUndone ? (
          <Badge>undone</Badge>
        ) : (
          <UndoButton of={event.id} label={event.cause === "undo" ? "Redo" : "Undo"} />
        )}
      </div>
      <ChangedFiles {...event} dock={(path) => ({ ...to.dock, path })} />
    </section>
  );
}
