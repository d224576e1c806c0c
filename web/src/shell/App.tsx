import { type ReactNode, useEffect } from "react";
import { AgentKindsProvider } from "../agents/AgentKindsProvider";
import { followProjects } from "../api/live";
import { useSession } from "../api/session";
import { Boundary } from "../ui/Boundary";
import { Toaster } from "../ui/Toaster";
import { DialogHost } from "./DialogHost";
import { useLocated } from "./locate";
import { SignedOut } from "./SignedOut";
import { StatusBar } from "./StatusBar";
import { listenForShortcuts } from "./shortcuts";
import { Workspace } from "./Workspace";
import { WorkplaceContext } from "./workplace";

export function App(): ReactNode {
  const token = useSession((session) => session.device?.token);
  return (
    <>
      <Boundary>{token ? <SignedIn key={token} /> : <SignedOut />}</Boundary>
      <Toaster />
    </>
  );
}

function SignedIn(): ReactNode {
  useEffect(followProjects, []);
  useEffect(listenForShortcuts, []);
  const located = useLocated();
  return (
    <WorkplaceContext value={located.workplace}>
      <AgentKindsProvider>
        <Workspace {...located} />
        <StatusBar />
        <DialogHost />
      </AgentKindsProvider>
    </WorkplaceContext>
  );
}
