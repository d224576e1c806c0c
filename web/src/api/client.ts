import createClient from "openapi-fetch";
import type { Problem, paths } from "./schema";
import { token, useSession } from "./session";

/** The daemon's API, typed by its spec. Pass each call to `answer`. */
export const api = createClient<paths>();

api.use({
  onRequest({ request }): void {
    request.headers.set("Authorization", `Bearer ${token()}`);
  },
  onResponse({ request, response, schemaPath }): void {
    const isCurrent = request.headers.get("Authorization") === `Bearer ${token()}`;
    if (response.status === 401 && isCurrent && schemaPath !== "/v1/sign-in") {
      useSession.setState({ device: null });
    }
  },
});

export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export const UNREACHABLE: Problem = {
  code: "unavailable",
  message: "the daemon does not answer",
  hint: "Start it with `loom up`.",
};

/** What the call returned. It throws a `Refusal`. */
export async function answer<T>(call: Promise<{ data?: T; error?: Problem }>): Promise<T> {
  const { data, error } = await call.catch(() => ({ data: undefined, error: UNREACHABLE }));
  if (error !== undefined) throw new Refusal(error.code ? error : UNREACHABLE);
  return data as T;
}

export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return error.problem;
  return { code: "internal", message: error instanceof Error ? error.message : String(error) };
}
