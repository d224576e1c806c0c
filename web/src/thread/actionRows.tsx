// The rows of what an agent does between its words.

import {
  Circle,
  CircleCheck,
  CircleDot,
  CircleHelp,
  FilePen,
  FileText,
  Globe,
  Lightbulb,
  type LucideIcon,
  Search,
  ShieldCheck,
  Terminal,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { ToolKind, ToolResult } from "../api/schema";
import { Hunks } from "../diff/Hunks";
import { revealed, titled } from "../lib/text";
import { LongMarkdown } from "../markdown/LongMarkdown";
import { Badge } from "../ui/Badge";
import { Weave } from "../ui/States";
import { Verbatim } from "../ui/Verbatim";
import { Fold } from "./Fold";
import type { RowOf } from "./rows";
import styles from "./Thread.module.css";
import { settlement } from "./wording";

const TOOLS: Record<ToolKind, LucideIcon> = {
  shell: Terminal,
  read: FileText,
  edit: FilePen,
  search: Search,
  fetch: Globe,
  other: Wrench,
};
const STEPS = { pending: Circle, in_progress: CircleDot, completed: CircleCheck };
/** As much as one line can show. */
const LINE = 240;

export function ToolRow({ row: { key, event } }: { row: RowOf<"tool"> }): ReactNode {
  const call = event.tool === "shell" ? event.input : `${event.name} ${event.input}`;
  const result = event.kind === "tool_result" ? event : undefined;
  return (
    <Fold
      rowKey={key}
      icon={TOOLS[event.tool]}
      summary={<code className="truncate">{call.slice(0, LINE)}</code>}
      outcome={result ? <Outcome {...result} /> : <Weave />}
    >
      <Verbatim
        text={[event.tool === "shell" ? `$ ${call}` : call, result?.output.trimEnd()]
          .filter(Boolean)
          .join("\n")}
      />
    </Fold>
  );
}

function Outcome({ status, exit_code }: ToolResult): ReactNode {
  if (status === "succeeded") return <Badge tone="ok">ok</Badge>;
  if (status === "failed")
    return <Badge tone="err">{exit_code == null ? "failed" : `exit ${exit_code}`}</Badge>;
  return <Badge tone="warn">{status === "denied" ? "denied" : "cut off"}</Badge>;
}

export function EditRow({ row: { key, event } }: { row: RowOf<"edit"> }): ReactNode {
  return (
    <Fold
      rowKey={key}
      icon={FilePen}
      summary={
        <>
          {titled(event.change)} <code className="truncate">{event.path}</code>
        </>
      }
    >
      {event.diff ? (
        <Hunks diff={event.diff} />
      ) : (
        <p className="small muted">The agent reported no diff.</p>
      )}
    </Fold>
  );
}

export function ReasoningRow({ row: { key, text } }: { row: RowOf<"reasoning"> }): ReactNode {
  return (
    <Fold
      rowKey={key}
      icon={Lightbulb}
      summary={<span className="truncate">{text.slice(0, LINE).replaceAll("**", "")}</span>}
    >
      <div className="muted">
        <LongMarkdown text={text} />
      </div>
    </Fold>
  );
}

export function PlanRow({ row: { event } }: { row: RowOf<"plan"> }): ReactNode {
  return (
    <ol aria-label="Plan" className={`card padded stack tight ${styles.plan}`}>
      {event.steps.map(({ text, status }, index) => {
        const Icon = STEPS[status];
        return (
          <li key={index} className={status === "in_progress" ? "row" : "row muted"}>
            <Icon role="img" aria-label={titled(status)} /> {text}
          </li>
        );
      })}
    </ol>
  );
}

export function AskRow({ row }: { row: RowOf<"ask"> }): ReactNode {
  const { key, event } = row;
  const isApproval = event.kind === "approval_asked";
  const subject = isApproval
    ? revealed(event.subject)
    : event.parts.map((part) => part.text).join("\n");
  const outcome = row.settlement ? settlement(row.settlement) : "Asks you";
  return (
    <Fold
      rowKey={key}
      icon={isApproval ? ShieldCheck : CircleHelp}
      summary={
        <span className="truncate">
          {outcome} · {isApproval ? <code>{subject.slice(0, LINE)}</code> : subject}
        </span>
      }
    >
      <Verbatim
        text={[subject, isApproval && event.detail, outcome].filter(Boolean).join("\n\n")}
      />
    </Fold>
  );
}
