import { expect, test } from "vitest";
import { rowsOf } from "./rows";

const user = (text) => ({ kind: "message", role: "user", text });
const said = (text) => ({ kind: "message", role: "assistant", text, run: 3 });
const queued = (request, message) => ({ kind: "request_queued", request, message });
const started = (request, agent = "a") => ({ kind: "run_started", request, agent });
const rows = (...bodies) => rowsOf(bodies.map((body, index) => ({ id: index + 1, ...body })));
const names = (list) => list.map((row) => row.text ?? row.event.text ?? row.type);

test("a queued message waits at the end, and enters where its run begins", () => {
  const events = [
    user("one"),
    queued("r1", 1),
    started("r1"),
    user("two"),
    queued("r2", 4),
    said("hi"),
  ];
  expect(names(rows(...events).settled)).toEqual(["one", "run", "hi"]);
  expect(names(rows(...events).waiting)).toEqual(["two"]);
  expect(names(rows(...events, started("r2")).settled)).toEqual(["one", "run", "hi", "two", "run"]);
});

test("a retry does not repeat its message, and an edit replaces it", () => {
  const retried = rows(user("one"), queued("r1", 1), started("r1"), queued("r2", 1), started("r2"));
  expect(names(retried.settled)).toEqual(["one", "run", "run"]);
  const edited = rows(user("old"), queued("r", 1), user("new"), queued("r", 3));
  expect([edited.settled, names(edited.waiting)]).toEqual([[], ["new"]]);
});

test("a cancelled message is withdrawn, unless it is queued again", () => {
  const events = [user("one"), queued("r1", 1), { kind: "request_cancelled", request: "r1" }];
  expect(rows(...events).settled).toMatchObject([{ withdrawn: true }]);
  expect(rows(...events, queued("r2", 1)).waiting).toMatchObject([
    { withdrawn: false, request: "r2" },
  ]);
});

test("a packet stands before its run, and names who had the chat", () => {
  const packet = (run, estimated_tokens) => ({
    kind: "packet_prepared",
    run,
    receipt: { estimated_tokens },
  });
  const { settled } = rows(started("r1"), packet(1, 0), started("r2", "b"), packet(3, 40));
  expect(settled).toMatchObject([{ type: "run" }, { type: "handoff", from: "a" }, { type: "run" }]);
});

test("undoing an undo restores the change", () => {
  const change = (cause, of) => ({ kind: "tree_changed", cause, of, files: [{}], untracked: [] });
  const { settled } = rows(change("run"), change("undo", 1), change("undo", 2));
  expect(settled.map((row) => !!row.isUndone)).toEqual([false, true, false]);
});

test("a route's task stands before the route", () => {
  const route = { kind: "route_started", task: 1, plan: { steps: [] } };
  const { settled } = rows(user("task"), route, queued("r", 1), started("r"));
  expect(settled.map((row) => row.type)).toEqual(["user", "note", "run"]);
});

test("an unknown kind of event is passed over", () => {
  expect(rows({ kind: "from_a_newer_loom", text: "?" })).toEqual({ settled: [], waiting: [] });
});
