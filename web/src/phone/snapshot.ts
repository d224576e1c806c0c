// The last state as it is stored, and how it is kept small.

import type { DehydratedState } from "@tanstack/react-query";
import type { Event, ProjectState } from "../api/schema";

/** The newest events of a chat, without a gap. */
export interface Tail {
  project: string;
  chat: number;
  events: Event[];
}

export interface Snapshot {
  owner: string;
  projects: ProjectState[];
  queries: DehydratedState["queries"];
  tails: Tail[];
}

/** In characters of JSON. Safari has room for 2.5 million, which drafts and the outbox share. */
export const ROOM = { queries: 200_000, tails: 400_000, tail: 120_000 };
const MOST_EVENTS = 150;

/** Drops what has been deleted, and then the oldest of all else until it fits. */
export function trimmed(snapshot: Snapshot, chatsOf: (project: string) => number[]): Snapshot {
  const exists = (id: unknown): boolean => snapshot.projects.some((it) => it.project.id === id);
  const queries = snapshot.queries
    .filter(({ queryKey: [root, project] }) => root !== "live" || exists(project))
    .map((it) => ({ ...it, state: { ...it.state, ...SETTLED } }))
    .sort((a, b) => b.state.dataUpdatedAt - a.state.dataUpdatedAt);
  const tails = snapshot.tails
    .filter(({ project, chat }) => exists(project) && chatsOf(project).includes(chat))
    .map((tail) => ({ ...tail, events: newest(tail.events) }))
    .filter(({ events }) => events.length > 0);
  return { ...snapshot, queries: first(queries, ROOM.queries), tails: first(tails, ROOM.tails) };
}

/** A read that failed offline leaves its last answer, which is what is kept. */
const SETTLED = { status: "success", error: null, fetchFailureReason: null } as const;

function newest(events: Event[]): Event[] {
  return first(events.slice(-MOST_EVENTS).reverse(), ROOM.tail).reverse();
}

function first<T>(items: T[], room: number): T[] {
  let left = room;
  const end = items.findIndex((item) => {
    left -= JSON.stringify(item).length + 1;
    return left < 0;
  });
  return end < 0 ? items : items.slice(0, end);
}
