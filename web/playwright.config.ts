import { defineConfig } from "@playwright/test";
import { launchOptions } from "./e2e/support/browser.js";

export default defineConfig({
  testDir: "e2e",
  projects: [{ name: "tests" }, { name: "tour", testMatch: /tour\.ts$/ }],
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  reporter: "list",
  // Tests wait for what they expect, so these only bound a failure.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    launchOptions,
    viewport: { width: 1440, height: 900 },
    actionTimeout: 45_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
  },
});
