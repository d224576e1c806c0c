import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { Loom } from "./loom";

export { expect };

interface Fixtures {
  /** What the stage has besides the agents and their model. */
  stage: "--push" | "--tailnet" | undefined;
  loom: Loom;
  faults: string[];
  open: () => Promise<void>;
}

export const test = base.extend<Fixtures>({
  stage: [undefined, { option: true }],

  loom: async ({ stage }, use) => {
    const loom = await Loom.start(...(stage ? [stage] : []));
    await use(loom);
    await loom.stop();
  },

  /** An uncaught error or a breach of the app's policy fails a test that has this. */
  faults: async ({ page }, use) => {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) faults.push(message.text());
    });
    await use(faults);
    expect(faults).toEqual([]);
  },

  /** Opens the app as `loom web` does. */
  open: async ({ loom, page, faults: _ }, use) => {
    await use(async () => {
      await page.goto(await loom.link());
      await expect(page.getByRole("contentinfo")).toContainText("Connected");
    });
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
