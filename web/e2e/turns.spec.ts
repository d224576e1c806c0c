import {
  button,
  chooseAgent,
  dialog,
  dock,
  lastRequest,
  modelWasAsked,
  send,
  sendBy,
  thread,
  turnsEnded,
} from "./support/actions";
import { expect, expectAccessible, test } from "./support/test";

test("a command runs only once it is approved, and a refusal gives its reason", async ({
  loom,
  page,
  open,
}) => {
  const write = (file) => ({ act: { shellWithApproval: `python3 -c "open('${file}', 'w')"` } });
  await loom.script(write("approved"), write("denied"), "Understood.");
  await open();
  await send(page, "Make the files.");
  const approval = page.getByRole("region", { name: "Approval" });
  await expect(approval).toContainText("open('approved'");
  await expectAccessible(page);
  expect(loom.read("approved")).toBeUndefined();

  await button(approval, "Approve").press("Enter");
  await expect(approval).toContainText("open('denied'");
  // The second half of a double click.
  await button(approval, "Approve").evaluate((it) =>
    it.dispatchEvent(new MouseEvent("click", { detail: 2, bubbles: true })),
  );
  await approval.getByRole("textbox").fill("one is enough");
  await button(approval, "Deny").click();
  await turnsEnded(page, 1);
  expect([loom.read("approved"), loom.read("denied")]).toEqual(["", undefined]);
  expect((await lastRequest(loom)).text).toContain("one is enough");
  await expect(thread(page).locator("[data-row=tool]")).toContainText(["ok", "denied"]);
});

test("an answer to a question reaches the model", async ({ loom, page, open }) => {
  await loom.script({ act: { question: { text: "Which store?", options: ["SQLite", "Redis"] } } });
  await open();
  await send(page, "Add a cache.");
  const question = page.getByRole("form", { name: "Question" });
  await question.getByRole("textbox").fill("A plain file");
  await expectAccessible(page);
  await button(question, "Answer").click();
  await turnsEnded(page, 1);
  expect((await lastRequest(loom)).text).toContain("A plain file");
});

test("a change opens its diff, and is undone and redone", async ({ loom, page, open }) => {
  const path = loom.write("src/limit.ts", "export const limit = 10;\n");
  const edit = { path, old: "export const limit = 10;", new: "export const limit = 99;" };
  await loom.script({ act: { edit } }, "Raised.");
  await open();
  await chooseAgent(page, "codex");
  await send(page, "Raise the limit.");
  const card = page.getByRole("region", { name: "Updated 1 file" });
  await card.getByRole("link", { name: /limit.ts/ }).click();
  await page.reload();
  await expect(dock(page, "Changes").locator("[data-kind=removed]")).toContainText(edit.old);
  await expect(dock(page, "Changes").locator("[data-kind=added]")).toContainText(edit.new);
  await expectAccessible(page);

  await button(card, "Undo").click();
  await expect(card).toContainText("undone");
  expect(loom.read(path)).toBe(`${edit.old}\n`);
  await button(page, "Redo").click();
  await expect(button(card, "Undo")).toBeVisible();
  expect(loom.read(path)).toBe(`${edit.new}\n`);
});

test("undo asks about a change that may be the user's own, and keeps it", async ({
  loom,
  page,
  open,
}) => {
  await loom.script(
    { act: { write: { path: `${loom.project}/theirs.txt`, content: "a\n" } } },
    { text: "Half done", pausedBy: "go" },
  );
  await open();
  await send(page, "Write it.");
  await expect(thread(page)).toContainText("Half");
  loom.write("mine.txt", "typed meanwhile\n");
  await loom.release("go");

  await button(thread(page), "Undo").click();
  await expect(dialog(page, "may be yours")).toContainText("mine.txt");
  await button(dialog(page, "may be yours"), "Undo").click();
  await expect(thread(page)).toContainText("undone");
  expect([loom.read("theirs.txt"), loom.read("mine.txt")]).toEqual([
    undefined,
    "typed meanwhile\n",
  ]);
});

test("queued messages are edited and withdrawn, and a turn is stopped", async ({
  loom,
  page,
  open,
}) => {
  await loom.script({ text: "Thinking forever", pausedBy: "never" }, "Second.");
  await open();
  await send(page, "First.");
  await expect(thread(page)).toContainText("Thinking");
  await send(page, "A typo.");
  await send(page, "A mistake.");
  const message = (text) => thread(page).getByRole("article").filter({ hasText: text });
  await button(message("A mistake."), "Withdraw").click();
  await expect(message("A mistake.")).toContainText("No agent saw it");
  await button(message("A typo."), "Edit").click();
  await dialog(page, "Edit").getByRole("textbox").fill("Mended.");
  await button(page, "Save").click();
  await expect(message("Mended.")).toContainText("Waits for claude");

  await button(page, "Stop").click();
  await turnsEnded(page, 2);
  const { text } = await lastRequest(loom);
  expect(text).toContain("Mended.");
  expect(text).not.toMatch(/A typo|A mistake/);
});

test("a message steers the running turn, or stops it and takes its place", async ({
  loom,
  page,
  open,
}) => {
  await loom.script(
    { act: { shell: "ls" }, heldBy: "steered" },
    { text: "Thinking forever", pausedBy: "never" },
    "Stopped.",
  );
  await open();
  await send(page, "Begin.");
  await modelWasAsked(loom, 1);

  await sendBy(page, "Steer", "Mind the tests.");
  await expect.poll(() => loom.run("log", "--json")).toContain('"steered"');
  await loom.release("steered");
  await expect(thread(page)).toContainText(
    /Mind the tests.*took the message in mid-turn.*Thinking/,
  );
  expect((await lastRequest(loom)).text).toContain("Mind the tests.");
  await turnsEnded(page, 0);

  await sendBy(page, "Stop the turn", "Start over.");
  await expect(page.locator("[data-row=end]")).toContainText(["interrupted", "Done"]);
  expect((await lastRequest(loom)).text).toContain("Start over.");
});
