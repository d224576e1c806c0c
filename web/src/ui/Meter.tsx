import type { ReactNode } from "react";
import styles from "./Meter.module.css";

/** A share of a whole. The figures belong in text beside it. */
export function Meter({ value, of }: { value: number; of: number }): ReactNode {
  return (
    <span className={styles.track}>
      <span style={{ width: `${of > 0 ? Math.min(100, (100 * value) / of) : 0}%` }} />
    </span>
  );
}
