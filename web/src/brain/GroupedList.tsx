import type { ReactNode } from "react";
import { VList } from "virtua";
import styles from "./Brain.module.css";

export interface Group<T> {
  name: string;
  items: T[];
}

interface Props<T> {
  groups: Group<T>[];
  keyOf: (item: T) => string | number;
  children: (item: T) => ReactNode;
}

/** Items under their headings. It fills its parent, and draws only what is in view. */
export function GroupedList<T>({ groups, keyOf, children }: Props<T>): ReactNode {
  const rows = groups.flatMap((group) =>
    group.items.length > 0 ? [{ group }, ...group.items.map((item) => ({ item }))] : [],
  );
  return (
    <VList data={rows} className={styles.list}>
      {(row) =>
        "group" in row ? (
          <h2 key={row.group.name} className={`eyebrow ${styles.column} ${styles.group}`}>
            {row.group.name} · {row.group.items.length}
          </h2>
        ) : (
          <div key={keyOf(row.item)} className={`${styles.column} ${styles.item}`}>
            {children(row.item)}
          </div>
        )
      }
    </VList>
  );
}
