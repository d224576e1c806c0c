import { useQuery } from "@tanstack/react-query";
import { SquarePen, Users } from "lucide-react";
import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { useLive } from "../api/live";
import { liveKey, useAction } from "../api/queries";
import type { Agent, Status } from "../api/schema";
import { useTerminalGrant } from "../api/session";
import { askForRole } from "../settings/config";
import { openDialog } from "../shell/dialogs";
import { useStatus } from "../shell/status";
import { useWorkplace } from "../shell/workplace";
import { outage } from "../thread/wording";
import { AgentMark } from "../ui/AgentMark";
import { Badge, Dot, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Empty, Loaded } from "../ui/States";
import { handOff, installed, useAgents } from "./agents";
import styles from "./Roster.module.css";

export default function Roster(): ReactNode {
  const agents = useAgents();
  const status = useStatus().data;
  return (
    <div className={`scroll stack ${styles.roster}`}>
      <Button icon={SquarePen} onClick={() => openDialog({ kind: "newTask" })}>
        New task
      </Button>
      <Loaded query={agents}>
        {(all) =>
          installed(all).length === 0 ? (
            <Empty icon={Users} title="No agent was found">
              Install Claude Code, Codex, OpenCode, Gemini or Grok, and it appears here.
            </Empty>
          ) : (
            <ul>
              {installed(all).map((agent) => (
                <Member key={agent.name} agent={agent} status={status} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <Bridges />
    </div>
  );
}

function stateOf(name: string, status?: Status): { tone: Tone; label: string; pulse?: boolean } {
  if (!status) return { tone: "neutral", label: "" };
  const running = status.running.find((run) => run.agent === name);
  const problem = running
    ? running.stall
    : status.outages.find((it) => it.agent === name && !it.over)?.problem;
  if (status.waiting.some((event) => event.agent === name))
    return { tone: "warn", label: "needs you" };
  if (problem) return { tone: "err", label: outage(problem) };
  return running
    ? { tone: "warn", label: "is working", pulse: true }
    : { tone: "neutral", label: "is idle" };
}

function Member({ agent, status }: { agent: Agent; status?: Status }): ReactNode {
  const workplace = useWorkplace();
  const { name, role } = agent;
  const choose = useAction(() => handOff(workplace, name));
  const isOffline = useLive((live) => live.connection === "offline");
  const state = stateOf(name, isOffline ? undefined : status);
  return (
    <li className={styles.member} data-current={status?.next === name}>
      <button
        type="button"
        className={`row ${styles.name}`}
        title={`Hand the chat to ${name}`}
        aria-pressed={status?.next === name}
        onClick={() => choose.mutate()}
      >
        <AgentMark agent={name} />
        <span className="truncate">{name}</span>
        {status?.baton === name && <Badge tone="shuttle">baton</Badge>}
        <span className="grow truncate small muted">{state.label.replace(/^is /, "")}</span>
        <Dot tone={state.tone} pulse={state.pulse} />
      </button>
      <button
        type="button"
        className={`truncate small muted ${styles.role}`}
        aria-label={`Role of ${name}: ${role ?? "none"}`}
        disabled={!useTerminalGrant()}
        onClick={() => askForRole(agent)}
      >
        {role ?? "Add a role"}
      </button>
    </li>
  );
}

function Bridges(): ReactNode {
  const { project, chat } = useWorkplace();
  const params = { path: { project: project.id, tree: chat.tree } };
  const { data: bridges = [] } = useQuery({
    queryKey: liveKey(project.id, "bridges", chat.tree),
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/bridges", { params })),
  });
  return bridges.map(({ name, kind, presence }) => (
    <div
      key={name}
      className={`row ${styles.name}`}
      title="It works in its own IDE. Loom briefs it, and never runs it"
    >
      <AgentMark agent={kind} />
      <span className="truncate">{name}</span>
      <Badge>bridge</Badge>
      <span className="grow small muted">{presence ? "here" : "away"}</span>
      <Dot tone={presence ? "ok" : "neutral"} />
    </div>
  ));
}
