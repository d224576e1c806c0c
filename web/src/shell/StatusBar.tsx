import { useQueries } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import { useLive } from "../api/live";
import { spendingQuery } from "../brain/spending";
import { spent, total } from "../brain/totals";
import { count } from "../lib/format";
import { Link } from "../navigation/Link";
import { AgentMark } from "../ui/AgentMark";
import { Dot } from "../ui/Badge";
import { Meter } from "../ui/Meter";
import styles from "./StatusBar.module.css";
import { useStatus } from "./status";
import { WorkplaceContext } from "./workplace";

const CONNECTIONS = {
  connecting: { tone: "neutral", text: "Connecting" },
  connected: { tone: "ok", text: "Connected" },
  offline: { tone: "err", text: "Offline, trying again" },
} as const;

export function StatusBar(): ReactNode {
  const { connection, projects = [] } = useLive();
  const baton = useStatus().data?.baton;
  const { tone, text } = CONNECTIONS[connection];
  const known = connection === "connected" ? projects : [];
  const working = known.reduce((sum, it) => sum + it.working, 0);
  const waiting = known.reduce((sum, it) => sum + it.needs_you, 0);
  return (
    <footer className={styles.bar}>
      <span role="status">
        <Dot tone={tone} /> {text}
      </span>
      <span className={styles.minor}>{location.host}</span>
      {baton && (
        <span title="The agent that may write in this tree">
          Baton <AgentMark agent={baton} /> {baton}
        </span>
      )}
      <span className="grow" />
      {waiting > 0 && (
        <span>
          <Dot tone="warn" pulse /> {count(waiting, "chat needs you", "chats need you")}
        </span>
      )}
      <span>
        {working > 0 && <Dot tone="thread" pulse />} {working} working
      </span>
      <span className={styles.minor}>{count(projects.length, "project")}</span>
      <Spend projects={projects.map((it) => it.project.id)} />
    </footer>
  );
}

function Spend({ projects }: { projects: string[] }): ReactNode {
  const current = use(WorkplaceContext)?.project.id;
  const today = useQueries({
    queries: projects.map((id) => spendingQuery(id, { days: 1, by: "agent" })),
  });
  if (current === undefined) return null;
  const here = total(today[projects.indexOf(current)]?.data ?? []);
  const all = total(today.flatMap((query) => query.data ?? []));
  const unit = all.cost > 0 ? "cost" : "tokens";
  return (
    <Link
      to={{ view: "brain", section: "usage" }}
      title="Reported today, in this project and in all"
    >
      {projects.length > 1 && (
        <>
          {spent(here[unit], unit)} <Meter value={here[unit]} of={all[unit]} />
        </>
      )}
      {spent(all[unit], unit)} {unit === "tokens" && "tokens"} today
    </Link>
  );
}
