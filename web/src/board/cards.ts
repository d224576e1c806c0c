// What a card says, and where the user has put it.

import type { BoardCard, Column, Readiness, Standing } from "../api/schema";
import { count } from "../lib/format";
import { PHRASES } from "../lib/phrases";
import type { Tone } from "../ui/Badge";

export interface Wording {
  tone: Tone;
  text: string;
}

/** By `keyOf` each card. */
export type Pins = Record<string, Column>;

export const COLUMNS: Record<Column, { title: string; tone: Tone; empty: string }> = {
  working: { title: PHRASES.columns.working, tone: "warn", empty: "No agent is at work." },
  needs_you: { title: PHRASES.columns.needs_you, tone: "err", empty: "Nothing waits for you." },
  in_review: { title: PHRASES.columns.in_review, tone: "neutral", empty: "Nothing to review." },
  ready_to_merge: {
    title: PHRASES.columns.ready_to_merge,
    tone: "ok",
    empty: "Nothing is ready yet.",
  },
};

export const ALL_COLUMNS = Object.keys(COLUMNS) as Column[];

export const READINESS: Record<Readiness, Wording> = {
  draft: { tone: "neutral", text: "Draft" },
  conflicts: { tone: "err", text: "Has conflicts" },
  checks_failed: { tone: "err", text: "Checks failed" },
  changes_requested: { tone: "warn", text: "Changes requested" },
  checks_running: { tone: "neutral", text: "Checks running" },
  awaiting_review: { tone: "neutral", text: "Awaits review" },
  ready: { tone: "ok", text: "Ready" },
};

export function describeStanding(standing: Standing): Wording {
  switch (standing.state) {
    case "running":
      return { tone: "warn", text: "Working" };
    case "queued":
      return { tone: "neutral", text: "Queued" };
    case "asking":
      return { tone: "warn", text: "Asks you" };
    case "held":
      return { tone: "warn", text: "Held for you" };
    case "paused":
      return { tone: "warn", text: "Route paused" };
    case "stalled":
      return { tone: "warn", text: "Stalled" };
    case "failed":
      return { tone: "err", text: "Failed" };
    case "changed":
      return { tone: "neutral", text: `${count(standing.files, "file")} changed` };
    case "approved":
      return { tone: "ok", text: "Approved" };
    case "idle":
      return { tone: "neutral", text: "Idle" };
  }
}

/** What put the card in its own column, wherever it is pinned. */
export function describeCard({ work, ticket, column }: BoardCard): Wording {
  if (ticket?.pull && work?.column !== column) return READINESS[ticket.pull.readiness];
  return describeStanding(work?.standing ?? { state: "idle" });
}

export function keyOf({ work, ticket }: BoardCard): string {
  return work ? `chat ${work.chat.id}` : `pull ${ticket?.number}`;
}

export function titleOf({ work, ticket }: BoardCard): string {
  return work?.chat.title || ticket?.title || "Untitled";
}

export function columnOf(card: BoardCard, pins: Pins): Column {
  return pins[keyOf(card)] ?? card.column;
}

/** Moving a card to its own column takes its pin out. Pins of cards that are gone go too. */
export function moved(pins: Pins, cards: BoardCard[], key: string, to: Column): Pins {
  const all = { ...pins, [key]: to };
  const pinned = cards.filter((card) => columnOf(card, all) !== card.column);
  return Object.fromEntries(pinned.map((card) => [keyOf(card), columnOf(card, all)]));
}
