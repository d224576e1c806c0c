import {
  button,
  command,
  dialog,
  dock,
  editor,
  importChat,
  lastRequest,
  send,
  tab,
  thread,
  turnsEnded,
} from "./support/actions";
import { expect, expectAccessible, test } from "./support/test";

const title = (page) => page.getByRole("heading", { level: 1 });

test("with no project, the app offers to add one, and says what is wrong with a folder", async ({
  loom,
  page,
}) => {
  await page.goto(JSON.parse(await loom.exec("loom", ["web", "--json"], loom.env.HOME)).url);
  await expect(page.getByText("Welcome to Loom")).toBeVisible();
  await expectAccessible(page);
  await page.keyboard.press("p");
  await page.getByLabel("Folder").fill(`${loom.root}/nowhere`);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("a folder that exists");
  await expectAccessible(page);

  await page.getByLabel("Folder").fill(loom.project);
  await page.getByLabel("Name").fill("Shop");
  await page.keyboard.press("Enter");
  await expect(title(page)).toContainText("Shop");
  expect(await loom.json("project", "list")).toMatchObject([{ name: "Shop" }]);
});

test("chats are made, renamed, found and deleted by keyboard", async ({ loom, page, open }) => {
  await loom.run("chat", "new", "Old work");
  await open();
  await expect(editor(page)).toBeFocused();
  await page.keyboard.type("A draft");
  await command(page, "new chat");
  await expect(title(page)).toContainText("Untitled");
  await command(page, "rename this");
  await dialog(page, "Rename").getByRole("textbox").fill("Fresh work");
  await page.keyboard.press("Enter");
  await expect(title(page)).toContainText("Fresh work");
  await expect(editor(page)).toHaveValue("");

  await command(page, "delete this");
  await button(page, "Delete").press("Enter");
  await expect(title(page)).toContainText("Old work");
  await expect(editor(page)).toHaveValue("A draft");
  await loom.run("chat", "new", "From the terminal");
  await expect(page.getByRole("navigation", { name: "Projects" }).getByRole("link")).toContainText([
    "From the terminal",
    "Old work",
  ]);
  await page.keyboard.press("ControlOrMeta+k");
  await expectAccessible(page);
});

test("a chat is forked at a message, and exported", async ({ loom, page, open }) => {
  await importChat(loom, ["Use tabs.", "Use spaces."]);
  await open();
  const copying = page.getByText("Copying the chat…");
  await page.route("**/fork", (route) => copying.waitFor().then(() => route.continue()));
  await button(page, "Fork from here").first().press("Enter");
  await expect(thread(page)).toContainText("Forked from");
  await expect(copying).toBeHidden();
  await send(page, "Go on.");
  await turnsEnded(page, 1);
  const { text } = await lastRequest(loom);
  expect([text.includes("Use tabs."), text.includes("Use spaces.")]).toEqual([true, false]);

  const download = page.waitForEvent("download");
  await command(page, "export this");
  expect(loom.read(await (await download).path())).toMatch(/Use tabs\..*Go on\./s);
});

test("no timer holds back a view, a search or the first of a stream", async ({
  loom,
  page,
  open,
}) => {
  await loom.run("send", "Mind the zebra.");
  await loom.run("remember", "Zebras are striped.");
  await loom.run("remember", "Releases are cut on Monday.");
  await open();
  await turnsEnded(page, 1);
  await page.evaluate(() => {
    const start = setTimeout;
    window.setTimeout = (act, millis, ...rest) => (millis > 20 ? 0 : start(act, millis, ...rest));
  });
  await loom.run("pin", "Stripes stay.");
  await expect(thread(page)).toContainText("Stripes stay.");

  await tab(page, "Brain").click();
  await expect(page.getByRole("article")).toHaveCount(2);
  await page.getByRole("searchbox").fill("striped");
  await expect(page.getByRole("article")).toHaveCount(1);
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("zebra mind it");
  await expect(page.getByRole("option", { name: /Mind the zebra.*you/ })).toBeVisible();
});

test("a view whose script cannot be fetched says so, and the others go on", async ({
  page,
  open,
}) => {
  await page.route("**/BoardView-*.js", (route) => route.abort());
  await open();
  await tab(page, "Board").click();
  await expect(button(page.getByRole("main"), "Try again")).toBeVisible();
  await tab(page, "Brain").click();
  await expect(page.getByText("Nothing is remembered yet")).toBeVisible();
});

