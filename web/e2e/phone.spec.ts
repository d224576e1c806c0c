import {
  button,
  dialog,
  dock,
  editor,
  importChat,
  lastRequest,
  thread,
  turnsEnded,
} from "./support/actions";
import {
  connection,
  expectFitForThumbs,
  goBack,
  group,
  pick,
  resume,
  stored,
  tapSend,
  test,
  title,
} from "./support/phone";
import { expect, expectAccessible } from "./support/test";

async function expectUsable(page) {
  await expectFitForThumbs(page);
  await expectAccessible(page);
}

test("a new chat goes from one agent to another, with its diff, undo and receipt", async ({
  loom,
  page,
  pair,
}) => {
  const path = loom.write("limit.ts", "export const limit = 10;\n");
  const edit = { path, old: "export const limit = 10;", new: "export const limit = 99;" };
  await loom.script("I would raise it.", { act: { edit } }, "Raised.");
  await loom.run("chat", "new", "Old work");
  await pair();
  await expect(group(page, "Resume")).toContainText("Old work");
  await expectUsable(page);
  await group(page, "Projects").getByRole("link").tap();
  await expectUsable(page);
  await button(page, "New chat").tap();

  await editor(page).tap();
  await page.keyboard.type("The limit is low.\nKeep it a constant.");
  await expect(editor(page)).toHaveValue("The limit is low.\nKeep it a constant.");
  await button(page, "Send").tap();
  await expect(editor(page)).toBeFocused();
  await turnsEnded(page, 1);

  await page.getByRole("button", { name: /^Mode: / }).tap();
  await expect(page.getByRole("menuitemradio", { name: "Full access" })).toBeDisabled();
  await expectUsable(page);
  await page.touchscreen.tap(195, 100);
  await pick(page, /^Agent: /, "codex");
  await expect(button(page, "Agent: codex")).toBeEnabled();
  await tapSend(page, "Do that.");
  await turnsEnded(page, 2);
  expect(await lastRequest(loom)).toMatchObject({
    agent: "codex",
    text: expect.stringContaining("Keep it a constant."),
  });
  await expectUsable(page);

  const card = group(page, "Updated 1 file");
  await card.getByRole("link", { name: /limit.ts/ }).tap();
  await expect(dock(page, "Changes").locator("[data-kind=added]")).toContainText(edit.new);
  await expectUsable(page);
  await page.goBack();
  await button(card, "Undo").tap();
  await expect(card).toContainText("undone");
  expect(loom.read(path)).toBe(`${edit.old}\n`);

  await page.getByRole("link", { name: /claude to codex/ }).tap();
  await expect(dock(page, "Receipt")).toContainText("Keep it a constant.");
  await expectUsable(page);
});

test("the home screen leads to a question, whose answer reaches the model", async ({
  loom,
  page,
  pair,
}) => {
  await loom.script({ act: { question: { text: "Which store?", options: ["SQLite", "Redis"] } } });
  await pair();
  await loom.run("send", "--detach", "Add a cache.");
  await expect(page.getByText("1 chat needs you")).toBeVisible();
  await group(page, "Needs you").getByRole("link").tap();
  await button(page, "Redis").tap();
  await expectUsable(page);
  await button(page, "Answer").tap();
  await turnsEnded(page, 1);
  expect((await lastRequest(loom)).text).toContain("Redis");
});

test("after a limit, one tap goes on with another agent", async ({ loom, page, pair }) => {
  await loom.script({ act: "usageLimit" });
  await loom.run("chat", "new");
  await pair();
  await resume(page);
  await tapSend(page, "Keep the names short.");
  const carryOn = page.getByRole("button", { name: /^Continue with/ });
  await expect(carryOn).toBeVisible();
  await expectUsable(page);
  await carryOn.tap();
  await turnsEnded(page, 2);
  const { agent, text } = await lastRequest(loom);
  expect([agent === "claude", text.includes("Keep the names short.")]).toEqual([false, true]);
});

test("a held request is released, and a message pinned, by taps", async ({ loom, page, pair }) => {
  const rules = Array.from({ length: 150 }, (_, n) => `Column ${n} must always keep its name.`);
  await importChat(loom, rules);
  await loom.run("config", "set", "packet.ceiling", "1000");
  await loom.script("Every column stays.");
  await pair();
  await resume(page);
  await tapSend(page, "Begin.");
  await button(page, "Choose what to send").tap();
  await expect(button(page, "Send everything")).toBeVisible();
  await expectUsable(page);
  await button(page, "Send everything").tap();
  await turnsEnded(page, 1);
  const { text } = await lastRequest(loom);
  expect(rules.filter((rule) => !text.includes(rule))).toEqual([]);

  await thread(page).getByText("Every column stays.").tap();
  await button(page.locator("[data-row=text]"), "Pin").tap();
  await expect(page.getByText("Every packet carries it whole")).toBeVisible();
});

