// The panes that are not part of the first load.

import { lazy } from "react";

export const BoardView = lazy(() => import("../board/BoardView"));
export const TasksView = lazy(() => import("../tasks/TasksView"));
export const Explorer = lazy(() => import("../files/Explorer"));
export const FileSearch = lazy(() => import("../files/FileSearch"));
export const SourceControl = lazy(() => import("../files/SourceControl"));
export const FilePreview = lazy(() => import("../files/FilePreview"));
export const TerminalDock = lazy(() => import("../terminal/TerminalDock"));
export const BrainView = lazy(() => import("../brain/BrainView"));
export const Roster = lazy(() => import("../agents/Roster"));
export const ChangeDock = lazy(async () => ({
  default: (await import("../diff/docks")).ChangeDock,
}));
export const CandidateDock = lazy(async () => ({
  default: (await import("../diff/docks")).CandidateDock,
}));
export const SentPacket = lazy(async () => ({
  default: (await import("../receipt/docks")).SentPacket,
}));
export const NextPacket = lazy(async () => ({
  default: (await import("../receipt/docks")).NextPacket,
}));
