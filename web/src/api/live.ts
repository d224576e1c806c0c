import { create } from "zustand";
import { liveKey, refresh } from "./queries";
import type { Frame } from "./schema";
import { keepOpen } from "./socket";

export const useLive = create<{ connection: "connecting" | "connected" | "offline" }>(() => ({
  connection: "connecting",
}));

/** Keeps a project's queries current, until the function that it returns is called. */
export function followProject(project: string): () => void {
  return keepOpen<Frame>({
    path: () => `/v1/projects/${project}/stream`,
    onOpen: () => useLive.setState({ connection: "connected" }),
    onDrop: () => useLive.setState({ connection: "offline" }),
    onMessage: (frame) => frame.type === "event" && refresh(liveKey(project)),
  }).close;
}
