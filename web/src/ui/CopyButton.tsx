import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import { copy } from "../lib/clipboard";
import { IconButton } from "./Button";
import { toast } from "./toasts";

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): ReactNode {
  const copying = useAction(() => copy(text).then(() => toast("Copied.")));
  return <IconButton icon={Copy} size="xs" label={label} onClick={() => copying.mutate()} />;
}
