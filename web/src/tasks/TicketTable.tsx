import { ArrowRight } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { useAction } from "../api/queries";
import type { Ticket, TicketState } from "../api/schema";
import { ago, clock } from "../lib/format";
import { titled } from "../lib/text";
import { useTreeIds } from "../shell/workplace";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Weave } from "../ui/States";
import { GitHubLink } from "./GitHubLink";
import styles from "./Tasks.module.css";
import { startOn } from "./tickets";

const TONES: Record<TicketState, Tone> = {
  open: "ok",
  draft: "neutral",
  closed: "err",
  merged: "shuttle",
};

const SHOWN_ASSIGNEES = 3;

export function TicketTable({ tickets }: { tickets: Ticket[] }): ReactNode {
  return (
    <div className={`card ${styles.frame}`}>
      <table className={styles.table}>
        <thead className="eyebrow">
          <tr>
            <th className={styles.number}>ID</th>
            <th>Title</th>
            <th className={styles.people}>Assignees</th>
            <th className={styles.state}>Status</th>
            <th className={styles.time}>Updated</th>
            <th className={styles.start}>
              <span className="unseen">Action</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {tickets.map((ticket, index) => (
            <Row key={`${index} ${ticket.number}`} ticket={ticket} />
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Row({ ticket }: { ticket: Ticket }): ReactNode {
  const { number, title, url, author, labels, assignees, state, updated } = ticket;
  const ids = useTreeIds();
  const start = useAction(() => startOn(ids, number));
  return (
    <tr>
      <td className={styles.number}>
        <span className={styles.pill}>#{number}</span>
      </td>
      <td>
        <GitHubLink url={url} className={`truncate ${styles.title}`} title={title}>
          {title}
        </GitHubLink>
        <div className={`row wrap small muted ${styles.details}`}>
          <span className={styles.brief}>
            #{number} · {state} ·
          </span>
          <span className="truncate">{author ?? "ghost"}</span>
          {labels.map(({ name, color }) => (
            <span key={name} className={`truncate ${styles.label}`} style={hue(color)}>
              {name}
            </span>
          ))}
        </div>
      </td>
      <td className={styles.people}>
        <Assignees logins={assignees} />
      </td>
      <td className={styles.state}>
        <Badge tone={TONES[state]}>{titled(state)}</Badge>
      </td>
      <td className={`small muted ${styles.time}`} title={clock(updated)}>
        {ago(updated)}
      </td>
      <td className={styles.start}>
        <Button size="xs" aria-label={`Start on #${number}`} onClick={() => start.mutate()}>
          Start {start.isPending ? <Weave /> : <ArrowRight />}
        </Button>
      </td>
    </tr>
  );
}

/** Initials, since the app loads no picture from another site. */
function Assignees({ logins }: { logins: string[] }): ReactNode {
  if (logins.length === 0) return null;
  const more = logins.length - SHOWN_ASSIGNEES;
  const marks = logins.slice(0, SHOWN_ASSIGNEES).map((login) => login.charAt(0).toUpperCase());
  return (
    <span
      role="img"
      aria-label={logins.join(", ")}
      title={logins.join(", ")}
      className={styles.stack}
    >
      {[...marks, ...(more > 0 ? [`+${more}`] : [])].map((mark, index) => (
        <span key={index}>{mark}</span>
      ))}
    </span>
  );
}

function hue(color: string): CSSProperties {
  return { "--hue": /^[\da-f]{6}$/i.test(color) ? `#${color}` : "var(--ring)" } as CSSProperties;
}
