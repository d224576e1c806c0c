import type { ReactNode } from "react";

export default function BoardView(): ReactNode {
  return null;
}
