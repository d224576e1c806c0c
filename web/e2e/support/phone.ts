import { expect, type Page } from "@playwright/test";
import { button, editor } from "./actions";
import { test as base } from "./test";

export const PHONE = {
  viewport: { width: 390, height: 844 },
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
  userAgent:
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile Safari/537.36",
};

export const test = base.extend<{ pair: (...flags: string[]) => Promise<void> }>({
  ...PHONE,

  /** Pairs the page by a link from `loom pair`, which leads to the home screen. */
  pair: async ({ loom, page, faults: _ }, use) => {
    await use(async (...flags) => {
      const [{ link }] = await loom.json("pair", "--detach", ...flags);
      await page.goto(link);
      await expect(connection(page)).toHaveText("Connected");
    });
  },
});

export const title = (page: Page) => page.getByRole("heading", { level: 1 });
export const group = (page: Page, name) => page.getByRole("region", { name, exact: true });
export const connection = (page: Page) => group(page, "Daemon").getByRole("status");

export async function resume(page: Page) {
  await group(page, "Resume").getByRole("link").tap();
  await expect(page.getByRole("button", { name: /^Agent: (?!none)/ })).toBeEnabled();
}

/** Returns once the message has left the composer. */
export async function tapSend(page: Page, text) {
  await editor(page).fill(text);
  await page.getByRole("button", { name: /^(Send|Queue)$/ }).tap();
  await expect(editor(page)).toHaveValue("");
}

/** Picks from the sheet that a button opens. */
export async function pick(page: Page, opener, name) {
  await page.getByRole("button", { name: opener }).tap();
  await page.getByRole("menu").getByText(name, { exact: true }).tap();
  await expect(page.getByRole("menu")).toHaveCount(0);
}

export async function workerIsActive(page: Page) {
  await page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
}

/** Nothing is wider than the screen, too small for a thumb, or such that iOS would zoom in. */
export async function expectFitForThumbs(page: Page) {
  const faults = await page.evaluate(() => {
    const controls = "a, button:not([role=switch]), [role^=menuitem], select, textarea, input";
    return [...document.querySelectorAll(controls)].flatMap((control) => {
      const isLeftOut = control.matches("p a, [aria-hidden=true], [type=checkbox]");
      if (isLeftOut || !control.checkVisibility({ visibilityProperty: true })) return [];
      const { width, height, right } = control.getBoundingClientRect();
      const text = Number.parseFloat(getComputedStyle(control).fontSize);
      return [
        Math.min(width, height) < 43.5 && `is ${width} by ${height}`,
        right > innerWidth + 0.5 && "runs off the screen",
        control.matches("input, select, textarea") && text < 16 && `has ${text}px text`,
      ].flatMap((fault) => (fault ? [`${control.outerHTML.slice(0, 160)} ${fault}`] : []));
    });
  });
  expect(faults).toEqual([]);
}

export async function goBack(page: Page) {
  await button(page, "Back").tap();
}

/** All that the app keeps in the browser, but for its own files. */
export function stored(page: Page) {
  return page.evaluate(() => JSON.stringify(localStorage));
}
