import { once } from "node:events";
import { createServer } from "node:http";
import { editor } from "./support/actions";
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

test("loom web hands its link to the desktop's browser", async ({ loom }) => {
  test.skip(process.platform !== "linux", "elsewhere it would open the user's own browser");
  loom.install("xdg-open", '#!/bin/sh\necho "$1" > ../opened\n');
  const link = await loom.run("web");
  await expect.poll(() => loom.read("../opened")).toBe(link);
});

test("signing in again adds no device", async ({ loom, page, open }) => {
  await open();
  await page.goto("about:blank");
  await open();
  expect(await loom.json("device", "list")).toHaveLength(1);
});

test("pairing with another grant keeps the draft, and revokes the old token", async ({
  loom,
  page,
  open,
}) => {
  await open();
  await editor(page).fill("Half a thought");
  const [{ link }] = await loom.json("pair", "--detach");
  await page.goto(link);
  await expect.poll(() => loom.json("device", "list")).toMatchObject([{ terminal: false }]);
  await expect(editor(page)).toHaveValue("Half a thought");

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("toggle the");
  await expect(page.getByRole("option")).toContainText(["right panel", "sidebar"]);
  await expect(page.getByRole("option", { name: "terminal" })).toHaveCount(0);
});

test("a revoked browser is signed out at once", async ({ loom, page, open }) => {
  await open();
  await loom.revokeDevice();
  await expect(page.getByRole("heading", { name: "Sign in to Loom" })).toBeVisible();
});

test("the app comes back by itself after the daemon restarts", async ({ loom, page, open }) => {
  await open();
  await loom.run("down");
  await expect(page.getByRole("contentinfo")).toContainText("Offline");
  await loom.run("up");
  await expect(page.getByRole("contentinfo")).toContainText("Connected");
});

test("a page gets nothing without a token, or from another origin with one", async ({
  loom,
  page,
  open,
}) => {
  await open();
  const daemon = new URL(page.url()).host;
  const [{ token }] = await loom.json("device", "add", "script");
  const reaches = (token) =>
    page.evaluate(
      async ([daemon, token]) => {
        const headers = { Authorization: `Bearer ${token}` };
        const call = await fetch(`http://${daemon}/v1/projects`, { headers }).catch(() => null);
        const socket = new WebSocket(`ws://${daemon}/v1/overview`, ["loom", token]);
        const isOpen = await new Promise((resolve) => {
          socket.onopen = () => resolve(true);
          socket.onerror = () => resolve(false);
        });
        return [call?.ok ?? false, isOpen];
      },
      [daemon, token],
    );
  expect(await reaches(token)).toEqual([true, true]);
  expect(await reaches("none")).toEqual([false, false]);

  const other = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  await once(other, "listening");
  await page.goto(`http://127.0.0.1:${other.address().port}/`);
  expect(await reaches(token)).toEqual([false, false]);
  other.close();
});

test("a client that takes no gzip gets the same script", async ({ loom, request }) => {
  const link = await loom.link();
  const [, path] = /src="([^"]+\.js)"/.exec(await (await request.get(link)).text());
  const get = (encoding) =>
    request.get(new URL(path, link).href, { headers: { "accept-encoding": encoding } });
  const [packed, plain] = [await get("gzip"), await get("identity")];
  expect([packed, plain].map((it) => it.headers()["content-encoding"])).toEqual([
    "gzip",
    undefined,
  ]);
  expect(await plain.text()).toBe(await packed.text());
});
