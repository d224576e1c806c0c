import type { ReactNode } from "react";
import styles from "./Settings.module.css";

interface Props {
  name: ReactNode;
  detail?: ReactNode;
  /** Its controls. */
  children?: ReactNode;
}

/** One row of a page of the settings. */
export function Entry({ name, detail, children }: Props): ReactNode {
  return (
    <li className={`row wrap ${styles.entry}`}>
      <div className={styles.about}>
        <div className="row">{name}</div>
        {detail && <p className="small muted verbatim">{detail}</p>}
      </div>
      {children}
    </li>
  );
}
