import { Brain, CircleDot, Columns3, type LucideIcon, MessageSquare } from "lucide-react";
import type { View } from "../navigation/route";
import { ThreadView } from "../thread/ThreadView";
import { BoardView, BrainView, TasksView } from "./panes";

export const TABS: Record<View, { name: string; icon: LucideIcon }> = {
  thread: { name: "Thread", icon: MessageSquare },
  board: { name: "Board", icon: Columns3 },
  tasks: { name: "Tasks", icon: CircleDot },
  brain: { name: "Brain", icon: Brain },
};

export const PANES = {
  thread: ThreadView,
  board: BoardView,
  tasks: TasksView,
  brain: BrainView,
} satisfies Record<View, unknown>;
