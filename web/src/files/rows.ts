// Moving through the rail's rows by keyboard. Tab stops at one row, and the arrows reach the rest.

import type { KeyboardEvent } from "react";

const ROWS = "[data-row]";

/** For `onKeyDown` on an element that holds rows. */
export function moveAmongRows(event: KeyboardEvent<HTMLElement>): void {
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>(ROWS)];
  const index = rows.indexOf(event.target as HTMLElement);
  const onRow = index < 0 ? {} : { ArrowUp: index - 1, Home: 0, End: rows.length - 1 };
  const steps: Record<string, number | undefined> = { ArrowDown: index + 1, ...onRow };
  const next = rows[steps[event.key] ?? -1];
  if (!next) return;
  event.preventDefault();
  next.focus();
}

/** The props of a row. The first of its list is where Tab stops. */
export function row(isFirst: boolean): { "data-row": true; tabIndex: number } {
  return { "data-row": true, tabIndex: isFirst ? 0 : -1 };
}
