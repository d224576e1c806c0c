import type { ReactNode } from "react";

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <code>
      {added > 0 && (
        <span className="toned" data-tone="ok">
          +{added}
        </span>
      )}
      {added > 0 && removed > 0 && <>&nbsp;</>}
      {removed > 0 && (
        <span className="toned" data-tone="err">
          −{removed}
        </span>
      )}
    </code>
  );
}
