import createClient from "openapi-fetch";
import { doubt, provenToken } from "./proof";
import { Refusal, UNREACHABLE } from "./refusal";
import type { Problem, paths } from "./schema";
import { setDisowned } from "./session";

export { problemOf, Refusal, UNREACHABLE } from "./refusal";

let underWay = new AbortController();

/** The daemon's API, typed by its spec. Pass each call to `answer`. */
export const api = createClient<paths>({ fetch: call });

/** What the call returned. It throws a `Refusal`. */
export async function answer<T>(
  call: Promise<{ data?: T; error?: Problem; response: Response }>,
): Promise<T> {
  const outcome = await call.catch(() => undefined);
  if (outcome?.response.ok) return outcome.data as T;
  // A proxy such as `tailscale serve` answers for a daemon that is down, and with no problem.
  throw new Refusal(outcome?.error?.code ? outcome.error : UNREACHABLE);
}

/** The network has gone silent, and would keep the calls that are under way for minutes. */
export function abandonCalls(): void {
  underWay.abort();
  underWay = new AbortController();
}

async function call(request: Request): Promise<Response> {
  const token = request.url.endsWith("/v1/sign-in") ? undefined : await provenToken();
  if (token) request.headers.set("Authorization", `Bearer ${token}`);
  // An upload may itself be what has silenced a slow network.
  const isUpload = request.headers.get("Content-Type") === "application/octet-stream";
  const signal = isUpload ? request.signal : AbortSignal.any([request.signal, underWay.signal]);
  const response = await fetch(request, { signal }).catch((error) => {
    doubt();
    throw error;
  });
  if (response.status === 502 || response.status === 401) doubt();
  if (response.status === 401 && token) setDisowned(token, true);
  return response;
}
