import { expect, test } from "vitest";
import { sections } from "./sections";

const prose = `${"word ".repeat(300)}\n\n`;

test("a reply is cut between blocks, and never inside a list item or short code", () => {
  const blocks = [`- ${prose}  more\n\n`, `\`\`\`\n${prose}code\n\`\`\`\n\n`, "End"];
  expect(sections(blocks.join(""))).toEqual(blocks);
});

test("long code is closed and opened again in its language", () => {
  const parts = sections(`\`\`\`\`rust\n${"let a = 1;\n```\n".repeat(1_000)}\`\`\`\``);
  expect(parts.length).toBe(3);
  for (const part of parts) expect(part).toMatch(/^````rust\n.*\n````$/s);
});

test.each(["x", "日本 ", "😀", "a\r\n", " \n", "- b\n\n"])(
  "nothing of %j is lost, and no part is huge",
  (unit) => {
    const text = unit.repeat(30_000);
    const parts = sections(text);
    expect(parts.join("")).toBe(text);
    expect(parts.every((part) => part.length < 20_000 && part.isWellFormed())).toBe(true);
  },
);
