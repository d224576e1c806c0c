import { FolderPlus, PanelLeft } from "lucide-react";
import type { ReactNode } from "react";
import { Refusal, UNREACHABLE } from "../api/client";
import { useLive } from "../api/live";
import { TITLE_STRIP } from "../desktop/native";
import { Button, IconButton } from "../ui/Button";
import { Empty, Failure, Loading, Wording } from "../ui/States";
import { openDialog } from "./dialogs";
import { toggleSide } from "./layout";
import styles from "./Strip.module.css";

/** The middle of the window while no chat is open. */
export function Nowhere({ error }: { error: unknown }): ReactNode {
  return (
    <>
      <header className={`${styles.strip} ${styles.chrome}`} {...TITLE_STRIP}>
        <IconButton icon={PanelLeft} label="Sidebar" onClick={() => toggleSide("sidebar")} />
      </header>
      <main className={styles.frame}>
        <Reason error={error} />
      </main>
    </>
  );
}

function Reason({ error }: { error: unknown }): ReactNode {
  const { connection, projects } = useLive();
  if (connection === "offline") return <Failure error={new Refusal(UNREACHABLE)} />;
  if (projects?.length !== 0) return error ? <Failure error={error} /> : <Loading />;
  return (
    <Empty
      icon={FolderPlus}
      title="Welcome to Loom"
      action={
        <Button variant="primary" onClick={() => openDialog({ kind: "newProject" })}>
          Add a project
        </Button>
      }
    >
      <Wording>
        One conversation, across all your coding agents. Add the folder that you work in, or run
        `loom web` there.
      </Wording>
    </Empty>
  );
}
