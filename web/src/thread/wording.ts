// The daemon's states, in a few words.

import type { Blocker, Problem, Receipt, Reply, Settlement, Usage } from "../api/schema";
import { clock, compact, dollars } from "../lib/format";
import { PHRASES, say } from "../lib/phrases";
import { dotted } from "../lib/text";

const OUTAGES: Partial<Record<Problem["code"], string>> = PHRASES.outages;

/** What ails an agent, to follow its name. */
export function outage({ code, until }: Problem): string {
  return `${OUTAGES[code] ?? PHRASES.outages.internal}${until ? ` until ${clock(until)}` : ""}`;
}

/** Whatever the agent did not report is not shown as zero. */
export function usage({ input_tokens, output_tokens, cost_usd }: Usage): string {
  return dotted(
    input_tokens != null && `${compact(input_tokens)} in`,
    output_tokens != null && `${compact(output_tokens)} out`,
    cost_usd != null && dollars(cost_usd),
  );
}

export function leftOut({ left_out, words_left_out }: Receipt): number {
  return (left_out?.count ?? 0) + (words_left_out?.count ?? 0);
}

export function receipt(receipt: Receipt): string {
  const tally = (number: number, how: string): string | false =>
    number > 0 && `${number.toLocaleString("en")} ${how}`;
  return dotted(
    `~${compact(receipt.estimated_tokens)} tokens`,
    tally(receipt.exact.length, "exact"),
    tally(receipt.shortened.length, "shortened"),
    tally(leftOut(receipt), "left out"),
  );
}

export function blocker(blocker: Blocker, chat: number): string {
  if (blocker.on === "user") return "Held";
  if (blocker.on === "native_ui") return `Waits for you to leave ${blocker.agent}'s own UI`;
  return `Waits for ${blocker.agent}${blocker.chat === chat ? "" : " in another chat"}`;
}

export function settlement(settlement: Settlement): string {
  return settlement.by === "user" ? reply(settlement) : say(PHRASES.settlements[settlement.by]);
}

function reply(reply: Reply): string {
  const { replies } = PHRASES;
  switch (reply.reply) {
    case "approve":
      return say(reply.for_chat ? replies.approve_for_chat : replies.approve);
    case "deny":
      return say(reply.reason ? replies.deny_with_reason : replies.deny, { reason: reply.reason });
    case "answer":
      return say(replies.answer, { answers: reply.answers.join("; ") });
  }
}
