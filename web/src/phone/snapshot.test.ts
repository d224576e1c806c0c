import { expect, test } from "vitest";
import { ROOM, trimmed } from "./snapshot";

const projects = [{ project: { id: "p" } }];
const range = (length) => Array.from({ length }, (_, index) => index + 1);
const tail = (chat, sizes, project = "p") => ({
  project,
  chat,
  events: sizes.map((size, index) => ({ id: index + 1, text: "x".repeat(size) })),
});
const query = (queryKey, state = {}) => ({ queryKey, state: { data: [], ...state } });
const trim = (content, chats = range(100)) =>
  trimmed({ owner: "", projects, queries: [], tails: [], ...content }, () => chats);

test("nothing of a deleted chat or project is kept", () => {
  const tails = [tail(1, [5]), tail(2, [5]), tail(1, [5], "gone")];
  const queries = [query(["live", "gone", "cards"]), query(["live", "p", "cards"])];
  const kept = trim({ tails, queries }, [2]);
  expect(kept.tails).toEqual([tails[1]]);
  expect(kept.queries.map((it) => it.queryKey)).toEqual([["live", "p", "cards"]]);
});

test("a chat keeps its newest events, and never skips one that is too large", () => {
  const ids = (sizes) => trim({ tails: [tail(1, sizes)] }).tails[0]?.events.map((it) => it.id);
  expect(ids([1, ROOM.tail, 1, 1])).toEqual([3, 4]);
  expect(ids(Array(400).fill(1))).toEqual(range(400).slice(-150));
  expect(ids([1, ROOM.tail])).toBeUndefined();
});

test("however much was read, the most recent of it is kept within the room", () => {
  const tails = range(100).map((chat) => tail(chat, Array(200).fill(chat * 37)));
  const data = "x".repeat(9_000);
  const queries = range(100).map((at) => query(["live", "p", at], { data, dataUpdatedAt: at }));
  const kept = trim({ tails, queries });
  expect(JSON.stringify(kept).length).toBeLessThan(ROOM.queries + ROOM.tails + 100);
  expect(kept.tails.map((it) => it.chat)).toEqual(range(kept.tails.length));
  expect(kept.tails.length).toBeGreaterThan(3);
  expect(kept.queries[0].queryKey).toEqual(["live", "p", 100]);
});

test("a query that failed offline is kept as its last answer", () => {
  const failed = query(["config", "agents"], { status: "error", error: new Error("offline") });
  expect(trim({ queries: [failed] }).queries[0].state).toMatchObject({
    data: [],
    status: "success",
    error: null,
  });
});
