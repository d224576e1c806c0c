import {
  button,
  chooseAgent,
  editor,
  lastRequest,
  said,
  send,
  thread,
  turnsEnded,
} from "./support/actions";
import { expect, expectAccessible, test } from "./support/test";

const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

test("Enter commits an input method's text, and does not send it", async ({ loom, page, open }) => {
  await loom.addScripted("echo");
  await loom.run("handoff", "echo");
  await open();
  await editor(page).focus();
  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", {
    text: "にほん",
    selectionStart: 3,
    selectionEnd: 3,
  });
  await input.send("Input.dispatchKeyEvent", {
    type: "rawKeyDown",
    key: "Enter",
    windowsVirtualKeyCode: 13,
  });
  await input.send("Input.insertText", { text: "日本" });
  // Safari sends the key after the composition has ended.
  await input.send("Input.dispatchKeyEvent", {
    type: "rawKeyDown",
    key: "Enter",
    windowsVirtualKeyCode: 229,
  });
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("go");
  await expect(editor(page)).toHaveValue("日本\ngo");

  await page.keyboard.press("Enter");
  await turnsEnded(page, 1);
  expect(await said(loom)).toEqual(["日本\ngo"]);
});

test("a draft with a file's name and a pasted image survives a reload, and reaches the model", async ({
  loom,
  page,
  open,
}) => {
  loom.write("src/importer.rs", "");
  await open();
  await editor(page).pressSequentially("Look at @impo");
  await expect(page.getByRole("option")).toHaveText(["src/importer.rs"]);
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await editor(page).evaluate((box, png) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(
      new File([Uint8Array.from(atob(png), (it) => it.charCodeAt(0))], "shot.png"),
    );
    box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, PNG);
  await expect(button(page, "Remove shot.png")).toBeVisible();

  await page.reload();
  await expect(editor(page)).toHaveValue("Look at @src/importer.rs ");
  await button(page, "Send").click();
  await turnsEnded(page, 1);
  const request = await lastRequest(loom);
  expect(request.text).toContain("Look at @src/importer.rs");
  expect(JSON.stringify(request.body)).toContain(PNG);
  await expect(thread(page).getByTitle("Save shot.png").locator("img")).toHaveJSProperty(
    "naturalWidth",
    1,
  );
});

test("a slash runs one of the agent's own commands", async ({ loom, page, open }) => {
  loom.write(".claude/commands/haiku.md", "Write a haiku about $ARGUMENTS");
  await open();
  await expect(button(page, "Agent: claude")).toBeVisible();
  await editor(page).pressSequentially("/haik");
  await page.getByRole("option", { name: "/haiku" }).click();
  await page.keyboard.type("looms");
  await page.keyboard.press("Enter");
  await turnsEnded(page, 1);
  expect((await lastRequest(loom)).text).toContain("Write a haiku about looms");
});

test("the model and the mode that are picked are the run's", async ({ loom, page, open }) => {
  // Two of OpenCode's very first starts would race to make its database.
  await loom.run("agent", "models", "opencode");
  await open();
  await chooseAgent(page, "opencode");
  await page.getByRole("button", { name: /^Model/ }).click();
  await page.getByRole("menuitemradio", { name: /two/ }).click();
  await button(page, "Mode: Edit").click();
  await page.getByRole("menuitemradio", { name: "Read only" }).click();
  await send(page, "Look around.");
  await turnsEnded(page, 1);
  expect((await lastRequest(loom)).model).toBe("two");
  await expect(thread(page).getByRole("heading", { name: /opencode/ })).toContainText("Read only");
});
