import { useQueries, useQuery } from "@tanstack/react-query";
import { ChevronRight, FolderPlus, Settings, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { agentsQuery, installed } from "../agents/agents";
import { Refusal, UNREACHABLE } from "../api/client";
import { useLive } from "../api/live";
import type { Project, ProjectState } from "../api/schema";
import { useTerminalGrant } from "../api/session";
import { spent } from "../brain/totals";
import { ago, count } from "../lib/format";
import { dotted } from "../lib/text";
import { Link } from "../navigation/Link";
import { navigate } from "../navigation/location";
import { cardsQuery } from "../projects/chats";
import { openDialog } from "../shell/dialogs";
import { useBustle, useSpentToday } from "../shell/summary";
import { agentColour } from "../ui/AgentMark";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Failure, Loading, Wording } from "../ui/States";
import { Connection } from "./Bar";
import { ChatList, type Listed } from "./ChatList";
import styles from "./Phone.module.css";
import { Setup } from "./Setup";

export function Home(): ReactNode {
  const { connection, projects } = useLive();
  return (
    <>
      <header className={`${styles.bar} ${styles.brand}`}>
        <img src="/app/icon.svg" alt="" width={24} height={24} />
        <span className="grow">Loom</span>
        <IconButton
          icon={Settings}
          label="Settings"
          onClick={() => navigate({ settings: "device" })}
        />
      </header>
      {projects ? (
        <Overview states={projects} />
      ) : (
        <main className={styles.screen}>
          {connection === "offline" ? <Failure error={new Refusal(UNREACHABLE)} /> : <Loading />}
        </main>
      )}
    </>
  );
}

function Overview({ states }: { states: ProjectState[] }): ReactNode {
  const projects = states.map((it) => it.project);
  const chats = useQueries({ queries: projects.map(({ id }) => cardsQuery(id)) })
    .flatMap(({ data = [] }, index) => data.map((card) => ({ card, project: projects[index] })))
    .filter((it): it is Listed => it.project !== undefined)
    .sort((a, b) => b.card.chat.updated - a.card.chat.updated);
  const waiting = chats.filter(({ card }) => card.column === "needs_you");
  const latest = chats.find((it) => !waiting.includes(it));
  return (
    <>
      <main className={`scroll ${styles.page}`}>
        <Greeting isNew={projects.length === 0} />
        <Tiles projects={projects} />
        <Group title="Needs you">
          {waiting.length > 0 && <ChatList chats={waiting} isMixed />}
        </Group>
        <Group title="Resume">{latest && <ChatList chats={[latest]} isMixed />}</Group>
        <Setup />
        <Group title="Projects">
          {states.length > 0 && (
            <ul className={`card ${styles.list}`}>
              {states.map((state) => (
                <ProjectCard
                  key={state.project.id}
                  state={state}
                  chats={chats.filter((it) => it.project === state.project)}
                />
              ))}
            </ul>
          )}
        </Group>
        <section aria-label="Daemon" className={`card padded row small muted ${styles.daemon}`}>
          <code className="grow truncate">{location.host}</code>
          <Connection />
        </section>
      </main>
      <QuickActions project={(chats[0]?.project ?? projects[0])?.id} />
    </>
  );
}

function Greeting({ isNew }: { isNew: boolean }): ReactNode {
  const { working, waiting } = useBustle();
  const connection = useLive((live) => live.connection);
  const news = dotted(
    waiting > 0 && count(waiting, "chat needs you", "chats need you"),
    working > 0 && `${working} working`,
  );
  const lines = {
    connecting: "Catching up…",
    offline: "Loom is offline. This is how things last stood.",
    connected: isNew
      ? "Run `loom` in a project on your computer, and it shows here."
      : news || "Nothing waits for you.",
  };
  return (
    <div className={styles.hero}>
      <h1>{isNew ? "Welcome to Loom" : "Welcome back"}</h1>
      <p className="muted">
        <Wording>{lines[connection]}</Wording>
      </p>
    </div>
  );
}

function Tiles({ projects }: { projects: Project[] }): ReactNode {
  const agents = useQuery(agentsQuery(projects[0] && { cwd: projects[0].root })).data;
  const { all, unit } = useSpentToday(projects.map(({ id }) => id));
  const tiles = {
    Projects: projects.length,
    Agents: agents ? installed(agents).length : "–",
    [unit === "cost" ? "Spent today" : "Tokens today"]: spent(all[unit], unit),
  };
  return (
    <dl className={styles.tiles}>
      {Object.entries(tiles).map(([name, value]) => (
        <div key={name} className="card">
          <dt className="small muted truncate">{name}</dt>
          <dd className="truncate">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  if (!children) return null;
  return (
    <section aria-label={title} className={`stack ${styles.group}`}>
      <h2 className="eyebrow">{title}</h2>
      {children}
    </section>
  );
}

function ProjectCard({ state, chats }: { state: ProjectState; chats: Listed[] }): ReactNode {
  const { project, working, needs_you } = state;
  const updated = chats[0]?.card.chat.updated;
  return (
    <li>
      <Link to={{ project: project.id }} className={`row ${styles.item}`}>
        <span
          aria-hidden
          className={styles.glyph}
          style={{ background: `color-mix(in srgb, ${agentColour(project.name)} 55%, black)` }}
        >
          {[...project.name][0]}
        </span>
        <div className="grow">
          <h3 className="truncate">{project.name}</h3>
          <p className="small muted truncate">
            {dotted(count(chats.length, "chat"), updated !== undefined && ago(updated))}
          </p>
        </div>
        {needs_you > 0 ? (
          <Badge tone="warn">{needs_you} waiting</Badge>
        ) : (
          working > 0 && <Badge tone="thread">{working} working</Badge>
        )}
        <ChevronRight className="muted" />
      </Link>
    </li>
  );
}

function QuickActions({ project }: { project?: string }): ReactNode {
  const mayManage = useTerminalGrant();
  return (
    <footer className={styles.footer}>
      {mayManage && (
        <Button icon={FolderPlus} onClick={() => openDialog({ kind: "newProject" })}>
          New project
        </Button>
      )}
      <Button
        variant="primary"
        icon={SquarePen}
        disabled={!project}
        onClick={() => openDialog({ kind: "newTask", project })}
      >
        New task
      </Button>
    </footer>
  );
}
