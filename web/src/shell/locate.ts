// From what the link names to a project and a chat that exist.

import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { useShallow } from "zustand/shallow";
import { Refusal } from "../api/client";
import { useLive } from "../api/live";
import type { ProjectState } from "../api/schema";
import { remembered } from "../lib/remembered";
import { navigate, useRoute } from "../navigation/location";
import { cardsQuery, currentChat } from "../projects/chats";
import type { Workplace } from "./workplace";

export interface Located {
  workplace?: Workplace;
  /** Why there is none. Without one either, it is still being looked for. */
  error?: unknown;
}

const GONE = new Refusal({
  code: "not_found",
  message: "this chat has been deleted, or never existed",
  hint: "Choose another.",
});

const useLastProject = remembered<{ id?: string }>("project", {});

/** If it `lands`, a link that names no chat goes on to the last one used. */
export function useLocated({ lands }: { lands: boolean }): Located {
  const projectId = useRoute((route) => route.project);
  const chatId = useRoute((route) => route.chat);

  const lastId = useLastProject((last) => last.id);
  // Each overview brings new objects, and the whole window would be drawn again.
  const project = useLive(
    useShallow(({ projects }) => {
      const byId = (id?: string): ProjectState | undefined =>
        projects?.find((it) => it.project.id === id);
      return (projectId ? byId(projectId) : (byId(lastId) ?? projects?.[0]))?.project;
    }),
  );
  const cards = useQuery(cardsQuery(projectId));
  const card = cards.data?.find((it) => it.chat.id === chatId);

  const landing = useQuery({
    queryKey: ["landing", project?.id],
    enabled: lands && project !== undefined && chatId === undefined,
    gcTime: 0,
    staleTime: 0,
    queryFn: async () => {
      if (!project) return null;
      const chat = await currentChat(project);
      // Settings may have been opened meanwhile.
      const { settings } = useRoute.getState();
      navigate({ project: project.id, chat, settings }, { replace: true });
      return null;
    },
  });

  useEffect(() => {
    if (projectId) useLastProject.setState({ id: projectId });
  }, [projectId]);

  const [chat, cwd] = [card?.chat, card?.path];
  const workplace = useMemo(
    () =>
      project && chat && cwd
        ? { project, chat, ids: { project: project.id, chat: chat.id }, origin: { cwd } }
        : undefined,
    [project, chat, cwd],
  );
  if (workplace) return { workplace };
  if (chatId === undefined) return { error: landing.error ?? cards.error };
  return {
    error: cards.error ?? (cards.isSuccess && !cards.isFetching && !card ? GONE : undefined),
  };
}
