import { type ReactNode, useEffect } from "react";
import { followProjects } from "../api/live";
import { reportPresence } from "../api/presence";
import { admitted, useSession } from "../api/session";
import { keepSubscribed } from "../install/push";
import { followBuilds } from "../install/updates";
import { keepPosting } from "../outbox/post";
import { Boundary } from "../ui/Boundary";
import { Toaster } from "../ui/Toaster";
import { SignedOut } from "./SignedOut";
import { useShell } from "./shells";

export function App(): ReactNode {
  const token = useSession((session) => admitted(session)?.token);
  return (
    <>
      <Boundary>{token ? <SignedIn key={token} /> : <SignedOut />}</Boundary>
      <Toaster />
    </>
  );
}

function SignedIn(): ReactNode {
  useEffect(followProjects, []);
  useEffect(followBuilds, []);
  useEffect(keepPosting, []);
  useEffect(keepSubscribed, []);
  useEffect(reportPresence, []);
  const { View } = useShell();
  return View && <View />;
}
