export const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);

export const MOD = IS_MAC ? "⌘" : "Ctrl ";

/** Whether the key belongs to an input method. Safari ends the composition before its last key. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

/** Where an arrow key moves the choice in a list, if this is one. */
export function stepChoice(key: string, index: number, length: number): number | undefined {
  if (key === "ArrowDown") return (index + 1) % length;
  return key === "ArrowUp" ? (index + length - 1) % length : undefined;
}

/** A ref for the chosen item of a list. */
export function keepInView(element: Element | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
