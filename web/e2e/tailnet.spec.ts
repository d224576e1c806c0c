// The daemon is in one network namespace and the browser in another, with a scripted Tailscale.

import { chromium } from "@playwright/test";
import jsQR from "jsqr";
import { button, dialog, editor, lastRequest, thread, turnsEnded } from "./support/actions";
import { launchOptions } from "./support/browser.js";
import { connection, group, PHONE, resume, tapSend, title, workerIsActive } from "./support/phone";
import { test as base, expect, expectAccessible } from "./support/test";

const test = base.extend({
  stage: "--tailnet",
  /** Opens a link on a new device of the tailnet. */
  visit: async ({ loom }, use) => {
    const browser = await chromium.launch({ ...launchOptions, executablePath: loom.phone.browser });
    await use(async (link, device = PHONE) => {
      const page = await (await browser.newContext(device)).newPage();
      await page.goto(link);
      return page;
    });
    await browser.close();
  },
});

test.skip(process.platform !== "linux", "only Linux has network namespaces");

const LAPTOP = { viewport: { width: 1440, height: 900 } };

/** What a camera would read from the screen. */
async function scan(picture) {
  const png = (await picture.screenshot()).toString("base64");
  const { pixels, width, height } = await picture.page().evaluate(async (png) => {
    const bytes = Uint8Array.from(atob(png), (it) => it.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const { width, height } = image;
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return { pixels: canvas.getImageData(0, 0, width, height).data, width, height };
  }, png);
  return jsQR(pixels, width, height).data;
}

async function openDevices(loom, visit) {
  const [{ link }] = await loom.json("pair", "--detach", "--terminal", "Laptop");
  const laptop = await visit(link, LAPTOP);
  await button(laptop, "Settings").click();
  await laptop.getByRole("link", { name: "Devices" }).click();
  return laptop;
}

test("a phone pairs from the QR code, approves a command, is revoked and is locked out", async ({
  loom,
  visit,
}) => {
  const command = `python3 -c "open('approved', 'w')"`;
  await loom.script({ act: { shellWithApproval: command } }, "It is there.");
  await loom.run("up", "--tailnet");
  await loom.run("send", "--detach", "Make the file.");
  const laptop = await openDevices(loom, visit);
  await expect(laptop.getByText("Your tailnet reaches it at https://")).toBeVisible();
  await button(laptop, "Show a code").click();
  const link = await scan(laptop.getByRole("img", { name: "QR code" }));
  await expectAccessible(laptop);

  const phone = await visit(link);
  await expect(connection(phone)).toHaveText("Connected");
  expect(phone.url()).toMatch(/^https:\/\/desk\.[\w.]+\.ts\.net\/app\/$/);
  await expect(laptop.getByText("Android phone is paired")).toBeVisible();
  await workerIsActive(phone);
  await group(phone, "Needs you").getByRole("link").tap();
  await expect(group(phone, "Approval")).toContainText(command);
  expect(loom.read("approved")).toBeUndefined();
  await button(phone, "Approve").tap();
  await expect(thread(phone)).toContainText("It is there.");
  expect(loom.read("approved")).toBe("");

  const session = await phone.evaluate(() => localStorage["loom.session"]);
  const status = () =>
    phone.evaluate(async (token) => {
      const headers = { Authorization: `Bearer ${token}` };
      return (await fetch("/v1/projects", { headers })).status;
    }, JSON.parse(session).state.device.token);
  expect(await status()).toBe(200);
  await button(laptop, "Revoke").click();
  await button(dialog(laptop, "Android phone"), "Revoke").click();
  await expect(title(phone)).toHaveText("Sign in to Loom");
  expect(await status()).toBe(401);
  await expect((await visit(link)).getByRole("alert")).toContainText("used");
});

test("a code that has expired or was withdrawn pairs nothing", async ({ loom, visit }) => {
  await loom.run("up", "--tailnet");
  const lapsed = await loom.run("pair", "--json", "--seconds", "1").catch((it) => it.stdout);
  const phone = await visit(JSON.parse(lapsed).link);
  await expect(phone.getByRole("alert")).toContainText("expired");

  const laptop = await openDevices(loom, visit);
  await button(laptop, "Show a code").click();
  const withdrawn = await laptop.getByRole("status", { name: "Pairing code" }).textContent();
  const answered = laptop.waitForResponse((it) => it.request().method() === "DELETE");
  await button(dialog(laptop, "Pair a phone"), "Close").click();
  await answered;
  for (const code of [JSON.parse(lapsed).code, withdrawn]) {
    await phone.getByLabel("Pairing code").fill(code);
    const refused = phone.waitForResponse("**/v1/sign-in");
    await button(phone, "Pair this device").tap();
    expect((await refused).status()).toBe(401);
  }
  expect(await loom.json("device", "list")).toMatchObject([{ name: "Laptop" }]);
});

test("without HTTPS a phone still works, and is told what notifications need", async ({
  loom,
  visit,
}) => {
  await loom.tailscale("noCertificates");
  await loom.run("up", "--tailnet").catch(() => {});
  await loom.run("chat", "new");
  const [{ link }] = await loom.json("pair", "--detach", "--terminal");
  expect(link).toMatch(/^http:\/\/100\./);
  const phone = await visit(link);
  await resume(phone);
  await tapSend(phone, "Over plain HTTP.");
  await turnsEnded(phone, 1);
  expect((await lastRequest(loom)).text).toContain("Over plain HTTP.");
  await thread(phone).getByText("Over plain HTTP.").tap();
  await button(phone.getByRole("article", { name: "You" }), "Copy").tap();
  await expect(phone.getByText("Copied.")).toBeVisible();
  await editor(phone).press("ControlOrMeta+v");
  await expect(editor(phone)).toHaveValue("Over plain HTTP.");

  await phone.goBack();
  await button(phone, "Settings").tap();
  await expect(phone.getByText("Notifications need HTTPS")).toBeVisible();
  await phone.getByRole("link", { name: "Devices" }).tap();
  await expect(dialog(phone, "Settings")).toContainText(/certificates/i);
});
