import type { ReactNode } from "react";

export default function FileSearch(): ReactNode {
  return null;
}
