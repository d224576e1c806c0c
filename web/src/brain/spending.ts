import type { UseQueryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import { liveKey } from "../api/queries";
import type { Grouping, Spending } from "../api/schema";

export function spendingQuery(
  project: string,
  query: { days: number; by?: Grouping },
): UseQueryOptions<Spending[]> {
  return {
    queryKey: liveKey(project, "usage", query),
    queryFn: () =>
      answer(api.GET("/v1/projects/{project}/usage", { params: { path: { project }, query } })),
  };
}
