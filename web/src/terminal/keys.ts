/** The daemon's limit on one message of input. */
const KEYS_BYTES = 16_384;

type Press = Pick<KeyboardEvent, "key" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

/** Whether a key is the browser's: Ctrl+C copies a selection, and Ctrl+V pastes, except on a Mac. */
export function isForBrowser(press: Press, hasSelection: boolean, isMac: boolean): boolean {
  if (isMac || !press.ctrlKey || press.altKey || press.metaKey) return false;
  const key = press.key.toLowerCase();
  return key === "v" || (key === "c" && hasSelection);
}

/** Ctrl+Shift+Up leaves the terminal, which keeps Tab for the shell. */
export function leaves(press: Press): boolean {
  return press.ctrlKey && press.shiftKey && press.key === "ArrowUp";
}

export function inMessages(keys: Uint8Array<ArrayBuffer>): Uint8Array<ArrayBuffer>[] {
  const length = Math.ceil(keys.length / KEYS_BYTES);
  return Array.from({ length }, (_, n) => keys.subarray(n * KEYS_BYTES, (n + 1) * KEYS_BYTES));
}
