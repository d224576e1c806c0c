import type { Route, RouteOffer, RouteState, RouteStep, StepResult } from "../api/schema";
import { PHRASES } from "../lib/phrases";
import type { Tone } from "../ui/Badge";

export interface Verdict {
  tone: Tone;
  text: string;
}

/** Stands in for the agent in a run of a route's check. */
export const CHECKER = "loom:check";

const TONES: Partial<Record<RouteState | StepResult, Tone>> = {
  running: "thread",
  choosing: "thread",
  done: "ok",
  unchanged: "ok",
  accepted: "ok",
  failed: "err",
};

export function stateOf(state: RouteState): Verdict {
  return { tone: TONES[state] ?? "warn", text: PHRASES.routes[state] };
}

export function verdictOf(result: StepResult, isCheck: boolean): Verdict {
  return { tone: TONES[result] ?? "warn", text: PHRASES[isCheck ? "checks" : "steps"][result] };
}

export function describeStep({ role, duty, agent, instruction }: RouteStep): string {
  if (duty === "check") return `$ ${instruction}`;
  return role === agent ? agent : `${role} (${agent})`;
}

export function castOf({ name, steps }: Pick<RouteOffer, "name" | "steps">): string {
  return steps.map(describeStep).join(name === "auto" ? ", " : " → ");
}

/** The steps that a route has taken, and those that are still to come. */
export function progressOf({ hops, plan }: Route): (Verdict & { step: RouteStep })[] {
  const taken = hops.flatMap(({ step: index, agent, result, run }) => {
    const step = plan.steps[index];
    const open: Verdict = { tone: "thread", text: run ? "running" : "queued" };
    const verdict = result ? verdictOf(result, agent === CHECKER) : open;
    return step ? [{ step: { ...step, agent }, ...verdict }] : [];
  });
  const toCome = plan.auto ? [] : plan.steps.slice((hops.at(-1)?.step ?? -1) + 1);
  return [...taken, ...toCome.map((step) => ({ step, tone: "neutral" as const, text: "to come" }))];
}
