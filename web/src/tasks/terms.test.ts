import { expect, test } from "vitest";
import { hasTerm, toggleTerm } from "./terms";

test("a chip changes its own term, and leaves quoted text alone", () => {
  const search = 'label:"a  is:open b" is:closed';
  expect(hasTerm(search, "is:open")).toBe(false);
  expect(toggleTerm(search, "is:open")).toBe('label:"a  is:open b" is:open');
  expect(toggleTerm("is:open crash", "is:open")).toBe("crash");
});
