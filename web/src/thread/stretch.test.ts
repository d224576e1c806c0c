import { expect, test } from "vitest";
import { withFrames } from "./stretch";

const empty = { events: [], drafts: [], hasOlder: false, hasNewer: false, movedAtStart: false };
const delta = (offset, text, channel = "message") => ({
  type: "delta",
  run: 1,
  channel,
  offset,
  text,
});
const event = (id, body) => ({ type: "event", event: { id, run: 1, ...body } });
const texts = (stretch) => stretch.drafts.map((draft) => draft.text);

test("a draft grows, and starts over when it comes again from offset 0", () => {
  const begun = withFrames(empty, [delta(0, "日本"), delta(6, "語")]);
  expect(texts(begun)).toEqual(["日本語"]);
  expect(texts(withFrames(begun, [delta(0, "日本語 ok")]))).toEqual(["日本語 ok"]);
});

test("an event replaces its own channel's draft, and a run's end all of them", () => {
  const both = withFrames(empty, [delta(0, "hm", "reasoning"), delta(0, "Hi")]);
  expect(texts(withFrames(both, [event(2, { kind: "reasoning" })]))).toEqual(["Hi"]);
  expect(texts(withFrames(both, [event(2, { kind: "message", role: "user" })]))).toEqual([
    "hm",
    "Hi",
  ]);
  expect(texts(withFrames(both, [event(2, { kind: "run_ended" })]))).toEqual([]);
});

test("events that come twice, and frames of unknown types, change nothing", () => {
  const frames = [1, 2, 2, 1, 3].map((id) => event(id, { kind: "notice" }));
  const { events } = withFrames(empty, [...frames, { type: "new" }]);
  expect(events.map(({ id }) => id)).toEqual([1, 2, 3]);
});
