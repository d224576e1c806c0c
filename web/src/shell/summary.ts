// How the daemon stands as a whole, for the status bar and the phone's home screen.

import { useQueries } from "@tanstack/react-query";
import { useLive } from "../api/live";
import type { Spending } from "../api/schema";
import { spendingQuery } from "../brain/spending";
import { type Total, total, type Unit } from "../brain/totals";

export const CONNECTIONS = {
  connecting: { tone: "neutral", text: "Connecting" },
  connected: { tone: "ok", text: "Connected" },
  offline: { tone: "err", text: "Offline, trying again" },
} as const;

/** How many chats are at work, and how many wait for the user. Offline, that is not known. */
export function useBustle(): { working: number; waiting: number } {
  const { connection, projects = [] } = useLive();
  const known = connection === "connected" ? projects : [];
  return {
    working: known.reduce((sum, it) => sum + it.working, 0),
    waiting: known.reduce((sum, it) => sum + it.needs_you, 0),
  };
}

/** What the agents have reported today: in each project, in all, and the unit that says most. */
export function useSpentToday(projects: string[]): { each: Spending[][]; all: Total; unit: Unit } {
  const each = useQueries({
    queries: projects.map((id) => spendingQuery(id, { days: 1, by: "agent" })),
  }).map((query) => query.data ?? []);
  const all = total(each.flat());
  return { each, all, unit: all.cost > 0 ? "cost" : "tokens" };
}
