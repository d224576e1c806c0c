#!/usr/bin/env node
// A whole agent for Loom, with no dependencies and no model: it says back what it is told.
//
//   loom agent add parrot --kind acp -- node /path/to/parrot.mjs
//
// It speaks version 1 of the Agent Client Protocol: JSON-RPC on stdio, one message a line.

import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);

const methods = {
  // It keeps nothing, so it offers no `loadSession`. Loom then briefs each new process in full.
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),

  "session/new": () => ({ sessionId: randomUUID() }),

  // The last block is the user's text. Those before it are Loom's packet: what it has missed.
  "session/prompt": ({ sessionId, prompt }) => {
    const texts = prompt.filter((block) => block.type === "text").map((block) => block.text);
    const say = (text) => {
      const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text } };
      send({ method: "session/update", params: { sessionId, update } });
    };
    say(`You said: ${texts.pop()}\n\n`);
    say(`Loom told me:\n\n${texts.join("\n")}`);
    return { stopReason: "end_turn" };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  // A notification, such as `session/cancel`, gets no answer. Its turns are over before one can come.
  if (id === undefined) continue;
  if (Object.hasOwn(methods, method)) send({ id, result: methods[method](params) });
  else send({ id, error: { code: -32601, message: `no method ${method}` } });
}
