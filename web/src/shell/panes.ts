// The panes that are not part of the first load.

import { deferred } from "../ui/deferred";

export const BoardView = deferred(() => import("../board/BoardView"));
export const TasksView = deferred(() => import("../tasks/TasksView"));
export const Explorer = deferred(() => import("../files/Explorer"));
export const FileSearch = deferred(() => import("../files/FileSearch"));
export const SourceControl = deferred(() => import("../files/SourceControl"));
export const FilePreview = deferred(() => import("../files/FilePreview"));
export const TerminalDock = deferred(() => import("../terminal/TerminalDock"));
export const BrainView = deferred(() => import("../brain/BrainView"));
export const Roster = deferred(() => import("../agents/Roster"));
export const ChangeDock = deferred(async () => ({
  default: (await import("../diff/docks")).ChangeDock,
}));
export const CandidateDock = deferred(async () => ({
  default: (await import("../diff/docks")).CandidateDock,
}));
export const SentPacket = deferred(async () => ({
  default: (await import("../receipt/docks")).SentPacket,
}));
export const NextPacket = deferred(async () => ({
  default: (await import("../receipt/docks")).NextPacket,
}));
