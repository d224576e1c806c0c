// Reading a chat's log, a page at a time.

import { answer, api } from "../api/client";
import type { Event } from "../api/schema";
import type { Workplace } from "../shell/workplace";

type Ids = Workplace["ids"];

const PAGE = 150;

let ahead: (Ids & { page: Promise<Event[] | undefined> }) | undefined;

export function page(path: Ids, range: { since?: number; before?: number }): Promise<Event[]> {
  const params = { path, query: { chat: path.chat, limit: PAGE, ...range } };
  return answer(api.GET("/v1/projects/{project}/events", { params }));
}

/** Starts the next `lastPage`. Its age does no harm, since the stream goes on from its end. */
export function readAhead(ids: Ids): void {
  ahead = { ...ids, page: page(ids, {}).catch(() => undefined) };
}

export async function lastPage(ids: Ids): Promise<Event[]> {
  const early = ahead?.project === ids.project && ahead.chat === ids.chat ? ahead.page : undefined;
  ahead = undefined;
  return (await early) ?? page(ids, {});
}

export async function pagesAround(ids: Ids, at: number): Promise<Event[]> {
  return (await Promise.all([page(ids, { before: at + 1 }), page(ids, { since: at })])).flat();
}
