import type { UseQueryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type { AgentCommand, Origin } from "../api/schema";

const PATIENCE = 60_000;

/** Asking starts the agent, so the answer is kept for a while. */
export function commandsQuery(agent: string, body: Origin): UseQueryOptions<AgentCommand[]> {
  return {
    queryKey: ["commands", agent, body],
    queryFn: () =>
      answer(
        api.POST("/v1/agents/{agent}/commands", {
          params: { path: { agent } },
          body,
          signal: AbortSignal.timeout(PATIENCE),
        }),
      ),
    staleTime: 300_000,
  };
}
