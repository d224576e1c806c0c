import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "../ui/Badge";
import styles from "./Tray.module.css";

interface Props {
  icon: LucideIcon;
  tone: Tone;
  actions?: ReactNode;
  children: ReactNode;
}

export function Notice({ icon: Icon, tone, actions, children }: Props): ReactNode {
  return (
    <div className={`card row wrap ${styles.notice}`} data-tone={tone}>
      <Icon className="toned" />
      <p className="verbatim">{children}</p>
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}
