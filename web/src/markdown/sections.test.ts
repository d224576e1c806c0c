import { expect, test } from "vitest";
import { sections } from "./sections";

const prose = `${"word ".repeat(300)}\n\n`;

test("a reply is cut between blocks, and never inside a list item or short code", () => {
  const blocks = [`- ${prose}  more\n\n`, `\`\`\`\n${prose}code\n\`\`\`\n\n`, "End"];
  expect(sections(blocks.join(""))).toEqual(blocks);
});

test("long code is closed and opened again in its language", () => {
  const parts = sections(`\`\`\`\`rust\n${"let a = 1;\n```\n".repeat(1_000)}\`\`\`\``);
  expect(parts.length).toBe(5);
  for (const part of parts) expect(part).toMatch(/^````rust\n.*\n````$/s);
});

test("each part of a long table is a table, wherever the cut falls", () => {
  const header = "| a | b |\n|:--|--:|\n";
  const rows = Array.from({ length: 900 }, (_, n) => `| ${n} | cell |\n`).join("");
  for (let before = 2_980; before < 3_010; before++) {
    const parts = sections(`${"x".repeat(before)}\n${header}${rows}\nAfter`);
    const tables = parts.filter((part) => part.includes("|"));
    expect(tables.length).toBeGreaterThan(3);
    expect(tables.map((part) => part.split(header)[1].split(/^$/m)[0]).join("")).toBe(rows);
    expect(parts.at(-1)).toMatch(/(^|\n\n)After$/);
  }
});

test("a reference link takes its definition along from another part", () => {
  const [first, second] = sections(`See [the Docs]. ${prose}${prose}[the docs]: https://a.test`);
  expect(first).toBe(`[the docs]: https://a.test\n\nSee [the Docs]. ${prose}`);
  expect(second).toBe(prose);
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
