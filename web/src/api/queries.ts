// What has been read from the daemon, and when it is read again.

import {
  MutationCache,
  type Query,
  QueryClient,
  type UseMutationResult,
  useMutation,
} from "@tanstack/react-query";
import { toastProblem } from "../ui/toasts";
import { problemOf } from "./client";
import { onLockOut } from "./session";

export const queries = new QueryClient({
  // The daemon is within reach even when the browser takes itself for offline.
  defaultOptions: {
    queries: { retry: false, staleTime: 10_000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _input, _context, mutation) => {
      if (!mutation.meta?.showsItsError) toastProblem(problemOf(error));
    },
  }),
});

onLockOut(() => queries.clear());

/** A query under this key is read again whenever the project's state changes. */
export function liveKey(project: string, ...rest: unknown[]): unknown[] {
  return ["live", project, ...rest];
}

/** Reads the queries under a key again. It resolves once those in view are current. */
export async function refresh(queryKey: unknown[]): Promise<void> {
  await Promise.all(queries.getQueryCache().findAll({ queryKey }).map(readAgain));
}

const followUps = new WeakMap<Query, Promise<void>>();

/** A read under way may be out of date already, so one more follows it, however many are asked for. */
function readAgain(query: Query): Promise<void> {
  const read = (): Promise<void> => {
    followUps.delete(query);
    return queries.invalidateQueries({ queryKey: query.queryKey, exact: true });
  };
  if (query.state.fetchStatus !== "fetching" || !query.promise) return read();
  const followUp = followUps.get(query) ?? Promise.allSettled([query.promise]).then(read);
  followUps.set(query, followUp);
  return followUp;
}

/** Something that the user does. A refusal becomes a toast, unless the caller shows it in place. */
export function useAction<Input = void, Output = unknown>(
  mutationFn: (input: Input) => Promise<Output>,
  meta: { showsItsError?: boolean } = {},
): UseMutationResult<Output, Error, Input> {
  return useMutation({ mutationFn, meta });
}
