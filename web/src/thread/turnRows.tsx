// The rows around a turn: who takes it, what they were told, and how it ended.

import { ArrowRight, ReceiptText } from "lucide-react";
import type { ReactNode } from "react";
import { MODES } from "../agents/agents";
import { duration } from "../lib/format";
import { dotted } from "../lib/text";
import { Link } from "../navigation/Link";
import { CHECKER } from "../routes/routes";
import { AgentMark } from "../ui/AgentMark";
import { Badge } from "../ui/Badge";
import { ProblemText } from "../ui/States";
import type { EventOf, RowOf } from "./rows";
import styles from "./Thread.module.css";
import { receipt, usage } from "./wording";

export function Speaker({
  agent,
  run,
}: {
  agent: string;
  run?: EventOf<"run_started">;
}): ReactNode {
  return (
    <h2 className={`row ${styles.speaker}`}>
      <AgentMark agent={agent} /> {agent === CHECKER ? "Check" : agent}
      <span className="small muted truncate">{run?.model}</span>
      {run && run.mode !== "edit" && agent !== CHECKER && (
        <Badge tone={run.mode === "full" ? "warn" : "neutral"}>{MODES[run.mode].name}</Badge>
      )}
    </h2>
  );
}

export function HandoffRow({ row: { event, from } }: { row: RowOf<"handoff"> }): ReactNode {
  const isHandoff = from !== undefined && from !== event.agent && from !== CHECKER;
  return (
    <div className={styles.handoff} data-tone="shuttle">
      <Link to={{ dock: { kind: "receipt", run: event.run ?? 0 } }} title="Open the receipt">
        <span className="row tight toned">
          {isHandoff && (
            <>
              {from} <ArrowRight aria-label="to" role="img" />
            </>
          )}
          {isHandoff ? event.agent : `Briefed ${event.agent}`}
        </span>
        <span className="muted truncate">{receipt(event.receipt)}</span>
        <ReceiptText className="muted" />
      </Link>
    </div>
  );
}

export function EndRow({ row: { event, started } }: { row: RowOf<"end"> }): ReactNode {
  const details = dotted(started !== undefined && duration(event.ts - started), usage(event.usage));
  return (
    <div className={`stack tight small ${styles.end}`}>
      {event.error && (
        <p className="toned verbatim" data-tone="err">
          {/* The hint at a limit names commands, and here the tray has buttons for them. */}
          <ProblemText
            problem={event.error.code === "limited" ? { ...event.error, hint: null } : event.error}
          />
        </p>
      )}
      <p className="row muted">
        {event.outcome === "completed" ? (
          dotted("Done", details)
        ) : (
          <>
            <Badge tone={event.outcome === "failed" ? "err" : "warn"}>{event.outcome}</Badge>{" "}
            {details}
          </>
        )}
      </p>
    </div>
  );
}

export function NoteRow({
  row: { icon: Icon, text, tone = "neutral" },
}: {
  row: RowOf<"note">;
}): ReactNode {
  return (
    <p className={`small toned ${styles.note}`} data-tone={tone}>
      <Icon /> <span>{text.slice(0, 1_000)}</span>
    </p>
  );
}
