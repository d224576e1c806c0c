import type { ReactNode } from "react";
import type { Receipt, Shares } from "../api/schema";
import styles from "./Receipt.module.css";

const PARTS: [keyof Shares, string, string][] = [
  ["words", "Your words", "var(--shuttle)"],
  ["pins", "Pins", "var(--warn)"],
  ["state", "State of the work", "var(--thread)"],
  ["knowledge", "Memories and files", "var(--ok)"],
  ["evidence", "Agents' work", "var(--muted-foreground)"],
];

/** Where a packet's tokens went. */
export function TokenBar({
  receipt: { shares, estimated_tokens: all, ceiling },
}: {
  receipt: Receipt;
}): ReactNode {
  const named = PARTS.map(([part, name, colour]) => ({
    name,
    colour,
    tokens: shares?.[part] ?? 0,
  }));
  const rest = named.reduce((left, part) => left - part.tokens, all);
  const parts = [...named, { name: "Framing", colour: "var(--input)", tokens: rest }].filter(
    (part) => part.tokens > 0,
  );
  return (
    <figure className="stack">
      <p>
        <b className={styles.total}>{all.toLocaleString("en")}</b>{" "}
        <span className="small muted">
          tokens, estimated, of at most {ceiling.toLocaleString("en")}
        </span>
      </p>
      <div className={styles.bar}>
        {parts.map(({ name, colour, tokens }) => (
          <span key={name} title={name} style={{ flexGrow: tokens, background: colour }} />
        ))}
      </div>
      <ul aria-label="Where the tokens went" className={styles.legend}>
        {parts.map(({ name, colour, tokens }) => (
          <li key={name} className="row small">
            <i style={{ background: colour }} /> {name}{" "}
            <span className="muted">{tokens.toLocaleString("en")}</span>
          </li>
        ))}
      </ul>
    </figure>
  );
}
