import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { liveKey, refresh } from "../api/queries";
import type { BoardCard, Column, Remote } from "../api/schema";
import { remembered } from "../lib/remembered";
import type { TreeIds } from "../shell/workplace";
import { moved, type Pins } from "./cards";

const MINUTE = 60_000;

/** By project. */
export const usePins = remembered<Record<string, Pins>>("board", {});

export function useBoard(project: string): UseQueryResult<BoardCard[]> {
  return useQuery({
    queryKey: liveKey(project, "board"),
    queryFn: () =>
      answer(api.GET("/v1/projects/{project}/board", { params: { path: { project } } })),
  });
}

/** Has the daemon read the pull requests once a minute, while the board is in view. */
export function usePulls(path: TreeIds): UseQueryResult<Remote> {
  return useQuery({
    queryKey: ["pulls", path.project],
    staleTime: MINUTE,
    refetchInterval: MINUTE,
    async queryFn(): Promise<Remote> {
      const remote = await answer(
        api.POST("/v1/projects/{project}/trees/{tree}/pulls", { params: { path } }),
      );
      await refresh(liveKey(path.project, "board"));
      return remote;
    },
  });
}

export function move(project: string, cards: BoardCard[], key: string, to: Column): void {
  usePins.setState((all) => ({ [project]: moved(all[project] ?? {}, cards, key, to) }));
}
