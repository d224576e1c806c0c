import type { ReactNode } from "react";

export default function FilePreview({ path }: { path: string }): ReactNode {
  return <code>{path}</code>;
}
