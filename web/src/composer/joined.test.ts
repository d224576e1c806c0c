import { expect, test } from "vitest";
import { joined } from "./joined";

const file = (hash, name = hash) => ({ hash, name, bytes: 1 });

test("a message that comes back stands before what was typed meanwhile", () => {
  expect(joined({ text: " first\n" }, { text: "second" }).text).toBe(" first\n\n\nsecond");
  expect(joined({ text: "first" }, { text: "" }).text).toBe("first");
  expect(joined({ text: "" }, { text: "second" }).text).toBe("second");
});

test("a file that both have is kept once, under its later name", () => {
  const first = { text: "", attachments: [file("a"), file("b")] };
  const second = { text: "", attachments: [file("c"), file("a", "renamed")] };
  expect(joined(first, second).attachments).toEqual([file("a", "renamed"), file("b"), file("c")]);
});
