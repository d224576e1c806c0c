// Which columns fit the window, and how wide the dock is.

import type { Dock } from "../navigation/route";

export type Side = "sidebar" | "rail";

export const SIZES = {
  sidebar: { initial: 264, min: 200, max: 420 },
  rail: { initial: 304, min: 240, max: 520 },
  dock: { initial: 560, min: 320, max: 1_400 },
  terminal: { initial: 260, min: 120, max: 900 },
} as const;

export type Pane = keyof typeof SIZES;

export interface Wishes {
  sizes: Record<Pane, number>;
  open: Record<Side | "terminal", boolean>;
}

export interface Arrangement {
  /** The sides that get a column. Any other can only be laid over the view. */
  sides: Side[];
  dock: number;
}

const VIEW_MIN = 360;

export function arrange(width: number, { sizes, open }: Wishes, dock?: Dock["kind"]): Arrangement {
  // A file is opened from the rail, which should then stay.
  const byRank: Side[] = dock === "file" ? ["rail", "sidebar"] : ["sidebar", "rail"];
  const wanted = dock === undefined ? 420 : dock === "file" ? 690 : 960;
  const sides = byRank.filter((side) => open[side]);
  const middle = (): number => sides.reduce((left, side) => left - sizes[side], width);
  while (sides.length > 0 && middle() < wanted) sides.pop();
  const room = middle() - VIEW_MIN;
  return { sides, dock: room < SIZES.dock.min ? middle() : Math.min(sizes.dock, room) };
}
