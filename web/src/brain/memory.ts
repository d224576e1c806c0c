// Reading and changing the project's memories.

import type { UseQueryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { liveKey } from "../api/queries";
import type { Memory, MemoryEdit, MemoryKind, MemoryQuery, NewMemory, Note } from "../api/schema";
import type { Workplace } from "../shell/workplace";
import { prompt } from "../ui/prompts";
import type { Group } from "./GroupedList";

export const KINDS: Record<MemoryKind, string> = {
  constraint: "Constraints",
  failure: "Failures",
  decision: "Decisions",
  convention: "Conventions",
  fact: "Facts",
  task: "Tasks",
};

const vantage = ({ chat }: Workplace): { tree: string; chat: number } => ({
  tree: chat.tree,
  chat: chat.id,
});

export function memoriesQuery(workplace: Workplace, body: MemoryQuery): UseQueryOptions<Memory[]> {
  const params = { path: workplace.ids, query: vantage(workplace) };
  return {
    queryKey: liveKey(workplace.project.id, "memories", params.query, body),
    queryFn: () => answer(api.POST("/v1/projects/{project}/memories/search", { params, body })),
  };
}

/** What waits for the user comes first, and the newest first within a kind. */
export function grouped(memories: Memory[]): Group<Memory>[] {
  const groups = Map.groupBy(memories.toReversed(), (it) =>
    it.contradicts && it.state === "active" ? "Conflicts" : KINDS[it.kind],
  );
  return ["Conflicts", ...Object.values(KINDS)].map((name) => ({
    name,
    items: groups.get(name) ?? [],
  }));
}

export function authorOf({ author }: Note, agent?: string | null): string {
  return { user: "you", agent: agent ?? "an agent", helper: "the helper" }[author];
}

export function remember(workplace: Workplace, memory: NewMemory): Promise<unknown> {
  const params = { path: workplace.ids, query: vantage(workplace) };
  return answer(api.POST("/v1/projects/{project}/memories", { params, body: [memory] }));
}

/** An empty edit confirms it, which settles its conflicts in its favour. */
export function editMemory(
  workplace: Workplace,
  memory: number,
  body: MemoryEdit,
): Promise<unknown> {
  const params = { path: { ...workplace.ids, memory }, query: vantage(workplace) };
  return answer(api.PUT("/v1/projects/{project}/memories/{memory}", { params, body }));
}

export function askToForget(project: string, { id, text }: Memory): void {
  prompt({
    title: "Forget this?",
    body: `“${text}” goes into no new packet, and agents that have it are told that it is withdrawn.`,
    submit: "Forget",
    destructive: true,
    run: () =>
      answer(
        api.DELETE("/v1/projects/{project}/memories/{memory}", {
          params: { path: { project, memory: id } },
        }),
      ),
  });
}
