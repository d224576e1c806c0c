import type { ComponentProps, ReactNode } from "react";
import { useBorrowedFocus } from "../lib/focus";
import { useRoute } from "../navigation/location";
import { titleOf } from "../projects/chats";
import { Sidebar } from "../projects/Sidebar";
import { Boundary } from "../ui/Boundary";
import type { Side } from "./arrange";
import { DockContent } from "./DockContent";
import { closeDrawer, useArrangement, useDrawer, useLayout } from "./layout";
import type { Located } from "./locate";
import { Nowhere } from "./Nowhere";
import { TerminalDock } from "./panes";
import { Rail } from "./Rail";
import { Splitter } from "./Splitter";
import { TabStrip } from "./TabStrip";
import { PANES } from "./views";
import styles from "./Workspace.module.css";
import { useWorkplace } from "./workplace";

export function Workspace({ workplace, error }: Located): ReactNode {
  return (
    <div className={styles.columns}>
      <SideColumn side="sidebar">
        <Sidebar />
      </SideColumn>
      <div className={styles.middle}>{workplace ? <Middle /> : <Nowhere error={error} />}</div>
      {workplace && (
        <SideColumn side="rail">
          <Rail />
        </SideColumn>
      )}
    </div>
  );
}

function Middle(): ReactNode {
  const { project, chat } = useWorkplace();
  const { view, dock } = useRoute();
  const { sizes, open } = useLayout();
  const dockWidth = useArrangement().dock;
  const Content = PANES[view];
  return (
    <>
      <title>{`${titleOf(chat)} · ${project.name}`}</title>
      <TabStrip />
      <div className={styles.columns}>
        <main className={styles.view}>
          <Boundary key={`${view} ${project.id} ${chat.id}`}>
            <Content />
          </Boundary>
        </main>
        {dock && (
          <>
            <Splitter pane="dock" size={dockWidth} />
            <Panel className={styles.pane} style={{ width: dockWidth }}>
              <Boundary key={dock.kind}>
                <DockContent dock={dock} />
              </Boundary>
            </Panel>
          </>
        )}
      </div>
      {open.terminal && (
        <>
          <Splitter pane="terminal" size={sizes.terminal} />
          <Panel
            role="region"
            aria-label="Terminal"
            className={styles.terminal}
            style={{ height: sizes.terminal }}
          >
            <Boundary>
              <TerminalDock />
            </Boundary>
          </Panel>
        </>
      )}
    </>
  );
}

function Panel({ covers, ...props }: ComponentProps<"div"> & { covers?: boolean }): ReactNode {
  return <div ref={useBorrowedFocus(covers)} tabIndex={covers ? -1 : undefined} {...props} />;
}

/** A column where there is room for one, and otherwise a drawer. */
function SideColumn({ side, children }: { side: Side; children: ReactNode }): ReactNode {
  const width = useLayout((layout) => layout.sizes[side]);
  const isColumn = useArrangement().sides.includes(side);
  const isDrawer = useDrawer((drawer) => drawer.side === side) && !isColumn;
  if (!isColumn && !isDrawer) return null;
  const edge = isColumn ? (
    <Splitter pane={side} size={width} />
  ) : (
    <button
      type="button"
      className={styles.scrim}
      aria-label="Close the panel"
      onClick={closeDrawer}
    />
  );
  return (
    <>
      {side === "rail" && edge}
      <Panel
        className={styles.side}
        data-drawer={isDrawer ? side : undefined}
        covers={isDrawer}
        style={{ width }}
      >
        {children}
      </Panel>
      {side === "sidebar" && edge}
    </>
  );
}
