import {
  button,
  dialog,
  importChat,
  lastRequest,
  send,
  tab,
  thread,
  turnsEnded,
} from "./support/actions";
import { expect, expectAccessible, test } from "./support/test";

test("a memory reaches agents until it is forgotten", async ({ loom, page, open }) => {
  await open();
  await tab(page, "Brain").click();
  await button(page, "Remember").click();
  await page.getByRole("textbox", { name: "Memory" }).fill("Never deploy on a Friday.");
  await page.getByLabel("Kind").selectOption("constraint");
  await button(page, "Save").click();
  const memory = page.getByRole("article", { name: "Friday" });
  await expect(memory).toBeVisible();
  await expectAccessible(page);
  await loom.run("send", "-a", "claude", "Hello.");
  expect((await lastRequest(loom)).text).toContain("Never deploy on a Friday.");

  await button(memory, "Forget").click();
  await button(dialog(page, "Forget this?"), "Forget").click();
  await expect(page.getByText("Nothing is remembered yet")).toBeVisible();
  await loom.run("send", "-a", "codex", "Hello.");
  expect((await lastRequest(loom)).text).not.toContain("Friday");

  await page.getByLabel("Past ones too").check();
  await button(memory, "History").click();
  await expect(dialog(page, "History").getByRole("listitem")).toContainText([
    "Added by you",
    "Forgotten",
  ]);
});

test("a memory is found, edited and synced to the instruction file", async ({
  loom,
  page,
  open,
}) => {
  await loom.run("remember", "The importer reads UTF-8.");
  await loom.run("remember", "Releases are cut on Monday.");
  await open();
  await tab(page, "Brain").click();
  await page.getByRole("searchbox").fill("importer");
  await expect(page.getByRole("article")).toHaveCount(1);
  await button(page, "Edit").click();
  await page.getByRole("textbox", { name: "Memory" }).fill("The importer reads Latin-1.");
  await button(page, "Save").click();
  await button(page, "Sync").click();
  await expect(dialog(page, "Share")).toContainText("Latin-1");
  expect(loom.read("AGENTS.md")).toBeUndefined();
  await button(page, "Write AGENTS.md").click();
  await expect.poll(() => loom.read("AGENTS.md")).toContain("The importer reads Latin-1.");
});

test("the helper's memory shows its evidence and its dispute, and its spend is counted", async ({
  loom,
  page,
  open,
}) => {
  await loom.run("remember", "The API listens on port 8080.");
  await loom.run("config", "set", "helper.jobs", '["memory"]');
  await open();
  await tab(page, "Brain").click();
  await button(page, "Helper").click();
  await page.getByRole("switch", { name: "Helper" }).click();
  await expect(page.getByText("The helper is on")).toBeVisible();
  const claim = {
    op: "update",
    candidate: 1,
    kind: "fact",
    text: "The API listens on port 9090.",
    evidence: "the API listens on port 9090",
  };
  await loom.scriptHelper(JSON.stringify({ proposals: [claim] }));
  await loom.script("In the config, the API listens on port 9090 now.");
  await loom.run("send", "Which port does the API listen on these days?");
  await expect(page.getByText("over 30 days: 1 call")).toBeVisible();
  await expectAccessible(page);

  await button(page, "Memories").click();
  const memory = page.getByRole("article", { name: "port 9090" });
  await expect(memory).toContainText("It disputes “The API listens on port 8080.”");
  await expectAccessible(page);
  await memory.getByRole("link").click();
  await expect(thread(page).locator("[aria-current]")).toContainText("In the config");
  await page.goBack();
  await button(memory, "Keep this one").click();
  await expect(page.getByRole("article")).toContainText(["port 9090"]);
  await expect(page.getByRole("article")).toHaveCount(1);
});

test("the ledger retires what no longer applies, and usage is charted", async ({
  loom,
  page,
  open,
}) => {
  await loom.script({ text: "Noted.", tokens: [1_200, 300] });
  await open();
  await send(page, "Build an importer. Always use tabs.");
  await turnsEnded(page, 1);
  await tab(page, "Brain").click();
  await button(page, "Usage").click();
  await page.reload();
  await expect(page.getByRole("row", { name: /claude/ })).toContainText("1.5k");
  await expect(page.getByRole("img", { name: /claude: 1.5k/ })).toBeVisible();
  await expectAccessible(page);

  await button(page, "Ledger").click();
  const entry = page.getByRole("article").filter({ hasText: "Always use tabs." });
  await button(entry, "Change").click();
  await page.getByRole("menuitem", { name: "It no longer applies" }).click();
  await expect(entry).toContainText("retired");
  await expectAccessible(page);
  expect(await loom.run("context")).toContain("no longer in force");
});

test("a long ledger opens on its newest entries", async ({ loom, page, open }) => {
  const texts = Array.from({ length: 520 }, (_, n) => `Rename widget ${n}.`);
  await importChat(loom, ["Build an importer.", ...texts]);
  await open();
  await tab(page, "Brain").click();
  await button(page, "Ledger").click();
  await expect(button(page, "Show earlier")).toBeVisible();
  await expect(page.getByRole("article").filter({ hasText: "Build an importer." })).toBeHidden();

  await button(page, "Show earlier").click();

  await expect(page.getByRole("article").filter({ hasText: "Build an importer." })).toBeVisible();
  await expect(button(page, "Show earlier")).toBeHidden();
});
