import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type { AgentCommand } from "../api/schema";
import { matches } from "../lib/text";
import { useWorkplace } from "../shell/workplace";
import { commandsQuery } from "./commands";
import type { Fragment } from "./completion";

/** The files or commands that a fragment may be. */
export function useSuggestions(
  fragment: Fragment | undefined,
  agent: string | undefined,
): AgentCommand[] {
  const { ids, chat, origin } = useWorkplace();
  const { kind, typed = "" } = fragment ?? {};
  const query = { tree: chat.tree, folder: chat.folder, text: typed };
  const files = useQuery({
    queryKey: ["mentions", ids.project, query],
    queryFn: () =>
      answer(api.GET("/v1/projects/{project}/files", { params: { path: ids, query } })),
    enabled: kind === "file",
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  const commands = useQuery({
    ...commandsQuery(agent ?? "", origin),
    enabled: kind === "command" && !!agent,
  });
  if (kind === "file") return files.data?.map((name) => ({ name, description: "" })) ?? [];
  const fitting = (kind && commands.data?.filter(({ name }) => matches(name, typed))) || [];
  return fitting.toSorted(
    (a, b) => a.name.indexOf(typed) - b.name.indexOf(typed) || a.name.length - b.name.length,
  );
}
