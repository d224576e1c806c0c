import { expect, test } from "vitest";
import type { BoardCard } from "../api/schema";
import { columnOf, describeCard, moved } from "./cards";

const card = {
  column: "needs_you",
  work: { chat: { id: 1 }, standing: { state: "changed", files: 2 }, column: "in_review" },
  ticket: { number: 4, pull: { readiness: "checks_failed" } },
} as BoardCard;

test("a pin moves a card until it is put back, and a card that is gone loses its pin", () => {
  const pins = moved({ "pull 9": "working" }, [card], "chat 1", "ready_to_merge");
  expect(pins).toEqual({ "chat 1": "ready_to_merge" });
  expect(columnOf(card, pins)).toBe("ready_to_merge");
  expect(moved(pins, [card], "chat 1", "needs_you")).toEqual({});
});

test("a card says what put it in its column", () => {
  expect(describeCard(card).text).toBe("Checks failed");
  expect(describeCard({ ...card, column: "in_review" }).text).toBe("2 files changed");
});
