// The panes that are not part of the first load.

import { lazy } from "react";

export const BoardView = lazy(() => import("../board/BoardView"));
export const TasksView = lazy(() => import("../tasks/TasksView"));
export const Explorer = lazy(() => import("../files/Explorer"));
export const FileSearch = lazy(() => import("../files/FileSearch"));
export const SourceControl = lazy(() => import("../files/SourceControl"));
export const FilePreview = lazy(() => import("../files/FilePreview"));
export const TerminalDock = lazy(() => import("../terminal/TerminalDock"));
