import { answer, api, Refusal } from "../api/client";
import type { Timing } from "../api/schema";
import { outbox, post } from "../outbox/post";
import type { Workplace } from "../shell/workplace";
import { changeDraft, readDraft } from "./draft";
import { joined } from "./joined";

/** Moves the draft to the outbox. If the daemon refuses it there and then, it comes back. */
export async function sendDraft(
  { ids, origin }: Workplace,
  agent: string | undefined,
  timing: Timing,
): Promise<void> {
  const { text, attachments, choices } = readDraft(ids);
  const message = { text, attachments, agent, timing, ...(agent && choices[agent]) };
  const id = outbox.add({ ids, origin, message });
  changeDraft(ids, { text: "", attachments: [] });
  await post();
  const problem = outbox.find(id)?.problem;
  // With others behind it, it stays in the outbox, where they wait for it.
  if (!problem || outbox.from(id).length > 1) return;
  reopen(id, ids);
  throw new Refusal(problem);
}

/** Takes a message and its chat's later ones out of the outbox, and puts them before what has been typed since. */
export function reopen(id: string, ids: Workplace["ids"]): void {
  for (const { message } of outbox.takeBack(id).reverse())
    changeDraft(ids, joined(message, readDraft(ids)));
}

export async function attach(ids: Workplace["ids"], files: File[]): Promise<void> {
  for (const file of files) {
    const attachment = await answer(
      api.POST("/v1/projects/{project}/attachments", {
        params: { path: ids, query: { name: file.name } },
        headers: { "Content-Type": "application/octet-stream" },
        body: "",
        bodySerializer: () => file,
      }),
    );
    changeDraft(ids, joined(readDraft(ids), { text: "", attachments: [attachment] }));
  }
}
