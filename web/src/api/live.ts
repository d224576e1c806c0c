import { create } from "zustand";
import { liveKey, queries, refresh } from "./queries";
import { problemOf } from "./refusal";
import type { Overview, ProjectState } from "./schema";
import { onLockOut } from "./session";
import { keepOpen } from "./socket";

interface Live {
  connection: "connecting" | "connected" | "offline";
  /** As the daemon last told them. */
  projects?: ProjectState[];
}

export const useLive = create<Live>(() => ({ connection: "connecting" }));

/** Where the phone keeps its last state. The workspace wipes it too, since a window can grow. */
export const LAST_STATE = "loom.last";

onLockOut(() => {
  useLive.setState(useLive.getInitialState(), true);
  localStorage.removeItem(LAST_STATE);
});

// Nothing else would read it again before its project changes, and old data would pass for live.
queries.setQueryDefaults(["live"], {
  retry: (_, error) =>
    problemOf(error).code === "unavailable" && useLive.getState().connection === "connected",
  retryDelay: (failures) => Math.min(500 * 2 ** failures, 5_000),
});

/** Calls back whenever the daemon is reached anew, until the function that it returns is called. */
export function onConnected(act: () => void): () => void {
  return useLive.subscribe(({ connection }, before) => {
    if (connection === "connected" && before.connection !== "connected") act();
  });
}

/** Keeps the projects and their queries current, until the function that it returns is called. */
export function followProjects(): () => void {
  return keepOpen<Overview>({
    path: () => "/v1/overview",
    onDrop: () => useLive.setState({ connection: "offline" }),
    onSilence: () => useLive.setState({ connection: "connecting" }),
    onMessage({ projects }): void {
      const before = useLive.getState();
      useLive.setState({ connection: "connected", projects });
      if (before.connection !== "connected") return void refresh([]);
      const revisions = new Map(before.projects?.map((it) => [it.project.id, it.revision]));
      for (const { project, revision } of projects) {
        if (revisions.get(project.id) !== revision) void refresh(liveKey(project.id));
      }
    },
  }).close;
}
