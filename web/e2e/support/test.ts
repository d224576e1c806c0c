import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { Loom } from "./loom";

export { expect };

export const test = base.extend<{ loom: Loom; open: () => Promise<void> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it
  loom: async ({}, use) => {
    const loom = await Loom.start();
    await use(loom);
    await loom.stop();
  },

  /** Opens the app as `loom web` does. An uncaught error or a breach of its policy fails the test. */
  open: async ({ loom, page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    await use(async () => {
      await page.goto(await loom.link());
      await expect(page.getByRole("contentinfo")).toContainText("Connected");
    });
    expect(faults).toEqual([]);
  },
});

/** axe finds nothing serious in what the page shows, in either theme. */
export async function expectAccessible(page: Page) {
  for (const theme of ["light", "dark"]) {
    await page.evaluate(
      (theme) => document.documentElement.setAttribute("data-theme", theme),
      theme,
    );
    const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze();
    const found = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((it) => `${id}: ${it.html} ${it.failureSummary}`));
    expect(found, `in the ${theme} theme`).toEqual([]);
  }
}
