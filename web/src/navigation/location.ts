import { create } from "zustand";
import { formatRoute, parseRoute, type Route } from "./route";

const current = (): Route => parseRoute(new URL(location.href));

export const useRoute = create<Route>(current);

addEventListener("popstate", () => useRoute.setState(current()));

/** The link for a change to a route. What belongs to a chat or a view is left behind with it. */
export function linkTo(change: Partial<Route>, from: Route = useRoute.getState()): string {
  const changes = (key: keyof Route): boolean => key in change && change[key] !== from[key];
  if (changes("project") || changes("chat")) {
    const project = "project" in change ? change.project : from.project;
    return formatRoute({ view: "thread", ...change, project });
  }
  const left = changes("view") ? { section: undefined, at: undefined } : {};
  return formatRoute({ ...from, ...left, ...change });
}

export function navigate(change: Partial<Route>, { replace = false } = {}): void {
  const link = linkTo(change);
  const isSame = link === location.pathname + location.search;
  history[replace || isSame ? "replaceState" : "pushState"](null, "", link);
  useRoute.setState(current());
}
