import type { ReactNode } from "react";
import { classes } from "../lib/classes";
import styles from "./Badge.module.css";

export type Tone = "neutral" | "ok" | "warn" | "err" | "thread" | "shuttle";

export function Badge({
  tone = "neutral",
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  return (
    <span className={styles.badge} data-tone={tone}>
      {children}
    </span>
  );
}

interface DotProps {
  tone?: Tone;
  pulse?: boolean;
  /** What its colour means, unless the text beside it says so. */
  label?: string;
}

export function Dot({ tone = "neutral", pulse, label }: DotProps): ReactNode {
  return (
    <span className={classes(styles.dot, pulse && styles.pulse)} data-tone={tone} title={label}>
      {label && <span className="unseen">{label}</span>}
    </span>
  );
}
