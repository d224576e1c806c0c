// What the daemon says of a tree's files.

import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { liveKey } from "../api/queries";
import type {
  FileContent,
  Folder,
  GitDiff,
  GitFile,
  GitStatus,
  operations,
  TextMatches,
} from "../api/schema";
import { type TreeIds, useTreeIds } from "../shell/workplace";

export type TextQuery = operations["search_text"]["parameters"]["query"];

/** Editors and shells change files too, and tell the daemon nothing. A hidden page does not ask. */
const POLLED = { refetchInterval: 4_000, staleTime: 1_000, gcTime: 60_000 };

const keyOf = ({ project, tree }: TreeIds, ...rest: unknown[]): unknown[] =>
  liveKey(project, tree, ...rest);

export function useFolder(path: string): UseQueryResult<Folder> {
  const params = { path: useTreeIds(), query: { path } };
  return useQuery({
    ...POLLED,
    queryKey: keyOf(params.path, "folder", path),
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/folder", { params })),
  });
}

export function useFile(path: string): UseQueryResult<FileContent> {
  const params = { path: useTreeIds(), query: { path } };
  return useQuery({
    ...POLLED,
    queryKey: keyOf(params.path, "file", path),
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/file", { params })),
  });
}

/** Null for a plain folder. */
export function useGitStatus(): UseQueryResult<GitStatus | null> {
  const params = { path: useTreeIds() };
  return useQuery({
    ...POLLED,
    queryKey: keyOf(params.path, "git"),
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/git-status", { params })),
  });
}

export function useGitDiff({ path, from }: GitFile): UseQueryResult<GitDiff> {
  const params = { path: useTreeIds(), query: { path, from: from ?? undefined } };
  return useQuery({
    ...POLLED,
    queryKey: keyOf(params.path, "diff", path, from),
    queryFn: () => answer(api.GET("/v1/projects/{project}/trees/{tree}/git-diff", { params })),
  });
}

export function useNames(text: string): UseQueryResult<string[]> {
  const { project, tree } = useTreeIds();
  const params = { path: { project }, query: { tree, text, limit: 100 } };
  return useQuery({
    queryKey: keyOf({ project, tree }, "names", text),
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) => answer(api.GET("/v1/projects/{project}/files", { params, signal })),
  });
}

export function useMatches(query: TextQuery): UseQueryResult<TextMatches> {
  const params = { path: useTreeIds(), query };
  return useQuery({
    queryKey: keyOf(params.path, "matches", query),
    placeholderData: keepPreviousData,
    queryFn: ({ signal }) =>
      answer(api.GET("/v1/projects/{project}/trees/{tree}/matches", { params, signal })),
  });
}
