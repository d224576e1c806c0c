import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { answer, api } from "../api/client";
import { followProject } from "../api/live";
import { liveKey } from "../api/queries";
import { useSession } from "../api/session";
import { useRoute } from "../navigation/location";
import { Loaded } from "../ui/States";
import { Toaster } from "../ui/Toaster";
import { SignedOut } from "./SignedOut";
import { Workspace } from "./Workspace";
import { WorkplaceContext } from "./workplace";

export function App(): ReactNode {
  const token = useSession((session) => session.device?.token);
  return (
    <>
      {token ? <SignedIn key={token} /> : <SignedOut />}
      <Toaster />
    </>
  );
}

function SignedIn(): ReactNode {
  const { project: id = "", chat: chatId } = useRoute();
  useEffect(() => followProject(id), [id]);
  const workplace = useQuery({
    queryKey: liveKey(id, "workplace", chatId),
    queryFn: async () => {
      const params = { path: { project: id } };
      const project = (await answer(api.GET("/v1/projects"))).find((it) => it.id === id);
      const chats = await answer(api.GET("/v1/projects/{project}/chats", { params }));
      const chat = chats.find((it) => it.id === chatId);
      if (!project || !chat) throw new Error("there is no such chat");
      return { project, chat, ids: { project: id, chat: chat.id } };
    },
  });
  return (
    <Loaded query={workplace}>
      {(value) => (
        <WorkplaceContext value={value}>
          <Workspace />
        </WorkplaceContext>
      )}
    </Loaded>
  );
}
