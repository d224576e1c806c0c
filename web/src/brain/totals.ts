// Sums of what the agents reported.

import type { Spending } from "../api/schema";
import { compact, dollars } from "../lib/format";

export type Unit = "tokens" | "cost";

export interface Total extends Record<Unit, number> {
  runs: number;
  /** How many of the runs reported no cost, which the sum therefore lacks. */
  unpriced: number;
  millis: number;
}

export function total(rows: Spending[]): Total {
  const sum = (part: (row: Spending) => number): number =>
    rows.reduce((all, row) => all + part(row), 0);
  return {
    tokens: sum((row) => (row.input_tokens ?? 0) + (row.output_tokens ?? 0)),
    cost: sum((row) => row.cost_usd ?? 0),
    runs: sum((row) => row.runs),
    unpriced: sum((row) => row.runs_without_cost),
    millis: sum((row) => row.millis),
  };
}

export function spent(amount: number, unit: Unit): string {
  return unit === "cost" ? dollars(amount) : compact(amount);
}

/** The helper's calls are never summed with the user's runs. */
export function bySpender(rows: Spending[]): [string, Total][] {
  const groups = Map.groupBy(rows, (row) => `${row.agent}${row.helper ? " (helper)" : ""}`);
  return [...groups]
    .map(([name, rows]): [string, Total] => [name, total(rows)])
    .sort(([a], [b]) => a.localeCompare(b));
}

/** Each of the last days, oldest first, whether or not anything ran. */
export function byDay(
  rows: Spending[],
  days: number,
  today: string,
): { day: string; spenders: [string, Total][] }[] {
  const groups = Map.groupBy(rows, (row) => row.day);
  // The daemon's date may be ahead of the browser's.
  const last = Date.parse(rows.reduce((last, { day }) => (day && day > last ? day : last), today));
  return Array.from({ length: days }, (_, index) => {
    const day = new Date(last - (days - 1 - index) * 86_400_000).toISOString().slice(0, 10);
    return { day, spenders: bySpender(groups.get(day) ?? []) };
  });
}

/** The next round number, for the top of a chart. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value || 1));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= value) ?? 10);
}
