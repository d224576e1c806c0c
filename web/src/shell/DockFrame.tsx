import { X } from "lucide-react";
import type { ReactNode } from "react";
import { navigate } from "../navigation/location";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/Button";
import styles from "./Strip.module.css";

interface Props {
  /** What kind of thing is open. */
  label: string;
  title: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function DockFrame({ label, title, actions, children }: Props): ReactNode {
  return (
    <aside aria-label={label} className={styles.frame}>
      <div className={styles.strip}>
        <h2 className={`truncate ${styles.title}`}>{title}</h2>
        {actions}
        <IconButton icon={X} label="Close" onClick={() => navigate({ dock: undefined })} />
      </div>
      <Boundary>{children}</Boundary>
    </aside>
  );
}
