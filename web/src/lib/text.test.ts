import { expect, test } from "vitest";
import { revealed } from "./text";

test("what would hide part of a command is spelled out", () => {
  expect(revealed("rm\u200b x\r\u202e\u00a0é 日\n\tls")).toBe(
    "rm<U+200B> x<U+000D><U+202E><U+00A0>é 日\n\tls",
  );
});
