import { ChevronLeft } from "lucide-react";
import type { ReactNode } from "react";
import { useLive } from "../api/live";
import { goUp } from "../navigation/location";
import { CONNECTIONS } from "../shell/summary";
import { Dot } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import styles from "./Phone.module.css";

interface Props {
  title: string;
  /** It gives way to news of the connection. */
  detail?: ReactNode;
  /** Its controls. */
  children?: ReactNode;
}

/** The top of each screen but the home screen. */
export function Bar({ title, detail, children }: Props): ReactNode {
  const isConnected = useLive((live) => live.connection === "connected");
  return (
    <header className={styles.bar}>
      <title>{title}</title>
      <IconButton icon={ChevronLeft} label="Back" onClick={goUp} />
      <div className="grow">
        <h1 className="truncate">{title}</h1>
        <p className="small muted truncate">{isConnected ? detail : <Connection />}</p>
      </div>
      {children}
    </header>
  );
}

export function Connection(): ReactNode {
  const { tone, text } = CONNECTIONS[useLive((live) => live.connection)];
  return (
    <span role="status" className={styles.connection}>
      <Dot tone={tone} /> {text}
    </span>
  );
}
