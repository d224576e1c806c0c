import type { ReactNode } from "react";

export default function TerminalDock(): ReactNode {
  return null;
}
