// What the phone last knew, kept so that it opens on that with no network.

import { dehydrate, hydrate, type Query } from "@tanstack/react-query";
import { LAST_STATE, useLive } from "../api/live";
import { queries, refresh } from "../api/queries";
import type { Card } from "../api/schema";
import { admitted, onLockOut } from "../api/session";
import { cardsQuery } from "../projects/chats";
import type { Workplace } from "../shell/workplace";
import { ChatLog } from "../thread/ChatLog";
import { isPrecededBy } from "../thread/stretch";
import { type Snapshot, type Tail, trimmed } from "./snapshot";

const SAVE_AFTER = 2_000;
/** What the screens need, by the start of its key or the part after the project. */
const KEPT = ["live cards", "live status", "live usage", "config agents"];

/** The most recently read first. */
let tails: Tail[] = [];
let timer: ReturnType<typeof setTimeout> | undefined;

onLockOut(() => {
  tails = [];
});

export function keepLastState(signal: AbortSignal): void {
  // A chat that has not been open for a while is still to be there offline.
  for (const queryKey of [["live"], ["config"]])
    queries.setQueryDefaults(queryKey, {
      ...queries.getQueryDefaults(queryKey),
      gcTime: 24 * 3_600_000,
    });
  if (tails.length === 0) restore();
  for (const stop of [useLive.subscribe(saveSoon), queries.getQueryCache().subscribe(saveSoon)])
    signal.addEventListener("abort", stop);
  // A phone may end a page that is out of sight without another word.
  document.addEventListener("visibilitychange", save, { signal });
}

/** A chat's log that begins with its last known events, and keeps those current. */
export function keptLog(ids: Workplace["ids"]): ChatLog {
  const log = new ChatLog(ids);
  const isOwn = (tail: Tail): boolean => tail.project === ids.project && tail.chat === ids.chat;
  const events = tails.find(isOwn)?.events;
  if (events) {
    const hasOlder = isPrecededBy(events);
    log.store.setState({
      stretch: { events, drafts: [], hasOlder, hasNewer: false, movedAtStart: false },
    });
  }
  log.store.subscribe(({ stretch, epoch, error }) => {
    if (!stretch || stretch.hasNewer) return;
    if (epoch === 0) {
      // With the daemon in reach, old events must not pass for the chat as it is now.
      const isConnected = useLive.getState().connection === "connected";
      if (error && isConnected) log.store.setState({ stretch: undefined });
      return;
    }
    tails = [{ ...ids, events: stretch.events }, ...tails.filter((tail) => !isOwn(tail))];
    saveSoon();
  });
  return log;
}

function restore(): void {
  try {
    const last: Snapshot | null = JSON.parse(localStorage.getItem(LAST_STATE) ?? "null");
    if (!last || last.owner !== owner()) return;
    hydrate(queries, { queries: last.queries });
    // The daemon may have answered before this shell was loaded.
    if (useLive.getState().projects) void refresh([]);
    else useLive.setState({ projects: last.projects });
    tails = last.tails;
  } catch {
    localStorage.removeItem(LAST_STATE);
  }
}

function saveSoon(): void {
  timer ??= setTimeout(save, SAVE_AFTER);
}

function save(): void {
  clearTimeout(timer);
  timer = undefined;
  const [{ projects }, key] = [useLive.getState(), owner()];
  if (!projects || !key) return;
  const chatsOf = (project: string): number[] =>
    queries.getQueryData<Card[]>(cardsQuery(project).queryKey)?.map(({ chat }) => chat.id) ?? [];
  const read = dehydrate(queries, { shouldDehydrateQuery: isKept }).queries;
  const snapshot = trimmed({ owner: key, projects, queries: read, tails }, chatsOf);
  tails = snapshot.tails;
  try {
    localStorage.setItem(LAST_STATE, JSON.stringify(snapshot));
  } catch {
    // The storage is full, and drafts and the outbox matter more.
    localStorage.removeItem(LAST_STATE);
  }
}

function isKept({ queryKey: [root, second, third], state }: Query): boolean {
  return state.data !== undefined && KEPT.includes(`${root} ${root === "live" ? third : second}`);
}

/** Another build may not be able to read it, and another sign-in must not. */
function owner(): string | undefined {
  const device = admitted();
  return device ? `${device.id} ${import.meta.url}` : undefined;
}
