import type { ReactNode } from "react";

export default function Explorer(): ReactNode {
  return null;
}
