import { expect, test } from "vitest";
import { formatRoute, parseRoute } from "./route";

const parse = (link) => parseRoute(new URL(link, "http://localhost"));

test.each([
  { view: "thread" },
  { view: "thread", settings: "agents" },
  { view: "thread", project: "p", chat: 2, at: 7, dock: { kind: "receipt", run: 5 } },
  { view: "thread", project: "p", chat: 2, dock: { kind: "next" } },
  { view: "thread", project: "p", chat: 2, dock: { kind: "candidate", comparison: 4, chat: 3 } },
  { view: "brain", project: "p", chat: 2, section: "usage" },
  { view: "board", project: "p", chat: 2, dock: { kind: "file", path: "a b/#ü&?.ts" } },
  { view: "thread", project: "p", chat: 2, dock: { kind: "change", of: 9, path: "x" } },
])("a link holds the whole route: %j", (route) => {
  expect(parse(formatRoute(route))).toEqual(route);
});

test("a mangled link leads to the thread", () => {
  expect(parse("/app/p/x/nowhere?at=-1&receipt=z")).toEqual({ project: "p", view: "thread" });
});
