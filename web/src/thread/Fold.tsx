import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import { useWorkplace } from "../shell/workplace";
import styles from "./Thread.module.css";

/** Kept outside the rows, which exist only while they are in view. */
const useOpen = create<Record<string, boolean>>(() => ({}));

interface Props {
  rowKey: string;
  icon: LucideIcon;
  summary: ReactNode;
  outcome?: ReactNode;
  children: ReactNode;
}

/** One line of an agent's work, which opens to show all of it. */
export function Fold({ rowKey, icon: Icon, summary, outcome, children }: Props): ReactNode {
  const key = `${useWorkplace().project.id} ${rowKey}`;
  const isOpen = useOpen((open) => open[key] ?? false);
  return (
    <>
      <button
        type="button"
        className={`list-row ${styles.fold}`}
        aria-expanded={isOpen}
        onClick={() => useOpen.setState({ [key]: !isOpen })}
      >
        <Icon />
        {summary}
        {outcome}
      </button>
      {isOpen && <div className={`stack tight ${styles.unfolded}`}>{children}</div>}
    </>
  );
}
