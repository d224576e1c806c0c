import {
  skipToken,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import { use } from "react";
import { answer, api } from "../api/client";
import { liveKey, refresh } from "../api/queries";
import type { Agent, Mode, Origin } from "../api/schema";
import { configKey } from "../settings/config";
import { type Workplace, WorkplaceContext } from "../shell/workplace";

export const MODES: Record<Mode, { name: string; detail: string }> = {
  "read-only": { name: "Read only", detail: "It can look, and cannot change anything" },
  edit: { name: "Edit", detail: "It edits the tree, and asks for the rest" },
  full: { name: "Full access", detail: "Loom approves all that it asks" },
};

export function agentsQuery(origin: Origin | undefined): UseQueryOptions<Agent[]> {
  return {
    queryKey: configKey("agents", origin),
    queryFn: origin ? () => answer(api.POST("/v1/agents", { body: origin })) : skipToken,
  };
}

/** The agents that can be named in the window's tree. */
export function useAgents(): UseQueryResult<Agent[]> {
  return useQuery(agentsQuery(use(WorkplaceContext)?.origin));
}

export function installed(agents: Agent[] = []): Agent[] {
  return agents.filter((agent) => agent.program);
}

/** Chooses who gets the chat's next message. It costs no model call. */
export async function handOff({ ids }: Workplace, agent: string): Promise<void> {
  await answer(
    api.POST("/v1/projects/{project}/chats/{chat}/handoff", {
      params: { path: ids },
      body: { agent },
    }),
  );
  await refresh(liveKey(ids.project, "status"));
}
