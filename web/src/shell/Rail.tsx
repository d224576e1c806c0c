import { Files, GitBranch, type LucideIcon, Search, Users } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { TITLE_STRIP } from "../desktop/native";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/Button";
import { type RailView, showRail, useLayout } from "./layout";
import { Explorer, FileSearch, Roster, SourceControl } from "./panes";
import styles from "./Strip.module.css";
import { useWorkplace } from "./workplace";

export const RAIL: Record<RailView, { name: string; icon: LucideIcon; Content: ComponentType }> = {
  explorer: { name: "Explorer", icon: Files, Content: Explorer },
  search: { name: "Search", icon: Search, Content: FileSearch },
  source: { name: "Source Control", icon: GitBranch, Content: SourceControl },
  agents: { name: "Agents", icon: Users, Content: Roster },
};

export function Rail(): ReactNode {
  const { project, chat } = useWorkplace();
  const current = useLayout((layout) => layout.railView);
  const { name, Content } = RAIL[current];
  return (
    <aside aria-label={name} className={styles.frame}>
      <div className={styles.strip} {...TITLE_STRIP}>
        <h2 className={`eyebrow truncate ${styles.title}`}>{name}</h2>
        {(Object.keys(RAIL) as RailView[]).map((view) => (
          <IconButton
            key={view}
            icon={RAIL[view].icon}
            label={RAIL[view].name}
            className={styles.switch}
            aria-pressed={view === current}
            onClick={() => showRail(view)}
          />
        ))}
      </div>
      <Boundary key={`${current} ${project.id} ${chat.tree}`}>
        <Content />
      </Boundary>
    </aside>
  );
}
