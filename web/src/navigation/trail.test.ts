import { expect, test } from "vitest";
import { HOME, nextMove, trailTo } from "./trail";

const walk = (...links) => links.reduce((trail, link) => trailTo(link, trail), [HOME]);

test.each([
  ["going deeper stacks", ["/app/p", "/app/p/1", "/app/p/1?change=4"], 3],
  ["a level may be skipped", ["/app/p/1", "/app/p/1?settings=device"], 2],
])("%s", (_, links, depth) => {
  expect(walk(...links)).toEqual([HOME, ...links.slice(0, depth)]);
});

test.each([
  ["closing a dock", ["/app/p/1", "/app/p/1?change=4", "/app/p/1"], ["/app/p/1"]],
  ["another chat", ["/app/p", "/app/p/1", "/app/p/2"], ["/app/p", "/app/p/2"]],
  ["another project", ["/app/p", "/app/p/1", "/app/q/1"], ["/app/q/1"]],
  ["another page", ["/app/?settings=device", "/app/?settings=agents"], ["/app/?settings=agents"]],
  ["a place in the thread", ["/app/p/1", "/app/p/1?receipt=2", "/app/p/1?at=3"], ["/app/p/1?at=3"]],
  ["going home", ["/app/p", "/app/p/1", HOME], []],
])("%s leaves nothing behind to go back to", (_, links, left) => {
  expect(walk(...links)).toEqual([HOME, ...left]);
});

test("the history reaches any trail from any other, and never leaves the app", () => {
  const links = [HOME, "/app/p", "/app/q", "/app/p/1", "/app/p/2", "/app/p/1?change=4"];
  const trails = links.flatMap((a) => links.flatMap((b) => links.map((c) => walk(a, b, c))));
  // A link that is opened afresh has no home screen below it yet.
  for (const start of [...trails, ["/app/p/1"]]) {
    for (const wanted of new Map(trails.map((trail) => [trail.join(), trail])).values()) {
      let entries = start;
      for (let move = nextMove(entries, wanted); move; move = nextMove(entries, wanted)) {
        const kept = "back" in move ? -move.back : move.write === "pushState" ? undefined : -1;
        entries = entries.slice(0, kept).concat("back" in move ? [] : move.trail.at(-1));
        expect(entries).not.toEqual([]);
      }
      expect(entries).toEqual(wanted);
    }
  }
});
