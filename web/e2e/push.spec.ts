import { button, thread, turnsEnded } from "./support/actions";
import { expectFitForThumbs, group, resume, tapSend, test, title } from "./support/phone";
import { expect, expectAccessible } from "./support/test";

test.use({ stage: "--push", permissions: ["notifications"] });

const ASK = { act: { shellWithApproval: "python3 -c 'print(6 * 7)'" } };

/** Chromium would subscribe at Google's push service. This has it take the stage's in its place. */
test.beforeEach(async ({ loom, context }) => {
  await context.exposeFunction("subscribeAtStage", () => loom.pushSubscription());
  await context.addInitScript(() => {
    const KEY = "test.subscription";
    PushManager.prototype.getSubscription = async () => {
      const held = JSON.parse(localStorage.getItem(KEY));
      const unsubscribe = async () => localStorage.removeItem(KEY);
      return held && { endpoint: held.endpoint, toJSON: () => held, unsubscribe };
    };
    PushManager.prototype.subscribe = async function ({ applicationServerKey }) {
      localStorage.setItem("test.key", applicationServerKey);
      localStorage.setItem(KEY, JSON.stringify(await subscribeAtStage()));
      return this.getSubscription();
    };
  });
});

async function turnOn(page) {
  await button(page, "Turn on notifications").tap();
  await expect(button(page, "Turn on notifications")).toHaveCount(0);
}

const alerts = async (loom) => (await loom.pushes()).map(({ push }) => push.alert);

/** Hands the worker a payload, as the browser does once it has decrypted one. */
async function deliver(page, data) {
  const devtools = await page.context().newCDPSession(page);
  const found = new Promise((resolve) =>
    devtools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => {
      if (first) resolve(first.registrationId);
    }),
  );
  await devtools.send("ServiceWorker.enable");
  const message = { origin: new URL(page.url()).origin, registrationId: await found, data };
  await devtools.send("ServiceWorker.deliverPushMessage", message);
}

const shown = (page) =>
  page.evaluate(async () => {
    const notifications = await (await navigator.serviceWorker.ready).getNotifications();
    return notifications.map(({ title, body }) => ({ title, body }));
  });

test("the worker shows the daemon's push, and a tap on it opens the chat", async ({
  loom,
  page,
  context,
  pair,
}) => {
  await loom.script(ASK, "It is 42.");
  await pair();
  await turnOn(page);
  await loom.run("send", "--detach", "Work it out.");
  await expect.poll(() => alerts(loom)).toEqual(["needs_you"]);
  const [{ push, key }] = await loom.pushes();
  expect(key).toBe(await page.evaluate(() => localStorage["test.key"]));
  expect(push.body).toContain("6 * 7");

  await deliver(page, JSON.stringify(push));
  await expect.poll(() => shown(page)).toEqual([{ title: push.title, body: push.body }]);
  await context.serviceWorkers()[0].evaluate(async () => {
    const [notification] = await registration.getNotifications();
    dispatchEvent(new NotificationEvent("notificationclick", { notification }));
  });
  await expect(title(page)).toHaveText("Work it out.");
  await expect.poll(() => shown(page)).toEqual([]);
  await button(group(page, "Approval"), "Approve").tap();
  await expect(thread(page)).toContainText("It is 42.");

  await deliver(page, "what no daemon would send");
  await expect.poll(() => shown(page)).toEqual([{ title: "Loom", body: "" }]);
});

test("a person who looks at a chat gets no push for it, and a hidden tab holds none back", async ({
  loom,
  page,
  pair,
}) => {
  const reports = [];
  page.on("websocket", (socket) => {
    if (socket.url().endsWith("/presence"))
      socket.on("framesent", ({ payload }) => reports.push(JSON.parse(payload).state));
  });
  await loom.script("Seen at once.", ASK);
  await loom.run("chat", "new");
  await pair();
  await turnOn(page);
  await resume(page);
  await tapSend(page, "One.");
  await turnsEnded(page, 1);
  const before = reports.length;
  await thread(page).getByText("Seen at once.").tap();
  await expect.poll(() => reports.slice(before)).toContain("looking");

  // Playwright keeps each of its pages visible.
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  });
  await expect.poll(() => reports.at(-1)).toBe("away");
  await loom.run("send", "--detach", "Two.");
  await expect(group(page, "Approval")).toBeVisible();
  await expect.poll(() => alerts(loom)).toEqual(["needs_you"]);
});

test("a device pings itself, renews a lapsed subscription and switches it off", async ({
  loom,
  page,
  pair,
}) => {
  await pair();
  await button(page, "Settings").tap();
  const notifications = page.getByRole("switch", { name: "Notifications" });
  await notifications.tap();
  await button(page, "Ping").tap();
  await expect.poll(() => alerts(loom)).toEqual(["ping"]);
  await expectFitForThumbs(page);
  await expectAccessible(page);

  await page.evaluate(() => localStorage.removeItem("test.subscription"));
  const renewed = page.waitForResponse((it) => it.request().method() === "PUT");
  await page.reload();
  await renewed;
  await button(page, "Ping").tap();
  await expect.poll(() => alerts(loom)).toEqual(["ping", "ping"]);
  const [first, second] = await loom.pushes();
  expect(second.endpoint).not.toBe(first.endpoint);

  await notifications.tap();
  await expect(notifications).not.toBeChecked();
  expect(await loom.json("device", "list")).toMatchObject([{ push: false }]);
});
