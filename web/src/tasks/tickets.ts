import {
  type InfiniteData,
  keepPreviousData,
  type UseInfiniteQueryResult,
  useInfiniteQuery,
} from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type { Tickets } from "../api/schema";
import { remembered } from "../lib/remembered";
import { openDialog } from "../shell/dialogs";
import type { TreeIds } from "../shell/workplace";

export type Pages = UseInfiniteQueryResult<InfiniteData<Tickets>>;

/** By project. */
const useSearches = remembered<Record<string, string>>("tasks", {});

export function useSearch(project: string): [string, (search: string) => void] {
  const search = useSearches((all) => all[project] ?? "is:open");
  return [search, (search) => useSearches.setState({ [project]: search })];
}

export function useTickets(path: TreeIds, pulls: boolean, search: string): Pages {
  return useInfiniteQuery({
    queryKey: ["tickets", path, pulls, search],
    staleTime: 60_000,
    placeholderData: keepPreviousData,
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page: Tickets) => page.next,
    queryFn({ pageParam: after, signal }): Promise<Tickets> {
      const params = { path, query: { pulls, search, after } };
      return answer(api.GET("/v1/projects/{project}/trees/{tree}/tickets", { params, signal }));
    },
  });
}

/** Opens New task on the daemon's draft. What the ticket says is in the attachment. */
export async function startOn(ids: TreeIds, number: number): Promise<void> {
  const params = { path: { ...ids, number } };
  const { text, attachment } = await answer(
    api.POST("/v1/projects/{project}/trees/{tree}/tickets/{number}/draft", { params }),
  );
  openDialog({ kind: "newTask", task: text, attachments: [attachment] });
}
