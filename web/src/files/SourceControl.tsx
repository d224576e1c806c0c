import type { ReactNode } from "react";

export default function SourceControl(): ReactNode {
  return null;
}
