import type { ReactNode } from "react";
import { useLive } from "../api/live";
import { useRoute } from "../navigation/location";
import { Boundary } from "../ui/Boundary";
import { DockFrame } from "./DockFrame";
import { useArrangement, useLayout } from "./layout";
import { BoardView, FilePreview, TasksView, TerminalDock } from "./panes";
import { Rail } from "./Rail";
import { Splitter } from "./Splitter";
import { TabStrip } from "./TabStrip";
import styles from "./Workspace.module.css";

export function Workspace(): ReactNode {
  const { view, dock } = useRoute();
  const { sizes, open } = useLayout();
  const arrangement = useArrangement();
  const connection = useLive((live) => live.connection);
  return (
    <>
      <div className={styles.columns}>
        <div className={styles.middle}>
          <TabStrip />
          <div className={styles.columns}>
            <main className={styles.view}>
              <Boundary key={view}>
                {view === "board" && <BoardView />}
                {view === "tasks" && <TasksView />}
              </Boundary>
            </main>
            {dock?.kind === "file" && (
              <>
                <Splitter pane="dock" size={arrangement.dock} />
                <div className={styles.pane} style={{ width: arrangement.dock }}>
                  <DockFrame label="File" title={<code>{dock.path}</code>}>
                    <FilePreview key={dock.path} path={dock.path} />
                  </DockFrame>
                </div>
              </>
            )}
          </div>
          {open.terminal && (
            <>
              <Splitter pane="terminal" size={sizes.terminal} />
              <section
                aria-label="Terminal"
                className={styles.terminal}
                style={{ height: sizes.terminal }}
              >
                <Boundary>
                  <TerminalDock />
                </Boundary>
              </section>
            </>
          )}
        </div>
        {arrangement.sides.includes("rail") && (
          <>
            <Splitter pane="rail" size={sizes.rail} />
            <div className={styles.side} style={{ width: sizes.rail }}>
              <Rail />
            </div>
          </>
        )}
      </div>
      <footer className="small muted">
        {connection === "connected" ? "Connected" : "Offline"}
      </footer>
    </>
  );
}
