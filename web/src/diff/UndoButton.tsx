import { Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import type { Undo } from "../api/schema";
import { count } from "../lib/format";
import { useWorkplace } from "../shell/workplace";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { toast } from "../ui/toasts";

/** Reverts a change. It asks first where some of that may be the user's own. */
export function UndoButton({ of, label = "Undo" }: { of: number; label?: string }): ReactNode {
  const params = { path: useWorkplace().ids };
  const [unsure, setUnsure] = useState<string[]>();
  const [revertsAll, setRevertsAll] = useState(false);
  const undo = useAction(async (unexplained: Undo["unexplained"]) => {
    setUnsure(undefined);
    const undone = await answer(
      api.POST("/v1/projects/{project}/chats/{chat}/undo", { params, body: { of, unexplained } }),
    );
    if (undone.state === "done") toast(`Reverted ${count(undone.files.length, "file")}.`);
    else setUnsure(undone.files.filter((file) => file.unexplained).map((file) => file.path));
  });
  return (
    <>
      <Button
        size="xs"
        icon={Undo2}
        disabled={undo.isPending}
        onClick={() => undo.mutate(undefined)}
      >
        {label}
      </Button>
      {unsure && (
        <FormDialog
          title="Some of these changes may be yours"
          submit={label}
          onSubmit={() => undo.mutate(revertsAll)}
          onClose={() => setUnsure(undefined)}
        >
          <p className="muted">
            Nothing that the agent did accounts for them, so they stay unless you say otherwise.
          </p>
          <pre className="verbatim">{unsure.join("\n")}</pre>
          <label className="row">
            <input
              type="checkbox"
              checked={revertsAll}
              onChange={(event) => setRevertsAll(event.target.checked)}
            />
            Revert these too
          </label>
        </FormDialog>
      )}
    </>
  );
}
