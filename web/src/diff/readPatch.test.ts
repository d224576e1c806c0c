import { expect, test } from "vitest";
import { readPatch } from "./readPatch";

const file = (name, body) =>
  `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n${body}`;

test("lines are numbered on each side, even those that look like headers", () => {
  const [{ path, lines, added, removed }] = readPatch(
    file("a/b.sql", "@@ -3,2 +3,2 @@\n keep\r\n--- old\n+++ new\n\\ No newline at end of file\n"),
  );
  expect([path, added, removed]).toEqual(["a/b.sql", 1, 1]);
  expect(lines.slice(1)).toEqual([
    { kind: "same", text: "keep", before: 3, after: 3 },
    { kind: "removed", text: "-- old", before: 4 },
    { kind: "added", text: "++ new", after: 4 },
    { kind: "note", text: "No newline at end of file" },
  ]);
});

test("binary, quoted and cut files are all named", () => {
  const patch = [
    "diff --git a/x.png b/x.png\nindex 1..2 100644\nBinary files a/x.png and b/x.png differ\n",
    'diff --git "a/\\303\\274.txt" "b/\\303\\274.txt"\nnew file mode 100644\n',
    file("cut.txt", "@@ -1,3 +1,3 @@\n one\n"),
  ].join("");
  expect(readPatch(patch).map(({ path, remark }) => [path, remark])).toEqual([
    ["x.png", "Binary file"],
    ["ü.txt", "New file"],
    ["cut.txt", "Its diff is incomplete"],
  ]);
});
