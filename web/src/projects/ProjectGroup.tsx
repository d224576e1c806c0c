import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, Ellipsis, GitBranch, Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/queries";
import type { Card, Project, ProjectState, Standing } from "../api/schema";
import { ago } from "../lib/format";
import { remembered } from "../lib/remembered";
import { useNow } from "../lib/time";
import { Link } from "../navigation/Link";
import { useRoute } from "../navigation/location";
import { Dot, type Tone } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { FormError } from "../ui/States";
import {
  askToDelete,
  askToRemove,
  askToRename,
  askToRenameProject,
  cardsQuery,
  newChat,
  titleOf,
} from "./chats";
import styles from "./Sidebar.module.css";

const PAGE = 12;

const DOTS: Partial<Record<Standing["state"], { tone: Tone; label: string; pulse?: boolean }>> = {
  running: { tone: "thread", label: "Working", pulse: true },
  queued: { tone: "thread", label: "Queued" },
  asking: { tone: "warn", label: "Needs you", pulse: true },
  held: { tone: "warn", label: "Held", pulse: true },
  paused: { tone: "warn", label: "Paused" },
  stalled: { tone: "warn", label: "Stalled" },
  failed: { tone: "err", label: "Failed" },
};

const useUnfolded = remembered<Record<string, boolean>>("unfolded", {});

export function ProjectGroup({
  state: { project, working, needs_you },
}: {
  state: ProjectState;
}): ReactNode {
  const isCurrent = useRoute((route) => route.project === project.id);
  const isOpen = useUnfolded((unfolded) => unfolded[project.id] ?? isCurrent);
  return (
    <li className={styles.project}>
      <div className={`list-row ${styles.row}`}>
        <button
          type="button"
          className={`row ${styles.main} ${styles.name}`}
          title={project.root}
          aria-expanded={isOpen}
          onClick={() => useUnfolded.setState({ [project.id]: !isOpen })}
        >
          {isOpen ? <ChevronDown className="muted" /> : <ChevronRight className="muted" />}
          <span className="truncate">{project.name}</span>
          {!isOpen && working > 0 && <Dot {...DOTS.running} />}
          {!isOpen && needs_you > 0 && <Dot {...DOTS.asking} />}
        </button>
        <Menu
          trigger={
            <IconButton
              icon={Ellipsis}
              size="xs"
              className={styles.extra}
              label={`More for ${project.name}`}
            />
          }
        >
          <MenuItem onSelect={() => askToRenameProject(project)}>Rename…</MenuItem>
          <MenuItem onSelect={() => askToRemove(project)}>Remove from Loom…</MenuItem>
        </Menu>
      </div>
      {isOpen && <Chats project={project} />}
    </li>
  );
}

function Chats({ project }: { project: Project }): ReactNode {
  const { data: cards = [], error } = useQuery(cardsQuery(project.id));
  const current = useRoute((route) => (route.project === project.id ? route.chat : undefined));
  const [most, setMost] = useState(PAGE);
  const create = useAction(newChat);
  const shown = cards.filter((card, index) => index < most || card.chat.id === current);
  return (
    <div className={styles.chats}>
      {cards.length === 0 && <FormError error={error} />}
      {shown.map((card) => (
        <ChatRow
          key={card.chat.id}
          project={project.id}
          card={card}
          isCurrent={card.chat.id === current}
        />
      ))}
      {shown.length < cards.length && (
        <button
          type="button"
          className={`list-row muted ${styles.action}`}
          onClick={() => setMost(most * 4)}
        >
          <Ellipsis /> {cards.length - shown.length} more
        </button>
      )}
      <button
        type="button"
        className={`list-row muted ${styles.action}`}
        onClick={() => create.mutate(project)}
      >
        <Plus /> New chat
      </button>
    </div>
  );
}

function ChatRow({
  project,
  card,
  isCurrent,
}: {
  project: string;
  card: Card;
  isCurrent: boolean;
}): ReactNode {
  const { chat, standing } = card;
  const now = useNow(30_000);
  const [title, dot] = [titleOf(chat), DOTS[standing.state]];
  return (
    <div className={`list-row ${styles.row}`} data-current={isCurrent}>
      <Link
        to={{ project, chat: chat.id }}
        className={`row ${styles.main}`}
        title={title}
        aria-current={isCurrent ? "page" : undefined}
        onDoubleClick={() => askToRename(project, chat)}
        onKeyDown={(event) => event.key === "F2" && askToRename(project, chat)}
      >
        <span className={styles.dot}>
          {dot ? <Dot {...dot} /> : chat.tree !== "main" && <GitBranch className="muted" />}
        </span>
        <span className="grow truncate">{title}</span>
        <span className={`muted ${styles.age}`}>
          {ago(chat.updated, now).replace(/ ago|just /, "")}
        </span>
      </Link>
      <IconButton
        icon={X}
        size="xs"
        className={styles.extra}
        label={`Delete ${title}`}
        onClick={() => askToDelete(project, chat)}
      />
    </div>
  );
}
