import { create } from "zustand";

export type OpenDialog =
  { kind: "newTask"; task?: string; title?: string } | { kind: "newProject" } | { kind: "palette" };

export const useDialog = create<{ dialog?: OpenDialog }>(() => ({}));

export function openDialog(dialog: OpenDialog): void {
  useDialog.setState({ dialog });
}

export function closeDialog(): void {
  useDialog.setState({ dialog: undefined });
}
