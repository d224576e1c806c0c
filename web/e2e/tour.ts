// Pictures of every view, for `cargo xtask screenshots`: in both themes, at two widths, and with the
// diff dock shut and open.

import {
  button,
  chooseAgent,
  dialog,
  editor,
  importChat,
  send,
  tab,
  thread,
} from "./support/actions";
import { expect, test } from "./support/test";

const BEFORE = `export function parseRow(line: string): Row {
  const [sku, name, price] = line.split(",");
  return { sku, name, price: Number(price) };
}
`;
const EDIT = {
  old: "  return { sku, name, price: Number(price) };",
  new: "  return { sku: sku.toLowerCase(), name, cents: toCents(price) };",
};
const MONEY = `/** Never goes through a float. */
export function toCents(price: string): number {
  const [whole, fraction = ""] = price.split(".");
  return Number(whole + fraction.padEnd(2, "0"));
}
`;

const ANSWER = `## Two stores

| Store | Shared | Reads a second | Survives a restart |
|---|---|--:|---|
| Memory | No | 9,000,000 | No |
| [Redis](https://redis.io) | Yes | 120,000 | If it is told to |

> One server needs no more than a map.

\`\`\`ts
const prices = new Map<string, number>(); // by SKU
\`\`\`

- [x] Measure both
- [ ] Choose one`;

const TICKETS = [
  {
    number: 41,
    title: "Checkout takes 4 seconds with a full cart",
    labels: [
      ["bug", "d73a4a"],
      ["performance", "fbca04"],
    ],
    assignees: ["me"],
  },
  { number: 44, title: "Export orders as CSV", labels: [["enhancement", "a2eeef"]] },
  {
    number: 45,
    title: "Show stock levels on the product page, and warn when fewer than five are left",
  },
  { number: 46, title: "Retry failed webhooks", branch: "retry-webhooks", checks: "FAILURE" },
  { number: 47, title: "Resize product photos", branch: "resize-photos", checks: "SUCCESS" },
  { number: 48, title: "Gift cards", branch: "gift-cards", draft: true },
];

