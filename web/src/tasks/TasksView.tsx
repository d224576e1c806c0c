import type { ReactNode } from "react";

export default function TasksView(): ReactNode {
  return null;
}
