import type { UseQueryOptions } from "@tanstack/react-query";
import { answer, api } from "../api/client";
import type { RouteOffer } from "../api/schema";
import { configKey } from "../settings/config";

export function routeOffersQuery(project: string, tree: string): UseQueryOptions<RouteOffer[]> {
  const params = { path: { project }, query: { tree } };
  return {
    queryKey: configKey("routes", project, tree),
    queryFn: () => answer(api.GET("/v1/projects/{project}/routes", { params })),
  };
}
