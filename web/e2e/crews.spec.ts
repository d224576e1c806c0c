import {
  button,
  dialog,
  dock,
  editor,
  modelWasAsked,
  send,
  sendBy,
  thread,
} from "./support/actions";
import { expect, expectAccessible, test } from "./support/test";

test("a new task goes through several agents in the order picked", async ({ loom, page, open }) => {
  await loom.script("The plan is to split the parser.", { text: "Split it.", heldBy: "second" });
  await open();
  await editor(page).blur();
  await page.keyboard.press("n");
  const form = dialog(page, "New task");
  await form.getByRole("textbox", { name: "Task" }).fill("Speed up the parser.");
  await button(form, "codex").click();
  await button(form, "claude").click();
  await expectAccessible(page);
  await page.keyboard.press("ControlOrMeta+Enter");

  const progress = page.getByRole("region", { name: "Route" }).getByRole("listitem");
  await expect(progress).toContainText([/done.*codex/, /running.*claude/]);
  await expectAccessible(page);
  await loom.release("second");
  await expect(thread(page)).toContainText("Route done");
  await expect(progress).toHaveCount(0);
  const requests = await loom.requests();
  expect(requests.map((it) => it.agent)).toEqual(["codex", "claude"]);
  expect(requests[1].text).toContain("The plan is to split the parser.");
});

test("a suggested handoff is taken with one click", async ({ loom, page, open }) => {
  await loom.run("config", "set", "agents.codex.role", "reviewer");
  await loom.script(
    { act: { write: { path: `${loom.project}/a.txt`, content: "a\n" } } },
    "Written.",
  );
  await open();
  await send(page, "Write it.");
  await button(page, "Hand off to codex").click();
  await expect(button(page, "Agent: codex")).toBeVisible();
});

test("two agents are compared side by side, and one's work is picked", async ({
  loom,
  page,
  open,
}) => {
  // Which of them asks first is a race, so each gets the same replies.
  const write = { act: { shell: "touch proposal.txt" }, heldBy: "both" };
  await loom.script(write, write, "Proposed.", "Proposed.");
  await open();
  await sendBy(page, "Compare agents", "Propose something.");
  await button(dialog(page, "several agents"), "claude").click();
  await button(dialog(page, "several agents"), "codex").click();
  await button(page, "Compare").click();
  await modelWasAsked(loom, 2);
  await loom.release("both");

  const proposals = page.getByRole("region", { name: "Comparison" }).getByRole("article");
  await expect(proposals).toContainText([
    /claude.*completed.*Proposed/,
    /codex.*completed.*Proposed/,
  ]);
  await proposals
    .last()
    .getByRole("link", { name: /proposal.txt/ })
    .click();
  await expect(dock(page, "Changes")).toContainText("New file");
  await expectAccessible(page);
  expect(loom.read("proposal.txt")).toBeUndefined();
  const ownChat = proposals.last().getByRole("link", { name: "Its chat" });
  await expect(ownChat).toBeVisible();
  await button(proposals.last(), "Pick").click();
  await button(dialog(page, "Take the work of codex"), "Pick").click();
  await expect(page.getByRole("region", { name: "Picked 1 file" })).toBeVisible();
  expect(loom.read("proposal.txt")).toBe("");
  await expect(ownChat).toBeHidden();
});

test("a route takes the composer's mode, starts once, and is resumed and aborted", async ({
  loom,
  page,
  open,
}) => {
  await loom.script(
    { text: "First go", pausedBy: "never" },
    { text: "Second go", pausedBy: "never" },
  );
  await open();
  await button(page, "Mode: Edit").click();
  await page.getByRole("menuitemradio", { name: "Read only" }).click();
  await sendBy(page, "Run as a route", "Look for races.");
  const form = dialog(page, "several agents");
  await button(form, "claude").click();
  await button(form, "codex").click();
  await page.route("**/route", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button(form, "Start the route").click();
  await expect(form.getByRole("alert")).toContainText("does not answer");
  await button(form, "Start the route").click();
  await expect(editor(page)).toHaveValue("");
  await expect(thread(page)).toContainText(/Read only.*First/);

  const progress = page.getByRole("region", { name: "Route" });
  await button(page, "Stop").click();
  await button(progress, "Resume").press("Enter");
  await expect(thread(page)).toContainText("Second");
  await button(progress, "Abort").press("Enter");
  await expect(thread(page)).toContainText("Route aborted");
  await expect(progress).toBeHidden();
  expect((await loom.requests()).map((it) => it.agent)).toEqual(["claude", "claude"]);
});
