import { ArrowRight, CircleAlert, CloudOff, Hourglass, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { handOff, installed, useAgents } from "../agents/agents";
import { problemOf } from "../api/client";
import { useLive } from "../api/live";
import { useAction } from "../api/queries";
import type { Problem, Status, Suggestion } from "../api/schema";
import { navigate } from "../navigation/location";
import { useCard } from "../projects/useCard";
import { RouteProgress } from "../routes/RouteProgress";
import { useStatus } from "../shell/status";
import { useWorkplace } from "../shell/workplace";
import { retry } from "../thread/requests";
import { outage } from "../thread/wording";
import { AgentMark } from "../ui/AgentMark";
import { Button } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { ProblemText, Wording } from "../ui/States";
import { Notice } from "./Notice";
import styles from "./Tray.module.css";
import { Waiting } from "./Waiting";

/** What needs the user, between the thread and the composer. */
export function Tray(): ReactNode {
  const { chat } = useWorkplace();
  const isOffline = useLive((live) => live.connection === "offline");
  const { data: status, error } = useStatus();
  // Offline the rest is out of date, but the cards stay, since they hold what is being typed.
  const current = isOffline ? undefined : status;
  const trouble = error && !isOffline ? problemOf(error) : current?.trouble;
  const elsewhere = current?.waiting.find((event) => event.chat !== chat.id);
  return (
    <div className={`stack ${styles.tray}`} aria-live="polite">
      {isOffline && (
        <Notice icon={CloudOff} tone="err">
          <Wording>
            Loom is offline. What you send waits here. If the daemon has stopped, run `loom up`.
          </Wording>
        </Notice>
      )}
      {trouble && (
        <Notice icon={CircleAlert} tone="err">
          <ProblemText problem={trouble} />
        </Notice>
      )}
      {current?.routes.map(
        (route) => route.chat === chat.id && <RouteProgress key={route.id} route={route} />,
      )}
      {status?.waiting.map(
        (event) => event.chat === chat.id && <Waiting key={event.id} event={event} />,
      )}
      {elsewhere && (
        <Notice
          icon={MessageSquare}
          tone="warn"
          actions={
            <Button size="xs" onClick={() => navigate({ chat: elsewhere.chat ?? undefined })}>
              Go there
            </Button>
          }
        >
          {elsewhere.agent} waits for you in another chat of this tree.
        </Notice>
      )}
      {current && <WayOn status={current} />}
    </div>
  );
}

/** One click to go on: after a limit or a failure, or with the handoff that Loom suggests. */
function WayOn({ status: { running, outages, suggestion } }: { status: Status }): ReactNode {
  const { chat } = useWorkplace();
  const hasFailed = useCard()?.standing.state === "failed";
  const run = running.find((it) => it.chat === chat.id);
  const down = outages.findLast((it) => !it.over && it.agent === chat.agent);
  if (run?.stall) return <Stuck agent={run.agent} problem={run.stall} suggestion={suggestion} />;
  if (hasFailed)
    return <Stuck agent={chat.agent ?? ""} problem={down?.problem} suggestion={suggestion} />;
  return suggestion && suggestion.after !== "limit" && <Suggested {...suggestion} />;
}

function Stuck({
  agent,
  problem,
  suggestion,
}: {
  agent: string;
  problem?: Problem;
  suggestion?: Suggestion | null;
}): ReactNode {
  const { ids } = useWorkplace();
  const again = useAction((agent: string) => retry(ids, { agent }));
  const others = installed(useAgents().data).filter(({ name }) => name !== agent);
  const heir = suggestion?.after === "limit" ? suggestion.agent : undefined;
  const actions = (
    <>
      {heir && (
        <Button
          size="xs"
          variant="primary"
          disabled={again.isPending}
          onClick={() => again.mutate(heir)}
        >
          Continue with {heir}
        </Button>
      )}
      <Button size="xs" disabled={again.isPending} onClick={() => again.mutate(agent)}>
        Try again
      </Button>
      <Menu side="top" align="end" trigger={<Button size="xs">Another agent</Button>}>
        {others.map(({ name }) => (
          <MenuItem key={name} onSelect={() => again.mutate(name)}>
            <AgentMark agent={name} /> {name}
          </MenuItem>
        ))}
      </Menu>
    </>
  );
  return (
    <Notice
      icon={problem ? Hourglass : CircleAlert}
      tone={problem ? "warn" : "err"}
      actions={actions}
    >
      {problem ? `${agent} ${outage(problem)}.` : "The last turn failed."}
    </Notice>
  );
}

function Suggested({ agent, from, after }: Suggestion): ReactNode {
  const workplace = useWorkplace();
  const accept = useAction(() => handOff(workplace, agent));
  return (
    <Notice
      icon={ArrowRight}
      tone="shuttle"
      actions={
        <Button size="xs" onClick={() => accept.mutate()}>
          Hand off to {agent}
        </Button>
      }
    >
      {after === "plan"
        ? `${from} has a plan, which ${agent} could carry out.`
        : `${from} has made changes, which ${agent} could review.`}
    </Notice>
  );
}
