// What the daemon says of a tree's files.

import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type {
  FileContent,
  Folder,
  GitDiff,
  GitFile,
  GitStatus,
  operations,
  TextMatches,
} from "../api/schema";
import { useTreeIds } from "../shell/workplace";
import { SEARCHED, SHOWN } from "./freshness";

export type TextQuery = operations["search_text"]["parameters"]["query"];

const BRIEFLY_KEPT = { staleTime: 1_000, gcTime: 60_000, refetchOnWindowFocus: false };

export function useFolder(path: string): UseQueryResult<Folder> {
  const params = { path: useTreeIds(), query: { path } };
  return useQuery({
    ...BRIEFLY_KEPT,
    queryKey: [...SHOWN, "folder", params],
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/folder", { params })),
  });
}

export function useFile(path: string): UseQueryResult<FileContent> {
  const params = { path: useTreeIds(), query: { path } };
  return useQuery({
    ...BRIEFLY_KEPT,
    queryKey: [...SHOWN, "file", params],
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/file", { params })),
  });
}

/** Null for a plain folder. */
export function useGitStatus(): UseQueryResult<GitStatus | null> {
  const params = { path: useTreeIds() };
  return useQuery({
    ...BRIEFLY_KEPT,
    queryKey: [...SHOWN, "git", params],
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/git-status", { params })),
  });
}

export function useGitDiff({ path, from }: GitFile): UseQueryResult<GitDiff> {
  const params = { path: useTreeIds(), query: { path, from: from ?? undefined } };
  return useQuery({
    ...BRIEFLY_KEPT,
    queryKey: [...SHOWN, "diff", params],
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/git-diff", { params })),
  });
}

export function useNames(text: string): UseQueryResult<string[]> {
  const { project, tree } = useTreeIds();
  const params = { path: { project }, query: { tree, text, limit: 100 } };
  return useQuery({
    queryKey: [...SEARCHED, "names", params],
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) => answer(api.GET("/v1/projects/{project}/files", { params, signal })),
  });
}

export function useMatches(query: TextQuery): UseQueryResult<TextMatches> {
  const params = { path: useTreeIds(), query };
  return useQuery({
    queryKey: [...SEARCHED, "matches", params],
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      answer(api.GET("/v1/projects/{project}/trees/{tree}/matches", { params, signal })),
  });
}