test("the tour", async ({ loom, page, open }) => {
  test.setTimeout(1_200_000);
  async function shoot(name) {
    for (const [width, theme] of [
      [1440, "light"],
      [1000, "light"],
      [1000, "dark"],
      [1440, "dark"],
    ]) {
      await page.setViewportSize({ width, height: 900 });
      // As another tab would change it, so that the terminal follows too.
      await page.evaluate((theme) => {
        localStorage.setItem("loom.theme", JSON.stringify({ state: { theme }, version: 0 }));
        dispatchEvent(new StorageEvent("storage", { key: "loom.theme" }));
      }, theme);
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
      await page.screenshot({ path: `test-results/tour/${name}-${theme}-${width}.png` });
    }
  }
  /** `dock` is as a link names it. */
  async function shootWithDock(name, dock = "file=src/import.ts") {
    await shoot(name);
    await page.evaluate((dock) => {
      history.pushState(null, "", `?${dock}`);
      dispatchEvent(new PopStateEvent("popstate"));
    }, dock);
    await expect(page.locator("[aria-label=Diff] .hljs-keyword").first()).toBeVisible();
    await shoot(`${name}-dock`);
    await page.goBack();
  }
  const rail = (name) =>
    page.getByRole("complementary").getByRole("button", { name, exact: true }).click();
  const close = () => button(page, "Close").last().click();

  await page.goto(JSON.parse(await loom.exec("loom", ["web", "--json"], loom.env.HOME)).url);
  await expect(page.getByText("Welcome to Loom")).toBeVisible();
  await shoot("welcome");
  await button(page, "Add a project").click();
  await shoot("new-project");
  await close();

  const path = loom.write("src/import.ts", BEFORE);
  loom.write("README.md", "# Storefront\n");
  loom.install("npm", "#!/bin/sh\necho '12 passed'\n");
  await loom.exec("sh", ["-c", "git add . && git commit -qm 'Read the price list'"]);
  await loom.run("chat", "new", "Why is checkout slow?");
  await loom.run("chat", "new", "Import the price list");
  await open();
  await button(page, "More for project").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await dialog(page, "Rename").getByRole("textbox").fill("storefront");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toContainText("storefront");
  await shoot("empty");

  await loom.script(
    { act: { shell: "grep -rn price src" } },
    {
      text: "Prices go through `Number`, so **19.99 becomes 1998.999… cents**. I would:\n\n1. parse them straight into cents\n2. lower-case each SKU as it is read",
      tokens: [18_400, 620],
    },
    { act: { write: { path: `${loom.project}/src/money.ts`, content: MONEY } } },
    { act: { edit: { path, ...EDIT } } },
    { act: { shell: "npm test" } },
    {
      text: "Prices are whole cents now, and SKUs are lower case. All 12 tests pass.",
      tokens: [9_100, 480],
    },
  );
  await send(
    page,
    "The importer gets some prices wrong. Keep SKUs lower case, and add no dependency.",
  );
  await expect(thread(page)).toContainText("Done");
  await loom.run("config", "set", "agents.claude.role", "planner");
  await loom.run("remember", "--kind", "constraint", "Money is stored as whole cents.");
  await loom.run(
    "remember",
    "--kind",
    "decision",
    "The importer streams rows, since price lists pass 2 GB.",
  );
  await chooseAgent(page, "codex");
  await send(page, "Do that.");
  await expect(page.getByRole("region", { name: "Updated 2 files" })).toBeVisible();
  const link = await page.getByRole("link", { name: "Updated 2 files" }).getAttribute("href");
  const change = link.split("?")[1];
  await page.getByRole("treeitem", { name: "src" }).click();
  await shootWithDock("thread", change);
  await thread(page)
    .getByRole("link", { name: /claude to codex/ })
    .click();
  await shoot("receipt");
  await close();

  await rail("Search");
  await page.getByRole("searchbox").fill("price");
  await expect(page.getByText(/lines in 2 files/)).toBeVisible();
  await shootWithDock("search");
  await rail("Source Control");
  await shootWithDock("source-control");
  await page.keyboard.press("Control+`");
  await expect(page.locator(".xterm-rows")).toContainText(/[$#]/);
  await page.keyboard.type("PS1='$ '; clear; git status -s; git --no-pager diff\n");
  await expect(page.locator(".xterm-rows")).toContainText("toCents");
  await shootWithDock("terminal", change);
  await button(page, "Hide the terminals").click();

  await loom.script({
    act: { shellWithApproval: "git push origin main" },
    reasoning: "The work is done, so it can go out.",
  });
  await send(page, "Ship it.");
  await expect(page.getByRole("region", { name: "Approval" })).toBeVisible();
  await send(page, "Then write the release notes.");
  await button(page, "Agents").click();
  await shootWithDock("approval", change);

  await tab(page, "Tasks").click();
  await expect(button(page, "Check again")).toBeVisible();
  await shoot("no-github");
  await loom.github(TICKETS);
  await loom.run("init");
  await button(page, "Check again").click();
  await expect(page.getByRole("table")).toBeVisible();
  await shootWithDock("tasks", change);
  await tab(page, "Board").click();
  await expect(page.getByText("Checks failed")).toBeVisible();
  await shootWithDock("board", change);
  await tab(page, "Thread").click();
  await button(page, "Withdraw").click();
  await button(page, "Stop").click();

  await tab(page, "Brain").click();
  for (const section of ["Memories", "Ledger", "Usage", "Helper"]) {
    await button(page, section).click();
    await shootWithDock(section.toLowerCase(), change);
  }
  await tab(page, "Thread").click();

  await button(page, "Settings").click();
  for (const name of ["General", "Agents", "Routes", "Devices", "Diagnostics"]) {
    await dialog(page, "Settings").getByRole("link", { name }).click();
    await shoot(`settings-${name.toLowerCase()}`);
  }
  await close();
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("price");
  await expect(page.getByRole("option").nth(2)).toBeVisible();
  await shoot("palette");
  await page.keyboard.press("Escape");

  await loom.reset();
  await loom.script(
    "A `Map` in memory is enough for one server.",
    "I would use Redis, so that every server shares it.",
  );
  await button(page, "New task").first().click();
  await page.getByRole("textbox", { name: "Task" }).fill("How should we cache prices?");
  await button(dialog(page, "New task"), "claude").click();
  await button(dialog(page, "New task"), "codex").click();
  await shoot("new-task");
  await button(page, "Side by side").click();
  await button(page, "Compare").click();
  await expect(page.getByText("completed")).toHaveCount(2);
  await shootWithDock("compare");

  await button(page, "New chat").click();
  await expect(page.getByText("Start the conversation")).toBeVisible();
  await loom.script(
    { act: { shell: "ls src missing" }, text: ANSWER },
    {
      act: {
        question: { text: "Which store should hold the cache?", options: ["Memory", "Redis"] },
      },
    },
  );
  await loom.run("handoff", "claude");
  await expect(button(page, "Agent: claude")).toBeVisible();
  await send(page, "Compare the stores.");
  await thread(page)
    .getByRole("button", { name: /ls src/ })
    .click();
  await expect(page.getByRole("form", { name: "Question" })).toBeVisible();
  await button(page, "Latest").click();
  await shootWithDock("question");
  await button(page, "Stop").click();

  await loom.addScripted("spent", "--limited");
  const rules = Array.from({ length: 150 }, (_, n) => [
    { type: "user", text: `Column ${n} must always keep the name it has in the export.` },
    { type: "assistant", agent: "claude", text: `Column ${n} keeps its name. `.repeat(12) },
  ]);
  await importChat(loom, rules.flat());
  await open();
  await chooseAgent(page, "spent");
  await send(page, "Go on.");
  await expect(button(page, "Continue with codex")).toBeVisible();
  await chooseAgent(page, "codex");
  await button(page, "Preview the next packet").click();
  await page.getByRole("button", { name: /^Shortened or left out/ }).click();
  await shoot("limit");
  await loom.run("config", "set", "packet.ceiling", "1000");
  await send(page, "Begin.");
  await expect(page.getByRole("heading", { name: "Your message is held" })).toBeVisible();
  await shoot("held");
  await button(page, "Withdraw").first().click();

  await loom.script("Cache each price for a minute.", {
    text: "Adding the cache",
    pausedBy: "never",
  });
  await button(page, "New chat").click();
  await expect(page.getByText("Start the conversation")).toBeVisible();
  await loom.run(
    "route",
    "--detach",
    "planner:claude,executor:codex,reviewer:claude",
    "Cache the prices.",
  );
  await expect(thread(page)).toContainText("Adding");
  await shootWithDock("route");
  await editor(page).pressSequentially("See @");
  await shoot("mention");
  await editor(page).blur();
  await loom.run("down");
  await expect(page.getByText("Loom is offline")).toBeVisible();
  await shoot("offline");

  await loom.run("up");
  await loom.revokeDevice();
  await expect(page.getByText("Sign in to Loom")).toBeVisible();
  await shoot("signed-out");
});
