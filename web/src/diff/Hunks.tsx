import type { ReactNode } from "react";
import { abridged } from "../lib/text";
import styles from "./Patch.module.css";

const MOST = 20_000;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

/** A diff as an agent reported it, which need not be well formed. */
export function Hunks({ diff, whole }: { diff: string; whole?: boolean }): ReactNode {
  return (
    <div className={styles.hunks}>
      {(whole ? diff : abridged(diff, MOST))
        .trimEnd()
        .split("\n")
        .map((line, index) => (
          <code key={index} className={`verbatim ${styles.line}`} data-kind={KINDS[line.charAt(0)]}>
            {line}
          </code>
        ))}
    </div>
  );
}
