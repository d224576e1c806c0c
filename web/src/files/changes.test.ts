import { expect, test } from "vitest";
import type { GitFile } from "../api/schema";
import { inGroups, splitPath, statesByPath } from "./changes";

const files: GitFile[] = [
  { path: "a/b/new.ts", state: "untracked", staged: false },
  { path: "inner/", state: "untracked", staged: false },
  { path: "both", state: "conflicted", staged: false },
];

test("a change marks the folders around it, and a nested repository keeps its own state", () => {
  expect(Object.fromEntries(statesByPath(files))).toEqual({
    a: "modified",
    "a/b": "modified",
    "a/b/new.ts": "untracked",
    inner: "untracked",
    both: "conflicted",
  });
});

test("conflicts come first, and an empty group is left out", () => {
  expect(inGroups(files).map(([title, files]) => [title, files.length])).toEqual([
    ["Conflicts", 1],
    ["Changes", 2],
  ]);
});

test("a folder's name keeps its slash", () => {
  expect(["a/b/c", "a/b/", "a"].map(splitPath)).toEqual([
    { folder: "a/b", name: "c" },
    { folder: "a", name: "b/" },
    { folder: "", name: "a" },
  ]);
});
