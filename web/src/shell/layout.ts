import { useSyncExternalStore } from "react";
import { create } from "zustand";
import { remembered } from "../lib/remembered";
import { useRoute } from "../navigation/location";
import { type Arrangement, arrange, type Pane, SIZES, type Side, type Wishes } from "./arrange";

export type RailView = "explorer" | "search" | "source" | "agents";

export const useLayout = remembered<Wishes & { railView: RailView }>("layout", {
  sizes: {
    sidebar: SIZES.sidebar.initial,
    rail: SIZES.rail.initial,
    dock: SIZES.dock.initial,
    terminal: SIZES.terminal.initial,
  },
  open: { sidebar: true, rail: true, terminal: false },
  railView: "explorer",
});

/** The side that lies over the view, for want of room beside it. */
export const useDrawer = create<{ side?: Side }>(() => ({}));

useRoute.subscribe(closeDrawer);

export function closeDrawer(): void {
  useDrawer.setState({ side: undefined });
}

export function useArrangement(): Arrangement {
  const width = useSyncExternalStore(onResize, () => innerWidth);
  return arrange(
    width,
    useLayout(),
    useRoute((route) => route.dock?.kind),
  );
}

export function resize(pane: Pane, size: number): void {
  const clamped = Math.round(Math.min(Math.max(size, SIZES[pane].min), SIZES[pane].max));
  useLayout.setState(({ sizes }) => ({ sizes: { ...sizes, [pane]: clamped } }));
}

export function toggleTerminal(): void {
  setOpen("terminal", !useLayout.getState().open.terminal);
}

export function toggleSide(side: Side): void {
  if (useDrawer.getState().side === side) closeDrawer();
  else if (hasColumn(side)) setOpen(side, false);
  else showSide(side);
}

export function showRail(railView: RailView): void {
  useLayout.setState({ railView });
  showSide("rail");
}

function showSide(side: Side): void {
  setOpen(side, true);
  if (!hasColumn(side)) useDrawer.setState({ side });
}

function hasColumn(side: Side): boolean {
  return arrange(innerWidth, useLayout.getState(), useRoute.getState().dock?.kind).sides.includes(
    side,
  );
}

function setOpen(pane: keyof Wishes["open"], isOpen: boolean): void {
  useLayout.setState(({ open }) => ({ open: { ...open, [pane]: isOpen } }));
}

function onResize(changed: () => void): () => void {
  addEventListener("resize", changed);
  return () => removeEventListener("resize", changed);
}
