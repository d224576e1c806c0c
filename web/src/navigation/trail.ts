// A phone's history is a stack of screens. Back leads up it, and never to one that was closed.

import { parseRoute, type Route } from "./route";

/** The links of the screens that lie on one another, the home screen first. */
export type Trail = string[];

export const HOME = "/app/";

/** A link takes the place of each screen that it does not lie on. */
export function trailTo(link: string, trail: Trail): Trail {
  const route = routeOf(link);
  return [...trail.filter((below) => liesOn(route, routeOf(below))), link];
}

/** One move of the browser's history towards a trail, unless it is there. */
export function nextMove(
  now: Trail,
  wanted: Trail,
): { back: number } | { write: "pushState" | "replaceState"; trail: Trail } | undefined {
  const differs = now.findIndex((link, index) => link !== wanted[index]);
  if (differs < 0) {
    const trail = wanted.slice(0, now.length + 1);
    return trail.length > now.length ? { write: "pushState", trail } : undefined;
  }
  const trail = wanted.slice(0, differs + 1);
  return trail.length < now.length
    ? { back: now.length - trail.length }
    : { write: "replaceState", trail };
}

export function routeOf(link: string): Route {
  return parseRoute(new URL(link, "http://localhost"));
}

function liesOn(route: Route, below: Route): boolean {
  const [upper, lower] = [layers(route), layers(below)];
  const height = lower.findLastIndex((layer) => layer !== undefined) + 1;
  return (
    upper.slice(height).some((layer) => layer !== undefined) &&
    lower.slice(0, height).every((layer, index) => layer === upper[index])
  );
}

function layers({ project, chat, view, dock, settings }: Route): unknown[] {
  return [project, chat, view === "thread" ? undefined : view, dock?.kind, settings];
}
