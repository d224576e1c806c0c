// A tree's terminals. The daemon holds them, so a reload or another window finds the same ones.

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { answer, api, problemOf } from "../api/client";
import { queries, refresh } from "../api/queries";
import type { Terminal } from "../api/schema";
import { remembered } from "../lib/remembered";
import { toggleTerminal, useLayout } from "../shell/layout";
import type { TreeIds } from "../shell/workplace";

/** The pane takes its own size once it is drawn. */
const FIRST_SIZE = { rows: 24, columns: 80 };

const useChoices = remembered<Record<string, string>>("terminals", {});

const keyOf = ({ project, tree }: TreeIds): string[] => ["terminals", project, tree];

export function useTerminals(path: TreeIds): UseQueryResult<Terminal[]> {
  return useQuery({
    queryKey: keyOf(path),
    gcTime: 0,
    queryFn: () =>
      answer(api.GET("/v1/projects/{project}/trees/{tree}/terminals", { params: { path } })),
  });
}

export function useChosen(ids: TreeIds, terminals: Terminal[]): Terminal | undefined {
  const id = useChoices((choices) => choices[keyOf(ids).join()]);
  return terminals.find((it) => it.id === id) ?? terminals.at(-1);
}

export function choose(ids: TreeIds, { id }: Terminal): void {
  useChoices.setState({ [keyOf(ids).join()]: id });
}

export async function openTerminal(path: TreeIds): Promise<void> {
  const request = { params: { path }, body: FIRST_SIZE };
  choose(path, await answer(api.POST("/v1/projects/{project}/trees/{tree}/terminals", request)));
  await refreshTerminals();
}

/** The dock closes with its last terminal. */
export async function closeTerminal(ids: TreeIds, { id }: Terminal): Promise<void> {
  const closing = api.DELETE("/v1/terminals/{terminal}", { params: { path: { terminal: id } } });
  await answer(closing).catch((error) => {
    // Another window was first.
    if (problemOf(error).code !== "not_found") throw error;
  });
  await refreshTerminals();
  const wasLast = queries.getQueryData<Terminal[]>(keyOf(ids))?.length === 0;
  if (wasLast && useLayout.getState().open.terminal) toggleTerminal();
}

export function refreshTerminals(): Promise<void> {
  return refresh(["terminals"]);
}

/** "bash", "bash 2" and so on. */
export function nameOf(terminal: Terminal, all: Terminal[]): string {
  const place = all.filter((it) => it.shell === terminal.shell).indexOf(terminal) + 1;
  return place > 1 ? `${terminal.shell} ${place}` : terminal.shell;
}
