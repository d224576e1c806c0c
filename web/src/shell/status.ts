import { skipToken, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { use } from "react";
import { answer, api } from "../api/client";
import { liveKey } from "../api/queries";
import type { Status } from "../api/schema";
import { WorkplaceContext } from "./workplace";

/** What runs, is queued and waits for the user, in all chats of the window's tree. */
export function useStatus(): UseQueryResult<Status> {
  const { ids, chat } = use(WorkplaceContext) ?? {};
  const params = ids && chat && { path: ids, query: { tree: chat.tree, chat: chat.id } };
  return useQuery({
    queryKey: liveKey(ids?.project ?? "", "status", chat?.id),
    queryFn: params
      ? () => answer(api.GET("/v1/projects/{project}/status", { params }))
      : skipToken,
  });
}
