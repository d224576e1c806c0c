import { expect, test } from "vitest";
import { byLine, inBlocks } from "./blocks";

test("the blocks hold each line once, under its own number", () => {
  const lines = Array.from({ length: 300 }, (_, n) => (n % 50 === 49 && n < 100 ? "" : `${n + 1}`));
  const blocks = inBlocks(`${lines.join("\r\n")}\r\n`, 200);
  expect(blocks.map((block) => block.first)).toEqual([1, 51, 101, 181, 200, 280]);
  expect(blocks.map((block) => block.text).join("\n")).toBe(lines.join("\n"));
});

test("a huge line is shortened, and stays one line", () => {
  const [block] = inBlocks(`${"x".repeat(1e6)}\nnext`);
  expect(block?.text).toMatch(/^x{2500} … 995,000 more characters … x{2500}\nnext$/);
});

test("a comment keeps its colour on each of its lines", () => {
  expect(byLine([{ text: "/*\n\n*/", className: "comment" }, { text: " a" }])).toEqual([
    [{ text: "/*", className: "comment" }],
    [],
    [{ text: "*/", className: "comment" }, { text: " a" }],
  ]);
});
