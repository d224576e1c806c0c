import { useSession } from "../api/session";
import { navigate } from "../navigation/location";
import { openDialog } from "./dialogs";
import { closeDrawer, toggleSide, toggleTerminal, useDrawer } from "./layout";

const WITH_MOD: Record<string, () => void> = {
  k: () => openDialog({ kind: "palette" }),
  b: () => toggleSide("sidebar"),
  ".": () => toggleSide("rail"),
  ",": () => navigate({ settings: "general" }),
};

const ALONE: Record<string, () => void> = {
  n: () => openDialog({ kind: "newTask" }),
  p: () => openDialog({ kind: "newProject" }),
  Escape: () => (useDrawer.getState().side ? closeDrawer() : navigate({ dock: undefined })),
};

/** Until the function that it returns is called. */
export function listenForShortcuts(): () => void {
  // Before a terminal can take them.
  addEventListener("keydown", press, true);
  return () => removeEventListener("keydown", press, true);
}

function press(event: KeyboardEvent): void {
  const action = shortcut(event);
  if (!action) return;
  event.preventDefault();
  event.stopPropagation();
  action();
}

function shortcut({
  key,
  code,
  ctrlKey,
  metaKey,
  altKey,
  target,
}: KeyboardEvent): (() => void) | undefined {
  const isIn = (selector: string): boolean =>
    target instanceof Element && !!target.closest(selector);
  if (altKey || isIn("[role=dialog], [role=menu]")) return undefined;
  // Many layouts have no key of its own for a backtick.
  if (ctrlKey && (key === "`" || code === "Backquote"))
    return useSession.getState().device?.terminal ? toggleTerminal : undefined;
  // In a shell, Ctrl and a letter mean something else.
  if (metaKey || (ctrlKey && !isIn("[aria-label=Terminal]:not(button)"))) return WITH_MOD[key];
  return ctrlKey || isIn("input, textarea, select") ? undefined : ALONE[key];
}
