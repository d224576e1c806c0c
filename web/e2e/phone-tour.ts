// Pictures of every view of the phone app, at two widths, for `cargo xtask screenshots`.

import { button, dock, editor, said, thread, turnsEnded } from "./support/actions";
import {
  connection,
  goBack,
  group,
  pick,
  resume,
  tapSend,
  test,
  workerIsActive,
} from "./support/phone";
import { expect } from "./support/test";

const OLD = "  return { sku, name, price: Number(price) };";
const NEW = "  return { sku: sku.toLowerCase(), name, cents: toCents(price) };";

test.use({ permissions: ["notifications"] });

test("the phone's tour", async ({ loom, page, pair }) => {
  test.setTimeout(600_000);
  async function shoot(name, keyboard = 0) {
    for (const [width, height, theme] of [
      [360, 740, "light"],
      [390, 844, "dark"],
    ]) {
      await page.setViewportSize({ width, height: height - keyboard });
      await page.evaluate((it) => document.documentElement.setAttribute("data-theme", it), theme);
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
      await page.screenshot({ path: `test-results/tour/phone-${name}-${width}.png` });
    }
  }
  const close = () => button(page, "Close").last().tap();

  const path = loom.write(
    "src/import.ts",
    `export function parseRow(line: string): Row {\n  const [sku, name, price] = line.split(",");\n${OLD}\n}\n`,
  );
  loom.write("../billing-service/README.md", "");
  await loom.exec("loom", ["chat", "new", "Retry failed invoices"], `${loom.root}/billing-service`);
  await loom.run("chat", "new", "Why is checkout slow on the first visit of the day?");
  await loom.run("chat", "new", "Import the price list");
  await page.goto((await loom.link()).replace(/#.*/, ""));
  await shoot("sign-in");
  await pair("--terminal");
  await resume(page);
  await shoot("empty");

  await loom.script(
    { act: { shell: "grep -rn price src" } },
    {
      text: "Prices go through `Number`, so **19.99 becomes 1998.999… cents**. I would:\n\n1. parse them straight into cents\n2. lower-case each SKU as it is read",
      tokens: [18_400, 620],
    },
    { act: { edit: { path, old: OLD, new: NEW } } },
    { text: "Prices are whole cents now, and SKUs are lower case.", tokens: [9_100, 480] },
  );
  await tapSend(page, "The importer gets some prices wrong. Add no dependency.");
  await turnsEnded(page, 1);
  await shoot("reply");
  await page.getByRole("button", { name: /^Agent: / }).tap();
  await shoot("agents");
  await page.getByRole("menuitemradio", { name: "codex" }).tap();
  await tapSend(page, "Do that.");
  await turnsEnded(page, 2);
  await shoot("thread");
  await thread(page).getByText("Prices are whole cents").tap();
  await shoot("actions");
  await page.getByRole("link", { name: "Updated 1 file" }).tap();
  await expect(page.locator(".hljs-keyword").first()).toBeVisible();
  await shoot("diff");
  await close();
  await page.getByRole("link", { name: /claude to codex/ }).tap();
  await expect(dock(page, "Receipt")).toContainText("Add no dependency");
  await shoot("receipt");
  await close();
  await page.getByRole("button", { name: /^Mode: / }).tap();
  await shoot("modes");
  await page.keyboard.press("Escape");
  await button(page, "More for this chat").tap();
  await shoot("menu");
  await page.keyboard.press("Escape");
  for (const view of ["Board", "Brain", "Tasks"]) {
    await pick(page, "More for this chat", view);
    await shoot(view.toLowerCase());
    await goBack(page);
  }

  await loom.script({ act: { shellWithApproval: "git push origin main" } });
  await tapSend(page, "Ship it.");
  await expect(group(page, "Approval")).toBeVisible();
  await shoot("approval");
  await goBack(page);
  await shoot("home");
  await button(page, "New task").tap();
  await shoot("new-task");
  await close();
  await button(page, "Settings").tap();
  await expect(button(page, "Sign out")).toBeVisible();
  await shoot("this-device");
  await page.getByRole("link", { name: "Devices" }).tap();
  await shoot("devices");
  await button(page, "Show a code").tap();
  await expect(page.getByText("It works once")).toBeVisible();
  await shoot("pairing");
  await close();
  await close();
  await group(page, "Projects").getByRole("link", { name: "project" }).tap();
  await shoot("chats");
  await page.getByRole("link", { name: "Import the price list" }).tap();
  await button(page, "Stop").tap();
  await turnsEnded(page, 3);

  await loom.reset();
  const question = { text: "Where do the prices go?", options: ["SQLite", "A Redis cache"] };
  await loom.script({ act: { question } }, { act: "usageLimit" });
  await pick(page, /^Agent: /, "claude");
  await tapSend(page, "Store them.");
  await expect(page.getByRole("form", { name: "Question" })).toBeVisible();
  await shoot("question");
  await page.getByLabel("Your answer").tap();
  await shoot("keyboard", 340);
  await button(page, "SQLite").tap();
  await button(page, "Answer").tap();
  await expect(page.getByRole("button", { name: /^Continue with/ })).toBeVisible();
  await shoot("limit");
  await editor(page).pressSequentially("A longer message, which wraps.\nSee @");
  await expect(page.getByRole("option").first()).toBeVisible();
  await shoot("mention");

  await workerIsActive(page);
  await loom.run("down");
  await page.reload();
  await tapSend(page, "Then write the release notes, and keep them short.");
  await expect(page.getByText("Goes out when Loom is back")).toBeVisible();
  await shoot("outbox");
  await goBack(page);
  await goBack(page);
  await shoot("offline");

  await loom.reset();
  await loom.run("up");
  await expect(connection(page)).toHaveText("Connected");
  await expect.poll(async () => (await said(loom)).at(-1)).toContain("release notes");
  await expect
    .poll(async () => (await loom.json("status"))[0])
    .toMatchObject({ running: [], queued: [] });
  await loom.run("chat", "new", "Cache the prices");
  await page.getByRole("link", { name: "Cache the prices" }).tap();
  await loom.script("A `Map` in memory is enough.", "I would use Redis, which all servers share.");
  await loom.run("compare", "-a", "claude", "-a", "codex", "How should we cache prices?");
  await expect(thread(page).getByText("codex").first()).toBeVisible();
  await shoot("compare");
  await loom.script("Cache each price for a minute.", { text: "Adding it", pausedBy: "never" });
  await loom.run("route", "--detach", "planner:claude,executor:codex,reviewer:claude", "Do it.");
  await expect(thread(page)).toContainText("Adding");
  await shoot("route");

  await button(page, "Stop").tap();
  await loom.run("chat", "new", "Columns");
  await loom.run("send", "Every column must always keep the name that it has. ".repeat(120));
  await loom.run("config", "set", "packet.ceiling", "1000");
  await loom.run("send", "--detach", "-a", "codex", "Begin.");
  await goBack(page);
  await page.getByRole("link", { name: "Columns" }).tap();
  await expect(button(page, "Choose what to send")).toBeVisible();
  await shoot("held");
  await button(page, "Choose what to send").tap();
  await shoot("hold");
});
