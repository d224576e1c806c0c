import {
  button,
  chooseAgent,
  dock,
  editor,
  importChat,
  lastRequest,
  send,
  thread,
  turnsEnded,
} from "./support/actions";
import { expect, expectAccessible, test } from "./support/test";

test("a handoff carries the user's words, and its receipt is what reached the model", async ({
  loom,
  page,
  open,
}) => {
  await loom.script("Noted: **tabs**.", "Carrying on.");
  await open();
  await send(page, "Indent with tabs, never spaces.");
  await turnsEnded(page, 1);
  await expect(thread(page).locator("strong")).toHaveText("tabs");

  await chooseAgent(page, "codex");
  await button(page, "Preview the next packet").click();
  await expect(dock(page, "Next packet")).toContainText("What codex would be sent");
  await expect(dock(page, "Next packet").locator("pre")).toContainText("Indent with tabs");
  await send(page, "Go on.");
  await turnsEnded(page, 2);

  await thread(page)
    .getByRole("link", { name: /claude to codex/ })
    .click();
  await page.reload();
  const receipt = dock(page, "Receipt");
  await expect(receipt.getByRole("list", { name: "Where the tokens went" })).toContainText(
    "Your words",
  );
  const shown = await receipt.locator("pre").textContent();
  expect(shown).toContain("Indent with tabs, never spaces.");
  expect(await lastRequest(loom)).toMatchObject({
    agent: "codex",
    text: expect.stringContaining(shown),
  });
  await expectAccessible(page);
});

test("what a packet leaves out links to its message, and one click pins it", async ({
  loom,
  page,
  open,
}) => {
  const reply = (n) => `Finding ${n}: ${"the parser is slow on wide rows. ".repeat(12)}`;
  const turns = Array.from({ length: 120 }, (_, n) => [
    { type: "user", text: `Step ${n}.` },
    { type: "assistant", agent: "claude", text: reply(n) },
  ]);
  await importChat(loom, turns.flat());
  await open();
  await button(page, "Preview the next packet").click();
  const packet = dock(page, "Next packet");
  await expect(packet.locator("pre")).toContainText("Step 0.");
  await packet.getByRole("button", { name: /^Shortened or left out/ }).click();

  const item = packet.getByRole("region", { name: "Left out" }).getByRole("listitem").nth(20);
  const number = /Finding (\d+)/.exec(await item.textContent())[1];
  await item.getByRole("link").click();
  await expect(thread(page).locator("[aria-current]")).toContainText(`Finding ${number}:`);
  await expect(thread(page).locator("[aria-current]")).toBeInViewport();
  await expectAccessible(page);
  await button(item, "Pin").click();
  await button(packet, "Exact text").click();
  await expect(packet.locator("pre")).toContainText("## Pinned by the user");

  await send(page, "Sum up.");
  await expect(thread(page).locator("[data-row=end]")).toBeInViewport();
  // Quoted, so that an agent's words cannot pass for the user's.
  expect((await lastRequest(loom)).text).toContain(`> ${reply(number).trim()}`);
});

test("a request that does not fit is held, and settled in the packet's view", async ({
  loom,
  page,
  open,
}) => {
  const rules = Array.from(
    { length: 150 },
    (_, n) => `Column ${n} must always keep the name it has in the export.`,
  );
  await importChat(loom, rules);
  await loom.run("config", "set", "packet.ceiling", "1000");
  await open();
  await send(page, "Begin.");
  await button(page, "Choose what to send").click();
  await expectAccessible(page);
  expect(await loom.requests()).toEqual([]);

  await button(dock(page, "Next packet"), "Send everything").click();
  await turnsEnded(page, 1);
  const { text } = await lastRequest(loom);
  for (const rule of rules) expect(text).toContain(rule);
});

test("at a limit, one click continues with another agent", async ({ loom, page, open }) => {
  await loom.addScripted("spent", "--limited");
  await open();
  await chooseAgent(page, "spent");
  await send(page, "Rename the importer.");
  await expect(page.getByText(/^spent is limited until/).last()).toBeVisible();
  await button(page, "Continue with claude").click();
  await turnsEnded(page, 2);
  expect(await lastRequest(loom)).toMatchObject({
    agent: "claude",
    text: expect.stringContaining("Rename the importer."),
  });
  await expect(thread(page).getByRole("article", { name: "You" })).toHaveCount(1);
  await expect(editor(page)).toHaveAttribute("placeholder", /claude/);
});
