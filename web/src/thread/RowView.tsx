import { memo, type ReactNode } from "react";
import { shallow } from "zustand/shallow";
import { ComparisonCard } from "../compare/ComparisonCard";
import { agentColour } from "../ui/AgentMark";
import { AskRow, EditRow, PlanRow, ReasoningRow, ToolRow } from "./actionRows";
import { ChangeCard } from "./ChangeCard";
import { TextRow, UserRow } from "./messageRows";
import type { Row } from "./rows";
import styles from "./Thread.module.css";
import { EndRow, HandoffRow, NoteRow, Speaker } from "./turnRows";

interface Props {
  row: Row;
  /** A link led to it. */
  isMarked: boolean;
}

/** The rows that are an agent's own, and carry its colour down their edge. */
const SELVAGED = new Set<Row["type"]>(["text", "reasoning", "tool", "edit", "plan", "ask"]);

export const RowView = memo(
  function RowView({ row, isMarked }: Props): ReactNode {
    const agent = "event" in row ? row.event.agent : "agent" in row ? row.agent : undefined;
    // A custom property would be inherited, and keep the rows from sharing their styles.
    const selvage = { borderLeftColor: agent ? agentColour(agent) : undefined };
    return (
      <div
        className={SELVAGED.has(row.type) ? styles.selvaged : styles.row}
        style={selvage}
        data-row={row.type}
        aria-current={isMarked || undefined}
      >
        <Content row={row} />
      </div>
    );
  },
  (before, after) => shallow(before.row, after.row) && before.isMarked === after.isMarked,
);

function Content({ row }: { row: Row }): ReactNode {
  switch (row.type) {
    case "user":
      return <UserRow row={row} />;
    case "text":
      return <TextRow row={row} />;
    case "run":
      return <Speaker agent={row.event.agent ?? ""} run={row.event} />;
    case "speaker":
      return <Speaker agent={row.agent} />;
    case "handoff":
      return <HandoffRow row={row} />;
    case "end":
      return <EndRow row={row} />;
    case "note":
      return <NoteRow row={row} />;
    case "reasoning":
      return <ReasoningRow row={row} />;
    case "tool":
      return <ToolRow row={row} />;
    case "edit":
      return <EditRow row={row} />;
    case "plan":
      return <PlanRow row={row} />;
    case "ask":
      return <AskRow row={row} />;
    case "change":
      return <ChangeCard row={row} />;
    case "comparison":
      return <ComparisonCard id={row.event.comparison} />;
  }
}
