// What can be done with a project's chats.

import { skipToken, type UseQueryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { liveKey, refresh } from "../api/queries";
import type { Card, Chat, Project } from "../api/schema";
import { changeDraft } from "../composer/draft";
import { navigate, useRoute } from "../navigation/location";
import { prompt } from "../ui/prompts";
import { toastDuring } from "../ui/toasts";

export function cardsQuery(
  project: string | undefined,
): Pick<UseQueryOptions<Card[]>, "queryKey" | "queryFn"> {
  return {
    queryKey: liveKey(project ?? "", "cards"),
    queryFn: project
      ? () => answer(api.GET("/v1/projects/{project}/cards", { params: { path: { project } } }))
      : skipToken,
  };
}

export function titleOf(chat: Pick<Chat, "title">): string {
  return chat.title || "Untitled";
}

export async function mainTree(project: Project): Promise<string> {
  return (await answer(api.POST("/v1/enter", { body: { cwd: project.root } }))).tree;
}

/** The chat that was used last, or else a first one. */
export async function currentChat(project: Project): Promise<number> {
  const params = { path: { project: project.id } };
  const chats = await answer(api.GET("/v1/projects/{project}/chats", { params }));
  const first = async (): Promise<Chat> =>
    answer(
      api.POST("/v1/projects/{project}/current-chat", {
        params,
        body: { tree: await mainTree(project) },
      }),
    );
  const chat = chats.find((it) => it.current) ?? (await first());
  await refresh(liveKey(project.id, "cards"));
  return chat.id;
}

/** Goes to a chat that the list may not have yet. */
export async function openChat(project: string, chat: number): Promise<void> {
  await refresh(liveKey(project, "cards"));
  navigate({ project, chat });
}

export async function newChat(project: Project): Promise<void> {
  const params = { path: { project: project.id } };
  const body = { tree: await mainTree(project) };
  await openChat(
    project.id,
    (await answer(api.POST("/v1/projects/{project}/chats", { params, body }))).id,
  );
}

export async function forkChat(project: string, chat: number, through?: number): Promise<void> {
  const params = { path: { project, chat } };
  const call = api.POST("/v1/projects/{project}/chats/{chat}/fork", { params, body: { through } });
  const fork = await toastDuring("Copying the chat…", answer(call));
  await openChat(project, fork.id);
}

export function askToRename(project: string, chat: Pick<Chat, "id" | "title">): void {
  const params = { path: { project, chat: chat.id } };
  prompt({
    title: "Rename the chat",
    field: { label: "Title", initial: chat.title },
    submit: "Rename",
    run: (title) =>
      answer(api.PUT("/v1/projects/{project}/chats/{chat}/title", { params, body: { title } })),
  });
}

export function askToDelete(project: string, chat: Pick<Chat, "id" | "title">): void {
  prompt({
    title: "Delete this chat?",
    body: `Loom removes the history of “${titleOf(chat)}” for good. Your files stay as they are, and so do the agents' own records.`,
    submit: "Delete",
    destructive: true,
    async run(): Promise<void> {
      const params = { path: { project, chat: chat.id } };
      await answer(api.DELETE("/v1/projects/{project}/chats/{chat}", { params }));
      changeDraft(params.path, { text: "", attachments: [], choices: {} });
      const route = useRoute.getState();
      if (route.project === project && route.chat === chat.id)
        navigate({ chat: undefined }, { replace: true });
    },
  });
}

export function renameProject(project: string, title: string): Promise<unknown> {
  return answer(
    api.PUT("/v1/projects/{project}/name", { params: { path: { project } }, body: { title } }),
  );
}

export function askToRenameProject({ id, name }: Project): void {
  prompt({
    title: "Rename the project",
    field: { label: "Name", initial: name },
    submit: "Rename",
    run: (name) => renameProject(id, name),
  });
}

export function askToRemove(project: Project): void {
  prompt({
    title: `Remove ${project.name}?`,
    body: `Loom stops its agents, and deletes its chats and memories for good. ${project.root} is not touched.`,
    submit: "Remove",
    destructive: true,
    async run(): Promise<void> {
      await answer(
        api.DELETE("/v1/projects/{project}", { params: { path: { project: project.id } } }),
      );
      if (useRoute.getState().project === project.id)
        navigate({ project: undefined }, { replace: true });
    },
  });
}
