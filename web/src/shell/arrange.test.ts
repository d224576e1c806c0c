import { expect, test } from "vitest";
import { arrange } from "./arrange";

const wishes = {
  sizes: { sidebar: 264, rail: 304, dock: 560, terminal: 260 },
  open: { sidebar: true, rail: true, terminal: false },
};

test.each([
  [1440, undefined, ["sidebar", "rail"]],
  [1440, "change", ["sidebar"]],
  [1440, "file", ["rail", "sidebar"]],
  [1000, undefined, ["sidebar", "rail"]],
  [1000, "change", []],
  [1000, "file", ["rail"]],
  [390, undefined, []],
])("at %i with the dock on %s, the columns are %j", (width, dock, sides) => {
  expect(arrange(width, wishes, dock).sides).toEqual(sides);
});

test("the dock leaves the view some room, or else takes all of it", () => {
  expect([1000, 800, 390].map((width) => arrange(width, wishes, "change").dock)).toEqual([
    560, 440, 390,
  ]);
});
