import type { Page } from "@playwright/test";
import { expect, expectAccessible, test } from "./support/test";

const screenOf = (page: Page) => page.locator("[role=tabpanel]:not([inert]) .xterm-rows");

async function run(page: Page, line: string) {
  await page.keyboard.insertText(line);
  await page.keyboard.press("Enter");
}

async function openDock(page: Page) {
  await page.keyboard.press("Control+`");
  await expect(screenOf(page)).toContainText(/[$#]/);
}

test("a full-screen program survives a reload, and gives the shell back", async ({
  loom,
  page,
  open,
}) => {
  loom.write("poem.txt", Array.from({ length: 200 }, (_, n) => `verse ${n + 1}.\n`).join(""));
  await open();
  await openDock(page);
  const screen = screenOf(page);
  await run(page, "printf '\\e[38;2;200;120;255mbe%sre\\e[m\\n' fo; less poem.txt");
  await expect(screen).toContainText("verse 1.");
  await page.keyboard.press("G");
  await expect(screen).toContainText("(END)");
  const before = await screen.innerText();

  await page.reload();

  await expect(screen).toHaveText(before, { useInnerText: true });
  await page.getByRole("tabpanel").click();
  await page.keyboard.press("g");
  await page.keyboard.press("ArrowDown");
  await expect(screen).toContainText(/^verse 2\./);
  await page.keyboard.press("q");
  await expect(screen.getByText("before")).toHaveCSS("color", "rgb(200, 120, 255)");
  await expect(screen).not.toContainText("verse 2.");
  await expectAccessible(page);
});

test("each tab has its own shell, which has the pane's size", async ({ loom, page, open }) => {
  await open();
  await openDock(page);
  const screen = screenOf(page);
  const rows = () => screen.locator("> div").count();
  await run(page, "NAME=first");
  await page.getByRole("button", { name: "New terminal" }).click();
  await expect(page.getByRole("tab", { name: "bash 2" })).toHaveAttribute("aria-selected", "true");
  await expect(page.locator("[role=tabpanel]:not([inert]) textarea")).toBeFocused();
  await run(page, "echo [$NAME]; exit 3");
  await expect(screen).toContainText("[]");
  await expect(page.getByText("Exited with status 3.")).toBeVisible();

  await page.keyboard.press("Control+Shift+ArrowUp");
  await page.keyboard.press("Delete");
  await expect(page.getByRole("tab")).toHaveCount(1);
  const before = await rows();
  await page.getByRole("separator", { name: /terminal/i }).press("ArrowUp");
  await expect.poll(rows).toBeGreaterThan(before);
  await page.getByRole("tabpanel").click();
  await run(page, "echo $NAME $(tput lines) rows");
  await expect(screen).toContainText(`first ${await rows()} rows`);

  await run(page, "exit");
  await expect(page.getByRole("region", { name: "Terminal" })).toBeHidden();
  await openDock(page);
  process.kill((await loom.json("status"))[0].daemon.pid, "SIGKILL");
  await expect(page.getByText("Reconnecting.")).toBeVisible();
  await loom.run("up");
  await expect(page.getByRole("heading", { name: "No terminal is open" })).toBeVisible();
});

test("Ctrl+C stops a flood or copies a selection, and a long paste arrives whole", async ({
  loom,
  page,
  open,
}) => {
  await open();
  await openDock(page);
  const screen = screenOf(page);
  await run(page, "yes fl''ood");
  await expect(screen).toContainText("flood");
  await page.keyboard.press("Control+c");
  await expect(screen).toContainText(/[$#]\s*$/);

  await run(page, "clear; echo copy''me");
  await expect(screen).toContainText(/^copyme/);
  await page.locator(".xterm-screen").dblclick({ position: { x: 10, y: 6 } });
  await page.keyboard.press("ControlOrMeta+c");
  await page.keyboard.press("ControlOrMeta+v");
  await expect(screen).toContainText(/[$#] copyme/);
  await page.keyboard.press("Control+u");

  const text = "naïve 红\n".repeat(5_000);
  await run(page, "stty -echo; echo re''ady; head -n 5000 > pasted");
  await expect(screen).toContainText("ready");
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.activeElement.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
  }, text);
  await expect.poll(() => loom.read("pasted") === text).toBe(true);
});
