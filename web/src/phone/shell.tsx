// The shell of a narrow window: one screen at a time.

import "./phone.css";
import type { ReactNode } from "react";
import { AgentKindsProvider } from "../agents/AgentKindsProvider";
import { installWorker } from "../install/worker";
import { navigate, useRoute } from "../navigation/location";
import { DialogHost } from "../shell/DialogHost";
import { closeAllDialogs } from "../shell/dialogs";
import { useLocated } from "../shell/locate";
import { WorkplaceContext } from "../shell/workplace";
import { ChatScreen, MissingChat } from "./ChatScreen";
import { Home } from "./Home";
import { keepLastState } from "./lastState";
import { ProjectScreen } from "./ProjectScreen";
import { fitViewport } from "./viewport";

export function enter(): () => void {
  const left = new AbortController();
  document.documentElement.dataset.shell = "phone";
  fitViewport(left.signal);
  keepLastState(left.signal);
  // They belong to the screen that a swipe has just closed.
  addEventListener("popstate", closeAllDialogs, left);
  // This puts the home screen below a chat that a link or a notification has opened.
  navigate({});
  // Without one, the app only does not open offline.
  installWorker().catch(() => {});
  return () => {
    left.abort();
    delete document.documentElement.dataset.shell;
  };
}

export function View(): ReactNode {
  const { project, chat } = useRoute();
  const { workplace, error } = useLocated({ lands: false });
  return (
    <WorkplaceContext value={workplace}>
      <AgentKindsProvider>
        {project === undefined ? (
          <Home />
        ) : chat === undefined ? (
          <ProjectScreen key={project} id={project} />
        ) : workplace ? (
          <ChatScreen key={`${project} ${chat}`} />
        ) : (
          <MissingChat error={error} />
        )}
        <DialogHost />
      </AgentKindsProvider>
    </WorkplaceContext>
  );
}
