import { expect, type Page } from "@playwright/test";

export const thread = (page: Page) => page.getByRole("region", { name: "Thread" });
export const editor = (page: Page) => page.getByRole("textbox", { name: "Message" });
export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const dialog = (page: Page, name) => page.getByRole("dialog", { name });
export const dock = (page: Page, name) => page.getByRole("complementary", { name });
export const tab = (page: Page, name) =>
  page.getByRole("navigation", { name: "Views" }).getByRole("link", { name });
export const outbox = (page: Page) => page.locator("[aria-label=Outbox] li");

/** Returns once the daemon has the message. */
export async function send(page: Page, text) {
  await editor(page).fill(text);
  await editor(page).press("Enter");
  await expect(editor(page)).toHaveValue("");
  await expect(outbox(page)).toHaveCount(0);
}

/** Puts the text in the composer, and picks from the menu beside Send. */
export async function sendBy(page: Page, way, text) {
  await editor(page).fill(text);
  await button(page, "Other ways to send").press("Enter");
  await page.getByRole("menuitem", { name: way }).press("Enter");
}

/** Runs the palette's best match. */
export async function command(page: Page, name) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Search" }).fill(name);
  await page.keyboard.press("Enter");
}

export async function chooseAgent(page: Page, name) {
  await page.getByRole("button", { name: /^Agent: / }).click();
  await page.getByRole("menuitemradio", { name, exact: true }).click();
  await expect(button(page, `Agent: ${name}`)).toBeVisible();
}

/** Waits until the thread shows that many turns as over. */
export function turnsEnded(page: Page, count) {
  return expect(page.locator("[data-row=end]")).toHaveCount(count);
}

/** Imports rows of a plain transcript as the current chat. A string is a message of the user. */
export function importChat(loom, rows) {
  const line = (row) => JSON.stringify(typeof row === "string" ? { type: "user", text: row } : row);
  return loom.run("import", loom.write("../chat.jsonl", `${rows.map(line).join("\n")}\n`));
}

/** Waits until that many requests have reached the model. */
export function modelWasAsked(loom, count) {
  return expect.poll(() => loom.requests()).toHaveLength(count);
}

export async function lastRequest(loom) {
  return (await loom.requests()).at(-1);
}

/** The user's messages, as the current chat's log has them. */
export async function said(loom) {
  return (await loom.json("log")).filter((it) => it.role === "user").map((it) => it.text);
}
