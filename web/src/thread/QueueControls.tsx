import { Pencil, X } from "lucide-react";
import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import { useStatus } from "../shell/status";
import { useWorkplace } from "../shell/workplace";
import { IconButton } from "../ui/Button";
import { prompt } from "../ui/prompts";
import { withdraw } from "./requests";
import { blocker } from "./wording";

/** What a queued request waits for. With its text, it can also be edited. */
export function QueueControls({ request, text }: { request: string; text?: string }): ReactNode {
  const { ids } = useWorkplace();
  const queued = useStatus().data?.queued.find((it) => it.request === request);
  const cancel = useAction(() => withdraw(ids.project, request));
  if (!queued) return null;

  function edit(): void {
    const params = { path: { project: ids.project, request } };
    prompt({
      title: "Edit the queued message",
      field: { label: "Message", initial: text, multiline: true },
      submit: "Save",
      run: (text) =>
        answer(api.PUT("/v1/projects/{project}/requests/{request}", { params, body: { text } })),
    });
  }

  return (
    <span className="row tight small muted">
      {queued.blocker ? blocker(queued.blocker, ids.chat) : `Starting ${queued.agent}`}
      {text !== undefined && <IconButton icon={Pencil} size="xs" label="Edit" onClick={edit} />}
      <IconButton icon={X} size="xs" label="Withdraw" onClick={() => cancel.mutate()} />
    </span>
  );
}
