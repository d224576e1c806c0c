import type { UseQueryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { queries } from "../api/queries";
import { newRequestId } from "../api/requestId";
import type { AgentCommand, Origin, Timing } from "../api/schema";
import type { Workplace } from "../shell/workplace";
import { commandName } from "./completion";
import { changeDraft, readDraft } from "./draft";

/** Asking starts the agent, so the answer is kept for a while. */
export function commandsQuery(agent: string, body: Origin): UseQueryOptions<AgentCommand[]> {
  return {
    queryKey: ["commands", agent, body],
    queryFn: () =>
      answer(api.POST("/v1/agents/{agent}/commands", { params: { path: { agent } }, body })),
    staleTime: 300_000,
  };
}

/** The draft stays until the daemon has it on disk. */
export async function sendDraft(
  { ids, origin }: Workplace,
  agent: string | undefined,
  timing: Timing,
): Promise<void> {
  const { text, attachments, choices, request: id = newRequestId() } = readDraft(ids);
  changeDraft(ids, { request: id });
  const name = commandName(text);
  const commands = agent && name ? await queries.fetchQuery(commandsQuery(agent, origin)) : [];
  const native = commands.some((command) => command.name === name);
  const body = { id, text, attachments, agent, timing, native, ...(agent && choices[agent]) };
  await answer(
    api.POST("/v1/projects/{project}/chats/{chat}/messages", { params: { path: ids }, body }),
  );

  // What was added meanwhile is the start of the next message.
  const now = readDraft(ids);
  changeDraft(ids, {
    text: now.text.startsWith(text) ? now.text.slice(text.length) : now.text,
    attachments: now.attachments.filter(
      (file) => !attachments.some((sent) => sent.hash === file.hash),
    ),
  });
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
    const others = readDraft(ids).attachments.filter((it) => it.hash !== attachment.hash);
    changeDraft(ids, { attachments: [...others, attachment] });
  }
}
