import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { describeStanding } from "../board/cards";
import { Link } from "../navigation/Link";
import { cardsQuery, titleOf } from "../projects/chats";
import { RouteProgress } from "../routes/RouteProgress";
import { useStatus } from "../shell/status";
import { useTreeIds } from "../shell/workplace";
import { Dot } from "../ui/Badge";
import styles from "./Files.module.css";

/** The tree's live routes, and its chats that wait for the user. */
export function UnderWay(): ReactNode {
  const { project, tree } = useTreeIds();
  const routes = useStatus().data?.routes ?? [];
  const cards = useQuery(cardsQuery(project)).data ?? [];
  const waiting = cards.filter((card) => card.chat.tree === tree && card.column === "needs_you");
  if (routes.length + waiting.length === 0) return null;
  return (
    <div className={`stack ${styles.form}`}>
      {routes.map((route) => (
        <RouteProgress key={route.chat} route={route} />
      ))}
      {waiting.map(({ chat, standing }) => {
        const { tone, text } = describeStanding(standing);
        return (
          <Link
            key={chat.id}
            to={{ chat: chat.id, view: "thread" }}
            className="card padded stack tight"
          >
            <span className="row small toned" data-tone={tone}>
              <Dot tone={tone} pulse /> {text}
            </span>
            <span className="truncate">{titleOf(chat)}</span>
          </Link>
        );
      })}
    </div>
  );
}
