// A browser for the benchmarks. The page keeps the time itself, so Playwright's delays are left out.

import { chromium } from "@playwright/test";
import { launchOptions } from "./browser.js";

export const browser = await chromium.launch(launchOptions);
export const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });

await page.addInitScript(() => {
  const patience = 60_000;
  window.acted = 0;
  for (const type of ["click", "keydown", "input"]) {
    addEventListener(type, ({ timeStamp }) => Object.assign(window, { acted: timeStamp }), true);
  }

  window.isShown = (selector, pattern = "") =>
    !document.querySelector("[aria-busy=true]") &&
    [...document.querySelectorAll(selector)].some((element) => {
      if (!new RegExp(pattern, "s").test(element.textContent)) return false;
      const { top, bottom } = element.getBoundingClientRect();
      const isInView = top < innerHeight && bottom > 0;
      return isInView && element.checkVisibility({ visibilityProperty: true });
    });

  // From the user's last deed, or else the page's start, to the first frame that shows this.
  window.timeUntil = async (...answer) => {
    while (!isShown(...answer)) {
      if (performance.now() - acted > patience)
        throw new Error(`no ${answer} in:\n${document.body.textContent.slice(-2_000)}`);
      await new Promise(requestAnimationFrame);
    }
    return performance.now() - acted;
  };
  window.usable = timeUntil("main:has(textarea) [data-row=end]");
});

/** With the link that this script was given. */
export async function signIn() {
  await page.goto(process.argv[2]);
  await page.evaluate("usable");
}

/** Returns the milliseconds until the chat's last turn and the composer are both on the screen. */
export async function reload(url = page.url()) {
  await page.goto(url, { waitUntil: "commit" });
  return page.evaluate("usable");
}

/** The milliseconds from what `deed` does last until an element is in view that has such a text. */
export async function time(deed, ...answer) {
  await page.evaluate((answer) => {
    if (isShown(...answer)) throw new Error(`${answer} is there before it was asked for`);
    window.answered = timeUntil(...answer);
  }, answer);
  await deed();
  return page.evaluate("answered");
}
