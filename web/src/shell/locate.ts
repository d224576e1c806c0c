// From what the link names to a project and a chat that exist.

import { useQuery } from "@tanstack/react-query";
import { useEffect, useMemo } from "react";
import { useShallow } from "zustand/shallow";
import { Refusal } from "../api/client";
import { useLive } from "../api/live";
import type { Card, ProjectState } from "../api/schema";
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
  // What is selected keeps its identity for as long as it is equal.
  const cards = useQuery({ ...cardsQuery(projectId), select: (all) => placeOf(all, chatId) });
  const place = cards.data;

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

  const workplace = useMemo(
    () =>
      project && place && { project, ...place, ids: { project: project.id, chat: place.chat.id } },
    [project, place],
  );
  if (workplace) return { workplace };
  if (chatId === undefined) return { error: landing.error ?? cards.error };
  // Once `isFetching` has been read, each later read of the cards draws the whole window twice.
  const isGone = cards.isSuccess && !place && !cards.isFetching;
  return { error: cards.error ?? (isGone ? GONE : undefined) };
}

function placeOf(cards: Card[], id?: number): Pick<Workplace, "chat" | "origin"> | undefined {
  const card = cards.find((it) => it.chat.id === id);
  if (!card?.path) return undefined;
  const { title, tree, folder, agent } = card.chat;
  return { chat: { id: card.chat.id, title, tree, folder, agent }, origin: { cwd: card.path } };
}
