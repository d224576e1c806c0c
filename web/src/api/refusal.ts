import type { Problem } from "./schema";

export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message);
  }
}

export const UNREACHABLE: Problem = {
  code: "unavailable",
  message: "the daemon does not answer",
  hint: "Check the connection, or start it with `loom up`.",
};

export function problemOf(error: unknown): Problem {
  if (error instanceof Refusal) return error.problem;
  return { code: "internal", message: error instanceof Error ? error.message : String(error) };
}