test("the focus follows what opens, and comes back when that closes", async ({ page, open }) => {
  await open();
  const preview = button(page, "Preview the next packet");
  await preview.press("Enter");
  await expect(dock(page, "Next packet")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(dock(page, "Next packet")).toBeHidden();
  await expect(preview).toBeFocused();

  await page.keyboard.press("n");
  await expect(page.getByRole("textbox", { name: "Task" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(preview).toBeFocused();

  // With the dock open, this leaves the sidebar no column.
  await page.setViewportSize({ width: 1_000, height: 700 });
  await preview.press("Enter");
  await expect(dock(page, "Next packet")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+b");
  await page.keyboard.press("Tab");
  await expect(button(page, "New task")).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(preview).toBeFocused();
});

test("Tab reaches every control of the window", async ({ page, open }) => {
  await open();
  await expect(button(page, "Mode: Edit")).toBeVisible();
  const controls = page
    .locator("a, button:enabled, textarea, hr[tabindex]")
    .filter({ visible: true });
  await controls.evaluateAll((all) => {
    for (const control of all) {
      control.toggleAttribute("data-unreached", true);
      control.addEventListener("focus", () => control.removeAttribute("data-unreached"));
    }
  });
  for (let left = (await controls.count()) + 5; left > 0; left--) await page.keyboard.press("Tab");
  await expect(page.locator("[data-unreached]")).toHaveCount(0);
});

test("the columns and the theme are remembered, and a double click resets a column", async ({
  page,
  open,
}) => {
  await open();
  const edge = page.getByRole("separator", { name: "Resize the sidebar" });
  const width = async () =>
    (await page.getByRole("navigation", { name: "Projects" }).boundingBox()).width;
  await edge.hover();
  await page.mouse.down();
  await page.mouse.move(334.5, 400);
  await page.mouse.up();
  await edge.press("ArrowRight");
  await button(page, "Light theme").click();
  await page.reload();
  expect(await width()).toBe(350);
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await edge.dblclick();
  expect(await width()).toBe(264);
});

test("the settings write the user's config", async ({ loom, page, open }) => {
  await open();
  await page.keyboard.press("ControlOrMeta+,");
  const settings = page.getByRole("navigation", { name: "Settings" });
  const visit = (name) => settings.getByRole("link", { name }).click();
  await button(page, "Fallback: none").click();
  await page.getByRole("textbox", { name: "Fallback" }).fill("codex, opencode");
  await page.keyboard.press("Enter");
  await expect(button(page, "Fallback: codex, opencode")).toBeVisible();
  await expectAccessible(page);

  await visit("Agents");
  await button(page, "Add an agent").click();
  await page.getByLabel("Name").fill("critic");
  await page.getByLabel("Kind").selectOption("codex");
  await button(page, "Add").click();
  await expect(button(page, "Change critic")).toBeVisible();
  await expectAccessible(page);

  await visit("Routes");
  await button(page, "Add a route").click();
  await page.getByLabel("Name").fill("careful");
  await page.getByLabel("Steps").fill("executor:claude, reviewer:critic");
  await button(page, "Add").click();
  await expect(page.getByText("executor (claude) → reviewer (critic)")).toBeVisible();

  await loom.run("device", "add", "old laptop");
  await visit("Devices");
  await button(page, "Revoke").click();
  await button(dialog(page, "old laptop"), "Revoke").click();
  await expect(page.getByText("old laptop")).toHaveCount(0);
  await expectAccessible(page);

  await visit("Diagnostics");
  await expect(page.getByText("Billed through ANTHROPIC").first()).toBeVisible();
  await button(page, "Check").click();
  await expect(page.getByText(/No damage in \d+ event/)).toBeVisible();
  await expectAccessible(page);
  expect(await loom.run("config", "get", "fallback")).toContain("opencode");
});

test("the roster hands the chat over, and takes a role", async ({ loom, page, open }) => {
  await open();
  await command(page, "show agents");
  await page.getByTitle("Hand the chat to codex").click();
  await expect(button(page, "Agent: codex")).toBeVisible();
  await button(page, "Role of codex: none").click();
  await dialog(page, "role").getByRole("textbox").fill("Finds faults");
  await page.keyboard.press("Enter");
  await expect(button(page, "Role of codex: Finds faults")).toBeVisible();
  await expectAccessible(page);
  expect(await loom.run("context", "-a", "codex")).toContain("Finds faults");
});

test("settings that are opened before the app has found its chat stay open", async ({
  loom,
  page,
}) => {
  await loom.run("chat", "new");
  await page.route("**/chats", async (route) => {
    await page.waitForURL(/settings/);
    await route.continue();
  });
  await page.goto((await loom.link()).replace(/\/app\/[^#]*/, "/app/"));
  await button(page, "Settings").click();
  await page.waitForURL(/\/app\/[^/]+\/\d+/);
  await expect(page.getByRole("link", { name: "Devices" })).toBeVisible();
});
