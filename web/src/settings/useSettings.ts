import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type { Origin, Setting } from "../api/schema";
import { configKey } from "./config";

export function useSettings(body: Origin): UseQueryResult<Setting[]> {
  return useQuery({
    queryKey: configKey("settings", body),
    queryFn: () => answer(api.POST("/v1/settings", { body })),
  });
}
