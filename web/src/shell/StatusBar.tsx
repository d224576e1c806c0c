import { type ReactNode, use } from "react";
import { useLive } from "../api/live";
import { spent, total } from "../brain/totals";
import { count } from "../lib/format";
import { Link } from "../navigation/Link";
import { AgentMark } from "../ui/AgentMark";
import { Dot } from "../ui/Badge";
import { Meter } from "../ui/Meter";
import styles from "./StatusBar.module.css";
import { useStatus } from "./status";
import { CONNECTIONS, useBustle, useSpentToday } from "./summary";
import { WorkplaceContext } from "./workplace";

export function StatusBar(): ReactNode {
  const { connection, projects = [] } = useLive();
  const baton = useStatus().data?.baton;
  const { tone, text } = CONNECTIONS[connection];
  const { working, waiting } = useBustle();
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
  const { each, all, unit } = useSpentToday(projects);
  if (current === undefined) return null;
  const here = total(each[projects.indexOf(current)] ?? []);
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
