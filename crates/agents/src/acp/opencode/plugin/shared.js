/** The name of Loom's own MCP server. */
export const SERVER = "loom";

export const READING_TOOLS = ["read", "glob", "grep", "question", "todowrite"];

export const BACKGROUND_REFUSAL =
  "`background` is not available here. To leave a command running, use `nohup COMMAND >LOG 2>&1 &`.";

const BRIEFING = "<loom briefing/>";

/**
 * If a prompt is only a packet, has `keep` add that to the session, and refuses the prompt so that
 * the model is not called. The refusal tells Loom that it worked, so a failure has to be an exit.
 */
export async function takeBriefing(text, keep) {
  if (!text?.startsWith(BRIEFING)) return;
  await keep(text.slice(BRIEFING.length)).catch(() => process.exit(1));
  throw new Error("That was only for the session's history.");
}
