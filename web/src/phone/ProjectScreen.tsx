import { useQuery } from "@tanstack/react-query";
import { MessageSquare, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useLive } from "../api/live";
import { useAction } from "../api/queries";
import type { Card, Project } from "../api/schema";
import { matches } from "../lib/text";
import { cardsQuery, newChat, titleOf } from "../projects/chats";
import { Button } from "../ui/Button";
import { Input } from "../ui/Field";
import { Empty, Loaded } from "../ui/States";
import { Bar } from "./Bar";
import { ChatList } from "./ChatList";
import styles from "./Phone.module.css";

/** More chats than this get a filter. */
const FEW = 8;
const PAGE = 40;

export function ProjectScreen({ id }: { id: string }): ReactNode {
  const project = useLive((live) => live.projects?.find((it) => it.project.id === id)?.project);
  const cards = useQuery(cardsQuery(id));
  const create = useAction(newChat);
  return (
    <>
      <Bar title={project?.name ?? "Project"} detail={project?.root} />
      <main className={`scroll ${styles.page}`}>
        <Loaded query={cards}>{(all) => project && <Chats project={project} cards={all} />}</Loaded>
      </main>
      {project && (
        <footer className={styles.footer}>
          <Button
            variant="primary"
            icon={Plus}
            disabled={create.isPending}
            onClick={() => create.mutate(project)}
          >
            New chat
          </Button>
        </footer>
      )}
    </>
  );
}

function Chats({ project, cards }: { project: Project; cards: Card[] }): ReactNode {
  const [filter, setFilter] = useState("");
  const [most, setMost] = useState(PAGE);
  const found = cards.filter(({ chat }) => matches(titleOf(chat), filter));
  return (
    <>
      {cards.length > FEW && (
        <Input
          type="search"
          aria-label="Find a chat"
          placeholder="Find a chat"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      {found.length > 0 ? (
        <ChatList chats={found.slice(0, most).map((card) => ({ project, card }))} />
      ) : (
        <Empty icon={MessageSquare} title={filter ? "No chat has that title" : "No chats yet"} />
      )}
      {found.length > most && (
        <Button variant="ghost" onClick={() => setMost(most * 4)}>
          {found.length - most} more
        </Button>
      )}
    </>
  );
}
