import { type ReactNode, useLayoutEffect } from "react";
import { AgentKindsProvider } from "../agents/AgentKindsProvider";
import { Palette } from "../palette/Palette";
import { DialogHost } from "./DialogHost";
import { useDialog } from "./dialogs";
import { useLocated } from "./locate";
import { StatusBar } from "./StatusBar";
import { listenForShortcuts } from "./shortcuts";
import { Workspace } from "./Workspace";
import { WorkplaceContext } from "./workplace";

/** The shell of a wide window. */
export function View(): ReactNode {
  // Before the first paint, so that no key is lost at the sight of it.
  useLayoutEffect(listenForShortcuts, []);
  const located = useLocated({ lands: true });
  const hasPalette = useDialog((state) => state.dialog?.kind === "palette");
  return (
    <WorkplaceContext value={located.workplace}>
      <AgentKindsProvider>
        <Workspace {...located} />
        <StatusBar />
        {hasPalette && <Palette />}
        <DialogHost />
      </AgentKindsProvider>
    </WorkplaceContext>
  );
}
