import { expect, test } from "vitest";
import { fileOf } from "./links";

test.each([
  ["/my%20tree/src/a.rs:12:3", "src/a.rs"],
  ["b.ts#L4", "web/b.ts"],
  ["../README.md", "README.md"],
  ["../../secret", undefined],
  ["//host/my%20tree/a", undefined],
  ["#section", undefined],
  ["%", undefined],
])("%s names %s", (href, file) => {
  expect(fileOf(href, "/my tree", "web")).toBe(file);
});
