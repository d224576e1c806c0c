import type { Route } from "@playwright/test";
import {
  button,
  editor,
  lastRequest,
  outbox,
  said,
  sendBy,
  thread,
  turnsEnded,
} from "./support/actions";
import { expect, expectAccessible, test } from "./support/test";

async function type(page, text) {
  await editor(page).fill(text);
  await button(page, "Send").click();
  await expect(editor(page)).toHaveValue("");
}

test("a 502 from a proxy, which has no body, is not taken for an answer", async ({
  loom,
  page,
  open,
}) => {
  await open();
  const gateway = { status: 502, headers: { "Content-Length": "0" } };
  await page.route("**/messages", (route) => route.fulfill(gateway), { times: 2 });
  await type(page, "Through the proxy.");
  await turnsEnded(page, 1);
  expect(await said(loom)).toEqual(["Through the proxy."]);
});

test("what is sent while the daemon is down can be edited or cancelled, and goes in order", async ({
  loom,
  page,
  open,
}) => {
  await open();
  await expect(button(page, "Agent: claude")).toBeVisible();
  await loom.run("down");
  await expect(page.getByText("What you send waits here")).toBeVisible();
  for (const text of ["First.", "A mistake.", "A typo."]) await type(page, text);
  await expect(outbox(page).first()).toContainText("Goes out when Loom is back");
  await expectAccessible(page);

  await button(outbox(page).nth(1), "Cancel").click();
  await editor(page).fill("And more.");
  await button(outbox(page).nth(1), "Edit").click();
  await expect(editor(page)).toHaveValue("A typo.\n\nAnd more.");
  await type(page, "Second.");
  await loom.run("up");
  await turnsEnded(page, 2);
  expect(await said(loom)).toEqual(["First.", "Second."]);
  expect((await lastRequest(loom)).text).not.toMatch(/mistake|typo/);
});

test("a message that is cancelled after its answer was lost is withdrawn", async ({
  loom,
  page,
  open,
}) => {
  await loom.script({ text: "Thinking forever", pausedBy: "never" });
  await open();
  await type(page, "First.");
  await expect(thread(page)).toContainText("Thinking");
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()));
  await editor(page).fill("On second thoughts.");
  await editor(page).press("Enter");
  await expect(thread(page)).toContainText("On second thoughts.");
  await expect(button(outbox(page), "Edit")).toHaveCount(0);

  await button(outbox(page), "Cancel").click();
  await expect(thread(page)).toContainText("No agent saw it");
  await expect(outbox(page)).toHaveCount(0);
});

test("a message that was to stop a turn stops none if it arrives much later", async ({
  loom,
  page,
  open,
}) => {
  await loom.script({ text: "Thinking forever", pausedBy: "never" });
  await open();
  await type(page, "First.");
  await expect(thread(page)).toContainText("Thinking");
  await page.route("**/messages", (route) => route.abort());
  await sendBy(page, "Stop the turn, and send", "Stop that.");
  await expect(outbox(page)).toContainText("Stop that.");

  await page.clock.setSystemTime(Date.now() + 600_000);
  await page.unroute("**/messages");
  await expect(outbox(page)).toHaveCount(0);
  const [{ running, queued }] = await loom.json("status");
  expect([running.length, queued.map((it) => it.excerpt)]).toEqual([1, ["Stop that."]]);
});

test("a message that the daemon refuses comes back to the composer", async ({
  loom,
  page,
  open,
}) => {
  await open();
  const text = "x ".repeat(600_000);
  await editor(page).fill(text);
  await button(page, "Send").click();
  await expect(page.getByRole("alert")).toContainText("the limit is 1000000");
  expect(await editor(page).evaluate((box) => box.value.length)).toBe(text.length);
  await expect(outbox(page)).toHaveCount(0);
  expect(await said(loom)).toEqual([]);
});

test("a refused message stays ahead of the one behind it, and Edit takes both back", async ({
  loom,
  page,
  open,
}) => {
  await open();
  const posted = new Promise<Route>(
    (resolve) => void page.route("**/messages", resolve, { times: 1 }),
  );
  for (const text of ["First.", "Second."]) await type(page, text);
  await (await posted).fulfill({
    status: 400,
    json: { code: "invalid", message: "not like that" },
  });
  await expect(outbox(page)).toContainText([/not like that/i, "Waits for the one before it"]);
  await button(outbox(page).first(), "Edit").click();
  await expect(editor(page)).toHaveValue("First.\n\nSecond.");
  await expect(outbox(page)).toHaveCount(0);
  expect(await said(loom)).toEqual([]);
});
