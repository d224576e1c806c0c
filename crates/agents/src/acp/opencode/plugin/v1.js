// Makes one process of OpenCode 1 keep to Loom's permission modes.

import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { BACKGROUND_REFUSAL, READING_TOOLS, SERVER, takeBriefing } from "./shared.js";
import { notify, relayEvents } from "./v1-relay.js";

export async function server({ client, directory }, { readOnly }) {
  let otherServers = [];
  // A tool of an MCP server is named `SERVER_TOOL`.
  const isLooms = (tool) =>
    tool.startsWith(`${SERVER}_`) && !otherServers.some((name) => tool.startsWith(`${name}_`));
  // `write` does not say what it replaced.
  const replaced = new Map();

  return {
    event: relayEvents(client),

    async config(config) {
      otherServers = Object.keys(config.mcp ?? {}).filter((name) => name !== SERVER);
      config.permission = rules(config.permission ?? {}, readOnly, otherServers);
      // Loom takes this mode as proof that the plugin is in place.
      config.agent = { ...config.agent, loom: { mode: "primary" } };
      notify("_loom/config", { model: config.model });
    },

    async "chat.message"({ sessionID, model }, { parts }) {
      await takeBriefing(parts[0]?.text, (text) => {
        const body = { noReply: true, model, parts: [{ type: "text", text, synthetic: true }] };
        return client.session.prompt({ path: { id: sessionID }, body, throwOnError: true });
      });
    },

    async "shell.env"(_, { env }) {
      // With it, a command could approve its own requests.
      env.OPENCODE_SERVER_PASSWORD = "";
      // Tells commands from MCP servers, as version 2 does.
      env.OPENCODE_TERMINAL = "1";
    },

    async "tool.execute.before"({ tool, callID }, { args }) {
      if (readOnly && !READING_TOOLS.includes(tool) && !isLooms(tool)) {
        throw new Error(`Permission denied: ${tool}`);
      }
      if (tool === "task" && args.background) throw new Error(BACKGROUND_REFUSAL);
      if (tool === "write") {
        const path = resolve(directory, args.filePath);
        replaced.set(callID, await readFile(path, "utf8").catch(() => undefined));
      }
    },

    async "tool.execute.after"({ callID }, result) {
      if (replaced.has(callID)) result.metadata.replaced = replaced.get(callID);
      replaced.delete(callID);
    },
  };
}

// The last rule that matches wins, and an agent's own come after these. The wildcards give Loom's
// rules keys of their own, so that the user's stay as they are.
function rules(users, readOnly, otherServers) {
  const all = { "bash*": "ask", ...users };
  if (!otherServers.some((name) => name.startsWith(`${SERVER}_`))) all[`${SERVER}_*`] = "allow";
  // This only spares the model the attempt; the hook above is what holds.
  if (readOnly) Object.assign(all, { "bash**": "deny", "edit*": "deny", "task*": "deny" });
  return all;
}
