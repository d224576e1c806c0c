import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Spending } from "../api/schema";
import { compact, dollars, duration } from "../lib/format";
import { useWorkplace } from "../shell/workplace";
import { agentColour } from "../ui/AgentMark";
import { Segmented } from "../ui/Segmented";
import { Empty, Loaded } from "../ui/States";
import brain from "./Brain.module.css";
import { spendingQuery } from "./spending";
import { byDay, bySpender, roundUp, spent, type Total, type Unit } from "./totals";
import styles from "./Usage.module.css";

const LABELS = 7;
const dayName = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

export function UsagePanel(): ReactNode {
  const [days, setDays] = useState<"7" | "30" | "90">("7");
  const [unit, setUnit] = useState<Unit>("tokens");
  const usage = useQuery({
    ...spendingQuery(useWorkplace().project.id, { days: Number(days) }),
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <div className={`row wrap ${brain.column}`}>
        <p className={`small muted ${brain.search}`}>In this project, as the agents reported it.</p>
        <div className="row wrap">
          <Segmented
            label="Unit"
            options={{ tokens: "Tokens", cost: "Cost" }}
            value={unit}
            onChange={setUnit}
          />
          <Segmented
            label="Period"
            options={{ 7: "7 days", 30: "30 days", 90: "90 days" }}
            value={days}
            onChange={setDays}
          />
        </div>
      </div>
      <Loaded query={usage}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty icon={ChartColumn} title="No agent has run in that time" />
          ) : (
            <div className={`scroll ${brain.scroller}`}>
              <div className={`stack ${brain.column} ${brain.page}`}>
                <Chart rows={rows} days={Number(days)} unit={unit} />
                <Table spenders={bySpender(rows)} />
              </div>
            </div>
          )
        }
      </Loaded>
    </>
  );
}

function Chart({ rows, days, unit }: { rows: Spending[]; days: number; unit: Unit }): ReactNode {
  // This locale writes a date as the daemon does.
  const columns = byDay(rows, days, new Date().toLocaleDateString("sv"));
  const top = roundUp(
    Math.max(...columns.map(({ spenders }) => spenders.reduce((sum, [, it]) => sum + it[unit], 0))),
  );
  return (
    <figure aria-label="Usage by agent and day" className={`card small muted ${styles.chart}`}>
      <div className={styles.scale}>
        {[1, 0.5, 0].map((share) => (
          <span key={share}>{spent(top * share, unit)}</span>
        ))}
      </div>
      {columns.map(({ day, spenders }, index) => {
        const name = dayName.format(new Date(day));
        const label = [
          name,
          ...spenders.map(([spender, it]) => `${spender}: ${spent(it[unit], unit)}`),
        ].join("\n");
        return (
          <div key={day} role="img" aria-label={label} title={label} className={styles.day}>
            {spenders.map(([spender, it]) => (
              <i
                key={spender}
                style={{ height: `${(100 * it[unit]) / top}%`, background: agentColour(spender) }}
              />
            ))}
            {(days - 1 - index) % Math.ceil(days / LABELS) === 0 && <span>{name}</span>}
          </div>
        );
      })}
    </figure>
  );
}

function Table({ spenders }: { spenders: [string, Total][] }): ReactNode {
  return (
    <table className={styles.table}>
      <thead className="eyebrow">
        <tr>
          {["Agent", "Runs", "Time", "Tokens", "Cost"].map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {spenders.map(([name, { runs, millis, tokens, cost, unpriced }]) => (
          <tr key={name}>
            <td>
              <i style={{ background: agentColour(name) }} /> {name}
            </td>
            <td>{runs}</td>
            <td>{duration(millis)}</td>
            <td>{tokens > 0 ? compact(tokens) : <span className="muted">not reported</span>}</td>
            <td>
              {unpriced === runs ? (
                <span className="muted">not reported</span>
              ) : (
                `${unpriced > 0 ? "at least " : ""}${dollars(cost)}`
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
