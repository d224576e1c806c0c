import { expect, test } from "vitest";
import { commandName, complete, fragmentAt } from "./completion";

const at = (marked) => fragmentAt(marked.replace("|", ""), marked.indexOf("|"));

test.each([
  ["see @sr|", "file"],
  ["/rev|", "command"],
  ["me@host|", undefined],
  ["a /rev|", undefined],
  ["/usr/bin|", undefined],
  ["@done |", undefined],
])("%s completes a %s", (marked, kind) => {
  expect(at(marked)?.kind).toBe(kind);
});

test("a completion replaces the whole word, and quotes a name with spaces", () => {
  expect(complete("see @nox now", at("see @no|x now"), "my notes.md")).toEqual({
    text: 'see @"my notes.md" now',
    caret: 19,
  });
});

test("a folder stays open to complete", () => {
  const { text, caret } = complete("@s now", at("@s| now"), "src/");
  expect([text, fragmentAt(text, caret).typed]).toEqual(["@src/ now", "src/"]);
});

test("a path is no command", () => {
  expect(["/review all", "/etc/hosts is wrong"].map(commandName)).toEqual(["review", undefined]);
});
