import { create } from "zustand";
import { isPhone } from "../lib/device";
import { formatRoute, type Route } from "./route";
import { HOME, nextMove, routeOf, type Trail, trailTo } from "./trail";

const here = (): string => location.pathname + location.search;

export const useRoute = create<Route>(() => routeOf(here()));

/** Counts the jumps to an event. The address does not change with a second one to the same. */
export const useJumps = create<number>(() => 0);

/** Where a phone's history is bound for, while it takes its time to go back. */
let bound: Trail | undefined;

addEventListener("popstate", () => (bound ? follow(bound) : useRoute.setState(routeOf(here()))));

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
  visit(linkTo(change), { replace });
  if (change.at !== undefined) useJumps.setState((jumps) => jumps + 1);
}

export function visit(link: string, { replace = false } = {}): void {
  if (isPhone()) {
    const trail = trailTo(link, currentTrail());
    if (bound) bound = trail;
    else follow(trail);
  } else {
    history[replace || link === here() ? "replaceState" : "pushState"](null, "", link);
  }
  useRoute.setState(routeOf(link));
}

/** Closes a phone's top screen, as its back gesture does. */
export function goUp(): void {
  visit(currentTrail().at(-2) ?? HOME);
}

function currentTrail(): Trail {
  return bound ?? history.state?.trail ?? [HOME];
}

function follow(wanted: Trail): void {
  const move = nextMove(history.state?.trail ?? [here()], wanted);
  bound = move && wanted;
  if (!move) return;
  if ("back" in move) {
    history.go(-move.back);
  } else {
    history[move.write]({ trail: move.trail }, "", move.trail.at(-1));
    follow(wanted);
  }
}
