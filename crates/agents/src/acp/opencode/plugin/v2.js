// Makes one process of OpenCode 2 keep to Loom's permission modes.

import { setTimeout as sleep } from "node:timers/promises";
import { BACKGROUND_REFUSAL, READING_TOOLS, SERVER, takeBriefing } from "./shared.js";

const TOOLS_PATIENCE_MS = 3000;
const POLL_MS = 20;

// The first two take the work out of the chat's tree unasked. The others start turns of their own.
const WITHHELD_TOOLS = [
  "opencode_session_move",
  "opencode_worktree_create",
  "opencode_schedule_create",
  "opencode_schedule_resume",
  "experimental_image_generate",
];

export async function setup(context) {
  await askByDefault(context);
  await refuseUnseenWork(context);
  await reportWrites(context);
  await reportSubagentsTokens(context);
  await takeBriefings(context);
  const isLooms = await offerLoomsTools(context);
  if (context.options.readOnly) {
    await offerOnly(context, (tool) => READING_TOOLS.includes(tool) || isLooms(tool));
  }
  // Last, since Loom takes this mode as proof that all of the above is in place.
  await context.agent.transform((agents) => agents.update("loom", () => {}));
}

// The last rule that matches wins, and the user's are added after these.
async function askByDefault(context) {
  const rules = [
    { action: "shell", resource: "*", effect: "ask" },
    // A path is absolute only outside what OpenCode takes for the project.
    { action: "edit", resource: "/*", effect: "ask" },
    { action: "edit", resource: `${context.options.tree}/*`, effect: "allow" },
  ];
  const seen = new Map();
  await context.agent.transform((agents) => {
    for (const id of new Set([...agents.list().map((agent) => agent.id), ...seen.keys()])) {
      agents.update(id, ({ permissions }) => {
        // The first rule allows everything, and some stock agents allow the shell again.
        for (const rule of permissions) {
          if (rule.action === "shell" && rule.effect === "allow") rule.effect = "ask";
        }
        permissions.splice(1, 0, ...rules.map((rule) => ({ ...rule })));
      });
    }
  });
  // The user's own agents are defined after this transform, so it learns of each on first use.
  await context.tool.hook("execute.before", async ({ agent }) => {
    if (!seen.has(agent)) seen.set(agent, Promise.resolve().then(() => context.agent.reload()));
    await seen.get(agent);
  });
}

// When background work ends, OpenCode runs a turn that it reports to no one.
async function refuseUnseenWork(context) {
  await context.tool.hook("execute.before", ({ tool, input }) => {
    if (WITHHELD_TOOLS.includes(tool)) throw new Error("That tool is not available here.");
    if (["shell", "subagent"].includes(tool) && input?.background) {
      throw new Error(BACKGROUND_REFUSAL);
    }
  });
}

// `write` gives its diff to the permission check, but leaves it out of its result.
async function reportWrites(context) {
  const diffs = new Map();
  await context.permission.hook("evaluate", ({ source, metadata }) => {
    if (source && metadata?.files) diffs.set(source.id, metadata.files);
  });
  await context.tool.hook("execute.after", ({ id, result }) => {
    if (result && diffs.has(id)) result.metadata = { files: diffs.get(id), ...result.metadata };
    diffs.delete(id);
  });
}

// A turn's usage leaves them out. A subagent that is given more work has spent some already.
async function reportSubagentsTokens(context) {
  const tokensOf = async (sessionID) =>
    sessionID && (await context.session.get({ sessionID }).catch(() => undefined))?.tokens;
  const earlier = new Map();
  await context.tool.hook("execute.before", async ({ id, tool, input }) => {
    if (tool === "subagent") earlier.set(id, await tokensOf(input?.sessionID));
  });
  await context.tool.hook("execute.after", async ({ id, result }) => {
    const before = earlier.get(id);
    if (!earlier.delete(id) || !result?.metadata) return;
    const after = await tokensOf(result.metadata.sessionID);
    if (after) result.metadata = { ...result.metadata, loomTokens: [before || {}, after] };
  });
}

async function takeBriefings(context) {
  const description = "What Loom knows of this chat";
  await context.session.hook("prompt", ({ sessionID, prompt }) =>
    takeBriefing(prompt.text, (text) =>
      context.session.synthetic({ sessionID, text, description, resume: false }),
    ),
  );
}

async function offerLoomsTools(context) {
  // MCP tools are otherwise reached only through `execute`, whose scripts can also use the network.
  await context.mcp.transform((servers) => {
    if (servers.get(SERVER)) servers.update(SERVER, (server) => (server.codemode = false));
  });
  const names = new Set();
  await context.tool.transform((tools) => {
    for (const { id, options } of tools.list()) {
      if (options?.namespace === SERVER) names.add(id);
    }
  });
  // They are registered a moment after the session opens, which a first prompt can overtake.
  let patience = context.options.hasTools ? TOOLS_PATIENCE_MS : 0;
  await context.session.hook("prompt", async () => {
    for (; patience > 0 && names.size === 0; patience -= POLL_MS) {
      await sleep(POLL_MS);
      await context.tool.list();
    }
  });
  await context.permission.hook("evaluate", (request) => {
    if (names.has(request.action) && request.effect === "ask") request.effect = "allow";
  });
  return (tool) => names.has(tool);
}

// Not done with rules, which would override the ones by which the user guards files from reading.
async function offerOnly(context, allowed) {
  await context.session.hook("context", ({ tools }) => {
    for (const name of Object.keys(tools)) {
      if (!allowed(name)) delete tools[name];
    }
  });
  // This holds even if a later plugin offers a tool again.
  await context.tool.hook("execute.before", ({ tool }) => {
    if (!allowed(tool)) throw new Error(`Permission denied: ${tool}`);
  });
}
