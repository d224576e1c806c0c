import { expect, expectAccessible, test } from "./support/test";

test("a link signs in once, and leaves no token in the address", async ({
  loom,
  page,
  browser,
}) => {
  const link = await loom.link();
  await page.goto(link);
  await expect(page.getByRole("contentinfo")).toContainText("Connected");
  expect(page.url()).toBe(link.split("#")[0]);
  await page.reload();
  await expect(page.getByRole("contentinfo")).toContainText("Connected");

  const stranger = await (await browser.newContext()).newPage();
  await stranger.goto(link);
  await expect(stranger.getByText("has been used, or has expired")).toBeVisible();
  await expectAccessible(stranger);
});

test("signing in again adds no device", async ({ loom, page, open }) => {
  await open();
  await page.goto("about:blank");
  await open();
  expect(await loom.json("device", "list")).toHaveLength(1);
});

test("a revoked browser is signed out at once", async ({ loom, page, open }) => {
  await open();
  const [device] = await loom.json("device", "list");
  await loom.run("device", "revoke", device.id);
  await expect(page.getByRole("heading", { name: "Sign in to Loom" })).toBeVisible();
});

test("the app comes back by itself after the daemon restarts", async ({ loom, page, open }) => {
  await open();
  await loom.run("down");
  await expect(page.getByRole("contentinfo")).toContainText("Offline");
  await loom.run("up");
  await expect(page.getByRole("contentinfo")).toContainText("Connected");
});