test("going back leads up, and never to what was closed", async ({ loom, page, pair }) => {
  await loom.run("chat", "new", "Plans");
  await pair();
  await group(page, "Projects").getByRole("link").tap();
  await page.getByRole("link", { name: "Plans" }).tap();
  const chat = page.url();
  await pick(page, "More for this chat", "Preview the next packet");
  await button(dock(page, "Next packet"), "Close").tap();
  await expect(page).toHaveURL(chat);
  await pick(page, "More for this chat", "Rename…");
  await page.goBack();
  await expect(dialog(page, "Rename")).toHaveCount(0);
  await expect(title(page)).toHaveText("project");
  await goBack(page);
  await expect(title(page)).toHaveText("Welcome back");

  // As from a notification.
  const fresh = await page.context().newPage();
  await fresh.goto(chat);
  await expect(title(fresh)).toHaveText("Plans");
  await fresh.goBack();
  await expect(title(fresh)).toHaveText("Welcome back");
});

test("the composer stays above a keyboard that covers the page, as that of iOS does", async ({
  loom,
  page,
  pair,
}) => {
  await loom.run("chat", "new");
  await pair();
  await resume(page);
  const keyboard = (height, offsetTop) =>
    page.evaluate(
      (left) => {
        for (const [name, value] of Object.entries(left))
          Object.defineProperty(visualViewport, name, { value, configurable: true });
        visualViewport.dispatchEvent(new Event("resize"));
      },
      { height, offsetTop },
    );
  const edges = async () => {
    const { y, height } = await group(page, "Composer").boundingBox();
    return [(await page.getByRole("banner").boundingBox()).y, y + height];
  };
  await keyboard(500, 0);
  expect(await edges()).toEqual([0, 500]);
  await keyboard(500, 344);
  expect(await edges()).toEqual([344, 844]);
  await keyboard(844, 0);
  expect(await edges()).toEqual([0, 844]);
});

test("a window that grows becomes the workspace, on the same chat and draft", async ({
  loom,
  page,
  pair,
}) => {
  await loom.run("chat", "new", "Plans");
  await pair();
  await resume(page);
  await editor(page).fill("Half a thought");
  await page.setViewportSize({ width: 1200, height: 844 });
  await expect(page.getByRole("contentinfo")).toContainText("Connected");
  await expect(editor(page)).toHaveValue("Half a thought");
  await page.setViewportSize({ width: 899, height: 844 });
  await goBack(page);
  await expect(connection(page)).toHaveText("Connected");

  // A workspace that never loaded the phone's code still wipes what that has kept.
  await expect.poll(() => stored(page)).toContain("Plans");
  await page.setViewportSize({ width: 1200, height: 844 });
  await page.reload();
  await loom.revokeDevice();
  await expect(title(page)).toHaveText("Sign in to Loom");
  expect(await stored(page)).not.toContain("Plans");
});

test("a typed code pairs once, and signing out leaves nothing behind", async ({
  loom,
  page,
  faults: _,
}) => {
  await loom.run("send", "The launch is a secret.");
  const [{ url, code }] = await loom.json("pair", "--detach");
  async function enter(code) {
    await page.getByLabel("Pairing code").fill(code);
    await button(page, "Pair this device").tap();
  }
  await page.goto(url);
  await enter("AAAA-AAAA");
  await expect(page.getByRole("alert")).toContainText("loom pair");
  await expectUsable(page);
  await enter(code.toLowerCase().replace("-", " "));
  await resume(page);
  await expect(thread(page)).toContainText("The launch is a secret.");
  expect(await loom.json("device", "list")).toMatchObject([
    { name: "Android phone", terminal: false },
  ]);
  await editor(page).fill("A secret draft");
  await expect.poll(() => stored(page)).toContain("launch is a secret");

  await goBack(page);
  await button(page, "Settings").tap();
  await expect(button(page, "Sign out")).toBeVisible();
  await expectUsable(page);
  await button(page, "Sign out").tap();
  await button(dialog(page, "Sign out?"), "Sign out").tap();
  await expect(title(page)).toHaveText("Sign in to Loom");
  expect(await stored(page)).not.toContain("secret");
  expect(await loom.json("device", "list")).toEqual([]);
  await enter(code);
  await expect(page.getByRole("alert")).toContainText("used");

  await enter((await loom.json("pair", "--detach"))[0].code);
  await expect(button(page, "Sign out")).toBeVisible();
  await expect(dialog(page, "Sign out?")).toHaveCount(0);
});
