import { answer, api } from "../api/client";
import { newRequestId } from "../api/requestId";
import type { Candidate, KeptTree } from "../api/schema";
import { count } from "../lib/format";
import { prompt } from "../ui/prompts";
import { toast } from "../ui/toasts";

export interface ComparisonPath {
  project: string;
  comparison: number;
}

export function askToPick(
  path: ComparisonPath,
  { chat, agent, stale, missed, files, more }: Candidate,
): void {
  const warning = stale
    ? ` It was not sent ${count(missed.length, "later message or pin", "later messages and pins")} of yours.`
    : "";
  prompt({
    title: `Take the work of ${agent}?`,
    body: `Loom changes ${count(files.length + more, "file")} in your tree, which you can undo.${warning}`,
    submit: "Pick",
    async run(): Promise<void> {
      const body = { candidate: chat, stale };
      tellOf(
        (
          await answer(
            api.POST("/v1/projects/{project}/comparisons/{comparison}/pick", {
              params: { path },
              body,
            }),
          )
        ).kept,
      );
    },
  });
}

export function askToTell(path: ComparisonPath): void {
  let tried = { id: "", text: "" };
  prompt({
    title: "Tell every candidate",
    field: { label: "Message", multiline: true },
    submit: "Send",
    run: (text) => {
      // The same words again are a second try, after an answer that was lost.
      if (text !== tried.text) tried = { id: newRequestId(), text };
      return answer(
        api.POST("/v1/projects/{project}/comparisons/{comparison}/messages", {
          params: { path },
          body: tried,
        }),
      );
    },
  });
}

export function askToDiscard(path: ComparisonPath): void {
  prompt({
    title: "Discard the candidates?",
    body: "Loom stops them and removes their copies of the tree. Your own stays as it is.",
    submit: "Discard",
    destructive: true,
    run: async () =>
      tellOf(
        await answer(
          api.POST("/v1/projects/{project}/comparisons/{comparison}/discard", {
            params: { path },
            body: {},
          }),
        ),
      ),
  });
}

function tellOf(kept: KeptTree[]): void {
  for (const { agent, reason } of kept) toast(`The tree of ${agent} is kept, since ${reason}.`);
}
