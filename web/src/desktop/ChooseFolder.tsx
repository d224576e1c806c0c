import { FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import { Button } from "../ui/Button";
import { native } from "./native";

/** Nothing in a browser, whose folders may be those of another machine than the daemon's. */
export function ChooseFolder({ onChoose }: { onChoose: (folder: string) => void }): ReactNode {
  const choose = useAction(async () => {
    const folder = await native?.pickFolder();
    if (folder) onChoose(folder);
  });
  if (!native) return null;
  return (
    <Button size="md" icon={FolderOpen} disabled={choose.isPending} onClick={() => choose.mutate()}>
      Choose…
    </Button>
  );
}
