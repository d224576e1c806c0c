import { ChevronRight, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import type { Card, Project } from "../api/schema";
import { describeStanding } from "../board/cards";
import { ago } from "../lib/format";
import { dotted } from "../lib/text";
import { Link } from "../navigation/Link";
import { isFor } from "../outbox/Outbox";
import { useLetters } from "../outbox/post";
import { titleOf } from "../projects/chats";
import { AgentMark } from "../ui/AgentMark";
import { Badge } from "../ui/Badge";
import styles from "./Phone.module.css";

export interface Listed {
  project: Project;
  card: Card;
}

/** If they are of several projects, each names its own. */
export function ChatList({ chats, isMixed }: { chats: Listed[]; isMixed?: boolean }): ReactNode {
  const letters = useLetters();
  return (
    <ul className={`card ${styles.list}`}>
      {chats.map(({ project, card: { chat, standing } }) => {
        const ids = { project: project.id, chat: chat.id };
        const unsent = letters.filter((letter) => isFor(letter, ids)).length;
        const { tone, text } = describeStanding(standing);
        return (
          <li key={`${project.id} ${chat.id}`}>
            <Link to={ids} className={`row ${styles.item}`}>
              <span className={styles.glyph}>
                {chat.agent ? (
                  <AgentMark agent={chat.agent} />
                ) : (
                  <MessageSquare className="muted" />
                )}
              </span>
              <div className="grow">
                <h3 className="truncate">{titleOf(chat)}</h3>
                <p className="small muted truncate">
                  {dotted(isMixed ? project.name : chat.agent, ago(chat.updated))}
                </p>
              </div>
              {unsent > 0 ? (
                <Badge tone="warn">{unsent} unsent</Badge>
              ) : standing.state === "idle" ? (
                <ChevronRight className="muted" />
              ) : (
                <Badge tone={standing.state === "running" ? "thread" : tone}>{text}</Badge>
              )}
            </Link>
          </li>
        );
      })}
    </ul>
  );
}
