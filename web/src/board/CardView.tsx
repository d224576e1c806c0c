import { Ellipsis, GitBranch, GitPullRequest, Pin } from "lucide-react";
import type { ReactNode } from "react";
import type { BoardCard, Column } from "../api/schema";
import { ago } from "../lib/format";
import { Link } from "../navigation/Link";
import { GitHubLink } from "../tasks/GitHubLink";
import { AgentMark } from "../ui/AgentMark";
import { Dot } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { Menu, MenuGroup, MenuItem } from "../ui/Menu";
import styles from "./Board.module.css";
import { ALL_COLUMNS, COLUMNS, describeCard, keyOf, READINESS, titleOf } from "./cards";

export const CARD_TYPE = "application/x-loom-card";

interface Props {
  card: BoardCard;
  /** Where it is shown, which a pin can change. */
  column: Column;
  /** GitHub has answered, so a branch without a pull request has none. */
  knowsPulls: boolean;
  takesFocus: boolean;
  onMove: (to: Column) => void;
}

export function CardView({ card, column, knowsPulls, takesFocus, onMove }: Props): ReactNode {
  const { work, ticket, branch } = card;
  const { tone, text } = describeCard(card);
  const title = titleOf(card);
  const isPinned = column !== card.column;
  const label = isPinned ? "Pinned here. Move the card" : "Move the card";
  return (
    <article
      aria-label={title}
      className={`card stack ${styles.card}`}
      draggable
      onDragStart={(event) => event.dataTransfer.setData(CARD_TYPE, keyOf(card))}
    >
      <div className="row small">
        <Dot tone={tone} pulse={work?.standing.state === "running"} />
        <span className="grow truncate toned" data-tone={tone}>
          {text}
        </span>
        <Menu
          align="end"
          trigger={
            <IconButton
              icon={isPinned ? Pin : Ellipsis}
              size="xs"
              label={label}
              autoFocus={takesFocus}
            />
          }
        >
          <MenuGroup label="Show it in">
            {ALL_COLUMNS.map((it) => (
              <MenuItem key={it} chosen={it === column} onSelect={() => onMove(it)}>
                {COLUMNS[it].title}
                {it === card.column && <span className="small muted">its own</span>}
              </MenuItem>
            ))}
          </MenuGroup>
        </Menu>
      </div>
      <h3 className={styles.title}>
        {work ? (
          <Link to={{ chat: work.chat.id, view: "thread" }}>{title}</Link>
        ) : (
          <GitHubLink url={ticket?.url}>{title}</GitHubLink>
        )}
      </h3>
      {branch && (
        <div className="row muted">
          <GitBranch />
          <code className="truncate" title={branch}>
            {branch}
          </code>
        </div>
      )}
      <div className="row wrap small muted">
        {work?.chat.agent && <AgentMark agent={work.chat.agent} />}
        <span className="grow truncate">
          {work?.chat.agent ?? ago(ticket?.updated ?? work?.chat.updated ?? 0)}
        </span>
        {ticket?.pull ? (
          <GitHubLink
            url={ticket.url}
            className={`row toned ${styles.pull}`}
            data-tone={READINESS[ticket.pull.readiness].tone}
            title={READINESS[ticket.pull.readiness].text}
          >
            <GitPullRequest />#{ticket.number}
          </GitHubLink>
        ) : (
          knowsPulls && "no PR yet"
        )}
      </div>
    </article>
  );
}
