import { create } from "zustand";
import type { Attachment, Mode } from "../api/schema";
import { onLockOut } from "../api/session";
import { usePrompt } from "../ui/prompts";

export interface TaskSeed {
  task?: string;
  title?: string;
  /** The one to offer first, where none is open. */
  project?: string;
  /** They are the open project's, and a route cannot take them. */
  attachments?: Attachment[];
  /** Without one, each agent has its own. */
  mode?: Mode;
  /** It goes to the chat that is open, not to a new one. */
  here?: boolean;
  /** Several agents work side by side, not in turn. */
  compare?: boolean;
  onStarted?: () => void;
}

/** What the task has that a route would lose, if anything. */
export function routeObstacle({ attachments }: TaskSeed): string | undefined {
  return attachments?.length ? "A route takes no attachments" : undefined;
}

export type OpenDialog =
  ({ kind: "newTask" } & TaskSeed) | { kind: "newProject" } | { kind: "palette" };

export const useDialog = create<{ dialog?: OpenDialog }>(() => ({}));

onLockOut(closeAllDialogs);

export function openDialog(dialog: OpenDialog): void {
  useDialog.setState({ dialog });
}

export function closeDialog(): void {
  useDialog.setState({ dialog: undefined });
}

export function closeAllDialogs(): void {
  closeDialog();
  usePrompt.setState({ prompt: undefined });
}
