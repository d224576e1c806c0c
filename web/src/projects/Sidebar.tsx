import { FolderPlus, type LucideIcon, Search, Settings, SquarePen } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../api/live";
import { useTerminalGrant } from "../api/session";
import { TITLE_STRIP } from "../desktop/native";
import { MOD } from "../lib/keys";
import { navigate } from "../navigation/location";
import { openDialog } from "../shell/dialogs";
import strip from "../shell/Strip.module.css";
import { ProjectGroup } from "./ProjectGroup";
import styles from "./Sidebar.module.css";

export function Sidebar(): ReactNode {
  const projects = useLive((live) => live.projects);
  const mayManage = useTerminalGrant();
  return (
    <nav aria-label="Projects" className={strip.frame}>
      <div className={`${strip.strip} ${styles.brand}`} {...TITLE_STRIP}>
        <img src="/app/icon.svg" alt="" width={20} height={20} /> Loom
      </div>
      <div className={styles.group}>
        <Action
          icon={SquarePen}
          name="New task"
          keys="N"
          onClick={() => openDialog({ kind: "newTask" })}
        />
        {mayManage && (
          <Action
            icon={FolderPlus}
            name="New project"
            keys="P"
            onClick={() => openDialog({ kind: "newProject" })}
          />
        )}
        <Action
          icon={Search}
          name="Search"
          keys={`${MOD}K`}
          onClick={() => openDialog({ kind: "palette" })}
        />
      </div>
      <ul className={`scroll ${styles.group}`}>
        {projects?.map((state) => (
          <ProjectGroup key={state.project.id} state={state} />
        ))}
      </ul>
      <div className={styles.group}>
        <Action
          icon={Settings}
          name="Settings"
          keys={`${MOD},`}
          onClick={() => navigate({ settings: "general" })}
        />
      </div>
    </nav>
  );
}

interface ActionProps {
  icon: LucideIcon;
  name: string;
  keys: string;
  onClick: () => void;
}

function Action({ icon: Icon, name, keys, onClick }: ActionProps): ReactNode {
  return (
    <button
      type="button"
      className={`list-row ${styles.action}`}
      aria-label={name}
      onClick={onClick}
    >
      <Icon className="muted" />
      <span className="grow">{name}</span>
      <kbd>{keys}</kbd>
    </button>
  );
}
