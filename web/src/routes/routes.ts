import type { Route, RouteOffer, RouteState, RouteStep, StepResult } from "../api/schema";
import type { Tone } from "../ui/Badge";

export interface Verdict {
  tone: Tone;
  text: string;
}

export const ROUTE_STATES: Record<RouteState, Verdict> = {
  running: { tone: "thread", text: "running" },
  choosing: { tone: "thread", text: "asks the helper who is next" },
  asking: { tone: "warn", text: "waits for your answer" },
  paused: { tone: "warn", text: "paused" },
  done: { tone: "ok", text: "done" },
  failed: { tone: "err", text: "failed" },
  aborted: { tone: "warn", text: "aborted" },
};

export const STEP_RESULTS: Record<StepResult, Verdict> = {
  done: { tone: "ok", text: "done" },
  unchanged: { tone: "ok", text: "done, with no file changed" },
  accepted: { tone: "ok", text: "passed" },
  rejected: { tone: "warn", text: "sent back" },
  undecided: { tone: "warn", text: "gave no verdict" },
  asked: { tone: "warn", text: "asked you" },
  cut: { tone: "warn", text: "cut off" },
  stopped: { tone: "warn", text: "stopped" },
  failed: { tone: "err", text: "failed" },
};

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
    return step ? [{ step: { ...step, agent }, ...(result ? STEP_RESULTS[result] : open) }] : [];
  });
  const toCome = plan.auto ? [] : plan.steps.slice((hops.at(-1)?.step ?? -1) + 1);
  return [...taken, ...toCome.map((step) => ({ step, tone: "neutral" as const, text: "to come" }))];
}
