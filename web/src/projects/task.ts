// Starting a task: a message, a route or a comparison, in a new chat or the open one.

import { answer, api } from "../api/client";
import type { Project } from "../api/schema";
import type { TaskSeed } from "../shell/dialogs";
import { mainTree } from "./chats";

export type Crew =
  | { kind: "agent"; agent?: string }
  | { kind: "route"; spec: string; check?: string }
  | { kind: "compare"; agents: string[] };

export interface Choices {
  /** A named route, or else empty. */
  route: string;
  /** In the order in which they were picked. */
  agents: string[];
  compare: boolean;
  check: string;
}

export function crewOf({ route, agents, compare, check }: Choices): Crew {
  if (!route && agents.length < 2) return { kind: "agent", agent: agents[0] };
  if (!route && compare) return { kind: "compare", agents };
  return { kind: "route", spec: route || agents.join(","), check: check.trim() || undefined };
}

export async function createChat(
  project: Project,
  title: string | undefined,
  inWorktree: boolean,
): Promise<number> {
  const request = {
    params: { path: { project: project.id } },
    body: { tree: await mainTree(project), title },
  };
  return inWorktree
    ? (await answer(api.POST("/v1/projects/{project}/worktrees", request))).chat
    : (await answer(api.POST("/v1/projects/{project}/chats", request))).id;
}

export function start(
  path: { project: string; chat: number },
  id: string,
  text: string,
  crew: Crew,
  { attachments, mode }: Pick<TaskSeed, "attachments" | "mode">,
): Promise<unknown> {
  const params = { path };
  switch (crew.kind) {
    case "agent":
      return answer(
        api.POST("/v1/projects/{project}/chats/{chat}/messages", {
          params,
          body: { id, text, attachments, mode, agent: crew.agent },
        }),
      );
    case "route": {
      const body = { id, task: text, spec: crew.spec, check: crew.check, mode };
      return answer(api.POST("/v1/projects/{project}/chats/{chat}/route", { params, body }));
    }
    case "compare": {
      const body = {
        id,
        text,
        attachments,
        mode,
        contenders: crew.agents.map((agent) => ({ agent })),
      };
      return answer(api.POST("/v1/projects/{project}/chats/{chat}/comparisons", { params, body }));
    }
  }
}
