import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { liveKey, useAction } from "../api/queries";
import type { HelperJob, HelperStatus } from "../api/schema";
import { useTerminalGrant } from "../api/session";
import { compact, count, dollars } from "../lib/format";
import { dotted } from "../lib/text";
import { configChanged } from "../settings/config";
import { useWorkplace } from "../shell/workplace";
import { Meter } from "../ui/Meter";
import { Loaded, ProblemText } from "../ui/States";
import { Switch } from "../ui/Switch";
import styles from "./Brain.module.css";
import { spendingQuery } from "./spending";
import { total } from "./totals";

const JOBS: Record<HelperJob, string> = {
  memory: "proposes memories after each turn",
  title: "names chats",
  summary: "sums up older work for packets",
  recap: "writes recaps",
  route: "picks the steps of an automatic route",
};

export function HelperPanel(): ReactNode {
  const { project } = useWorkplace();
  const status = useQuery({
    queryKey: liveKey(project.id, "helper"),
    queryFn: () => answer(api.GET("/v1/helper")),
  });
  return (
    <Loaded query={status}>
      {(status) => (
        <div className={`stack ${styles.column}`}>
          <Control status={status} />
          <Spend status={status} />
        </div>
      )}
    </Loaded>
  );
}

function Control({ status: { agent, model, jobs, pause } }: { status: HelperStatus }): ReactNode {
  const { origin } = useWorkplace();
  const mayChange = useTerminalGrant();
  const toggle = useAction(async (isOn: boolean) => {
    await answer<unknown>(
      isOn ? api.PUT("/v1/helper", { body: { origin } }) : api.DELETE("/v1/helper"),
    );
    await configChanged();
  });
  return (
    <section className="card padded stack tight">
      <div className="row">
        <h2 className="grow">
          {agent ? dotted("The helper is on", agent, model) : "The helper is off"}
        </h2>
        <Switch
          label="Helper"
          checked={!!agent}
          disabled={!mayChange || toggle.isPending}
          onChange={toggle.mutate}
        />
      </div>
      <p className="muted">
        An agent's cheap model, on your account, which{" "}
        {new Intl.ListFormat("en").format(jobs.map((job) => JOBS[job])) || "has no job"}. While it
        is off, Loom makes no model call of its own.
      </p>
      {pause && (
        <p className="toned" data-tone="warn">
          <ProblemText problem={pause} />
        </p>
      )}
    </section>
  );
}

function Spend({
  status: { calls, daily_calls, tokens, daily_tokens, backlog },
}: {
  status: HelperStatus;
}): ReactNode {
  const rows =
    useQuery(spendingQuery(useWorkplace().project.id, { days: 30, by: "agent" })).data ?? [];
  const month = total(rows.filter((row) => row.helper));
  return (
    <section className="card padded stack">
      <h2 className="eyebrow">Today, in all projects</h2>
      <Allowance name="Calls" used={calls} of={daily_calls} />
      <Allowance name="Tokens" used={tokens} of={daily_tokens} />
      <p className="small muted">
        {dotted(
          `In this project, over 30 days: ${count(month.runs, "call")}`,
          month.cost > 0 && dollars(month.cost),
          backlog > 0 && `${count(backlog, "turn")} still to read`,
        )}
      </p>
    </section>
  );
}

function Allowance({ name, used, of }: { name: string; used: number; of: number }): ReactNode {
  return (
    <div className="stack tight">
      <p className="row">
        <span className="grow">{name}</span>
        <span className="small muted">
          {compact(used)} of {compact(of)}
        </span>
      </p>
      <Meter value={used} of={of} />
    </div>
  );
}
