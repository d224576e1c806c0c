import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { gunzipSync } from "node:zlib";
import { button, editor, lastRequest, outbox, said, thread, turnsEnded } from "./support/actions";
import {
  connection,
  group,
  resume,
  stored,
  tapSend,
  test,
  title,
  workerIsActive,
} from "./support/phone";
import { expect, expectAccessible } from "./support/test";

/** Listens on the port that the daemon has left, until the function that it returns is called. */
async function takePort(page, handle, onUpgrade = () => {}) {
  const server = createServer(handle);
  server.on("upgrade", (request, socket) => {
    onUpgrade(request);
    socket.destroy();
  });
  // The system may close it a moment after `loom down` has returned.
  const port = Number(new URL(page.url()).port);
  await expect(() => once(server.listen(port, "127.0.0.1"), "listening")).toPass();
  return () => {
    server.close().closeAllConnections();
    return once(server, "close");
  };
}

/** The function that it returns cuts the page's sockets, or lets them through again. */
async function cuttable(page) {
  const sockets = [];
  let isCut = false;
  await page.routeWebSocket("**/v1/**", (client) => {
    if (isCut) return client.close();
    sockets.push(client);
    client.connectToServer();
  });
  return async (cut) => {
    isCut = cut;
    await Promise.all(sockets.splice(0).map((it) => it.close()));
  };
}

test("it installs, opens offline on its last state, and sends what was typed meanwhile", async ({
  loom,
  page,
  context,
  pair,
}) => {
  await loom.script("Use a queue.", "Bounded it is.");
  await loom.run("send", "How do we smooth the load?");
  await pair();
  await workerIsActive(page);
  const devtools = await context.newCDPSession(page);
  const { installabilityErrors } = await devtools.send("Page.getInstallabilityErrors");
  // A test's window is a private one.
  expect(installabilityErrors.filter((it) => it.errorId !== "in-incognito")).toEqual([]);
  await resume(page);
  await expect.poll(() => stored(page)).toContain("Use a queue.");
  const cached = await page.evaluate(async () => {
    const [name] = await caches.keys();
    return (await (await caches.open(name)).keys()).map((it) => new URL(it.url).pathname);
  });
  expect(cached.filter((path) => !path.startsWith("/app/"))).toEqual([]);

  await loom.run("down");
  await page.goto(new URL("/app/", page.url()).href);
  await expect(connection(page)).toContainText("Offline");
  await resume(page);
  await expect(thread(page)).toContainText("Use a queue.");
  await tapSend(page, "Make it bounded.");
  await page.reload();
  await expect(outbox(page)).toContainText("Make it bounded.");
  await expectAccessible(page);

  await loom.run("up");
  await expect(thread(page)).toContainText("Bounded it is.");
  expect(await said(loom)).toEqual(["How do we smooth the load?", "Make it bounded."]);
});

test("a message whose answer was lost outlives a reload, and reaches the model once", async ({
  loom,
  page,
  pair,
}) => {
  await loom.run("chat", "new");
  await pair();
  await resume(page);
  const ids = [];
  await page.route("**/messages", async (route) => {
    const response = await route.fetch();
    const tries = ids.push(route.request().postDataJSON().id);
    await (tries < 3 ? route.abort() : route.fulfill({ response }));
  });
  await tapSend(page, "Only once.");
  await expect.poll(() => ids.length).toBeGreaterThan(0);
  await page.reload();
  await expect.poll(() => ids.length).toBe(3);
  await expect(outbox(page)).toHaveCount(0);
  await turnsEnded(page, 1);
  expect(new Set(ids).size).toBe(1);
  expect(await said(loom)).toEqual(["Only once."]);
  expect((await lastRequest(loom)).text.match(/Only once/g)).toHaveLength(1);
});

test("sockets that died in a sleep are noticed on waking, and the thread catches up", async ({
  loom,
  page,
  pair,
}) => {
  const sockets = [];
  await page.routeWebSocket("**/v1/**", (client) => {
    const [server, socket] = [client.connectToServer(), { isDead: false, echoes: 0 }];
    sockets.push(socket);
    server.onMessage((message) => {
      if (message === "") socket.echoes++;
      if (!socket.isDead) client.send(message);
    });
  });
  const wake = () => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await loom.script("Before.", "While you slept.");
  await loom.run("send", "One.");
  await pair();
  await resume(page);
  await expect.poll(() => sockets.length).toBe(3);
  await wake();
  await expect.poll(() => sockets.some((it) => it.echoes > 0)).toBe(true);

  for (const socket of sockets) socket.isDead = true;
  await loom.run("send", "Two.");
  await loom.run("chat", "rename", "Renamed at the desk");
  await wake();
  await expect(thread(page)).toContainText("While you slept.");
  await expect(title(page)).toHaveText("Renamed at the desk");
});

test("a device that was revoked while it was offline forgets all that was said and typed", async ({
  loom,
  page,
  context,
  pair,
}) => {
  await loom.run("send", "The launch is a secret.");
  await pair();
  await workerIsActive(page);
  await resume(page);
  await expect.poll(() => stored(page)).toContain("launch is a secret");
  await context.setOffline(true);
  await page.reload();
  await tapSend(page, "Another secret.");
  await editor(page).fill("A secret draft");
  await loom.run("device", "revoke", (await loom.json("device", "list"))[0].id);
  await loom.run("down");
  await loom.run("up");

  await context.setOffline(false);
  await expect(title(page)).toHaveText("Sign in to Loom");
  await expect(page.getByText("This device was revoked")).toBeVisible();
  expect(await stored(page)).not.toMatch(/secret|loom_/);

  await page.goto((await loom.json("pair", "--detach"))[0].link);
  await resume(page);
  await expect(editor(page)).toHaveValue("");
  await tapSend(page, "Afresh.");
  await turnsEnded(page, 2);
  expect(await said(loom)).toEqual(["The launch is a secret.", "Afresh."]);
});

test("what an earlier sign-in left unsent goes only once the user has seen it", async ({
  loom,
  page,
  pair,
}) => {
  await loom.run("chat", "new");
  await pair();
  await resume(page);
  await loom.run("down");
  await expect(page.getByText("Loom is offline")).toBeVisible();
  await tapSend(page, "Delete the staging data.");
  rmSync(`${loom.env.LOOM_HOME}/devices.json`);
  await loom.run("up");
  await expect(page.getByText("does not know this device")).toBeVisible();

  await page.getByLabel("Pairing code").fill((await loom.json("pair", "--detach"))[0].code);
  await button(page, "Pair this device").tap();
  await expect(outbox(page)).toContainText("before this device signed in anew");
  await expect(button(page, "Agent: claude")).toBeEnabled();
  expect(await said(loom)).toEqual([]);
  await button(outbox(page), "Try again").tap();
  await turnsEnded(page, 1);
  expect(await said(loom)).toEqual(["Delete the staging data."]);
});

test("whatever takes the daemon's port gets neither the token nor a message", async ({
  loom,
  page,
  pair,
}) => {
  await loom.run("chat", "new");
  await pair();
  await workerIsActive(page);
  await resume(page);
  const token = await page.evaluate(
    () => JSON.parse(localStorage["loom.session"]).state.device.token,
  );
  await loom.run("down");
  const heard = [];
  const listen = (request) => heard.push(`${request.url} ${JSON.stringify(request.headers)}`);
  const leave = await takePort(
    page,
    (request, response) => {
      listen(request);
      response.end(JSON.stringify({ mac: "00".repeat(32), revoked: heard.length % 2 === 0 }));
    },
    listen,
  );
  await tapSend(page, "For the daemon alone.");
  await expect.poll(() => heard.length).toBeGreaterThan(5);
  await leave();
  expect(heard.filter((it) => !it.startsWith("/v1/proof ") || it.includes(token))).toEqual([]);

  await loom.run("up");
  await turnsEnded(page, 1);
});

test("a stranger's 401 locks the app only until its daemon is back, and loses no text", async ({
  loom,
  page,
  pair,
}) => {
  await loom.run("chat", "new");
  await pair();
  await resume(page);
  await loom.run("down");
  await tapSend(page, "Still to go.");
  await editor(page).fill("Half a thought");
  const leave = await takePort(page, (_, response) => response.writeHead(401).end());
  await expect(title(page)).toHaveText("Sign in to Loom");
  await leave();

  await loom.run("up");
  await turnsEnded(page, 1);
  expect(await said(loom)).toEqual(["Still to go."]);
  await expect(editor(page)).toHaveValue("Half a thought");
});

test("after a sleep the token waits for a new proof", async ({ loom, page, pair }) => {
  await loom.run("chat", "new");
  await pair();
  await resume(page);
  await page.route("**/v1/proof", (route) => route.fulfill({ json: { mac: "00" } }));
  await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
  await tapSend(page, "For the daemon alone.");
  await page.waitForResponse("**/v1/proof");
  expect(await said(loom)).toEqual([]);
  await page.unroute("**/v1/proof");
  await turnsEnded(page, 1);
});

test("a half-typed answer outlives a lost connection and a reload", async ({
  loom,
  page,
  pair,
}) => {
  await loom.script({ act: { question: { text: "Which store?", options: ["SQLite", "Redis"] } } });
  await loom.run("chat", "new");
  const setOffline = await cuttable(page);
  await pair();
  await resume(page);
  await tapSend(page, "Add a cache.");
  const [answer, notice] = [page.getByLabel("Your answer"), page.getByText("Loom is offline")];
  await answer.fill("A plain fi");
  await setOffline(true);
  await expect(notice).toBeVisible();
  await setOffline(false);
  await expect(notice).toHaveCount(0);
  await expect(answer).toHaveValue("A plain fi");
  await page.reload();
  await expect(answer).toHaveValue("A plain fi");

  await button(page, "Answer").tap();
  await turnsEnded(page, 1);
  expect((await lastRequest(loom)).text).toContain("A plain fi");
  expect(await page.evaluate(() => localStorage["loom.answers"])).not.toContain("A plain fi");
});

test("a read that fails after a reconnect is tried again", async ({ loom, page, pair }) => {
  await loom.run("chat", "new");
  const setOffline = await cuttable(page);
  await pair();
  await expect(group(page, "Resume")).toBeVisible();
  await setOffline(true);
  await expect(connection(page)).toContainText("Offline");
  await loom.run("chat", "rename", "Renamed at the desk");
  await page.route("**/cards*", (route) => route.abort(), { times: 3 });
  await setOffline(false);
  await expect(group(page, "Resume")).toContainText("Renamed at the desk");
});

const script = (page) => page.locator("script[type=module]");
const builds = (page) => page.evaluate(() => caches.keys());

/** Stops the daemon, and leaves the page on an earlier build. Returns the present one. */
async function fallBehind(loom, page) {
  const [current, old] = [await script(page).getAttribute("src"), "/app/assets/old.js"];
  const built = (path) => {
    const file = `../crates/server${path}`;
    return existsSync(file) ? readFileSync(file) : gunzipSync(readFileSync(`${file}.gz`));
  };
  const [build] = await builds(page);

  // The same app, as an earlier build with another first script.
  const earlier = {
    [old]: `import "${current}";`,
    "/app/": String(built("/app/index.html")).replace(current, old),
    "/app/worker.js": String(built("/app/worker.js"))
      .replace(build, "earlier")
      .replace('"files":[', `"files":["${old}",`),
  };
  const types = { js: "text/javascript", css: "text/css", svg: "image/svg+xml" };
  await loom.run("down");
  const leave = await takePort(page, ({ url }, response) => {
    if (!url.startsWith("/app/")) return response.writeHead(502).end();
    response.setHeader("Content-Type", types[url.split(".").at(-1)] ?? "text/html");
    response.end(earlier[url] ?? built(url));
  });
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await expect.poll(() => builds(page)).toEqual(["earlier"]);
  await leave();
  await page.reload();
  await expect(script(page)).toHaveAttribute("src", old);
  return { build, firstScript: current };
}

test.describe("when the daemon comes back with a new build", () => {
  test.beforeEach(async ({ loom, page, pair }) => {
    await loom.run("chat", "new");
    await pair();
    await workerIsActive(page);
    await resume(page);
  });

  test("the app moves to it by itself, and keeps the draft", async ({ loom, page }) => {
    const { build, firstScript } = await fallBehind(loom, page);
    await editor(page).fill("Half a thought");
    await editor(page).blur();

    await loom.run("up");
    await expect(script(page)).toHaveAttribute("src", firstScript);
    await expect(editor(page)).toHaveValue("Half a thought");
    expect(await builds(page)).toEqual([build]);
  });

  test("it does not wait for the old worker to give way", async ({ loom, page, context }) => {
    await context.serviceWorkers()[0].evaluate(() => {
      addEventListener("message", (event) => event.waitUntil(new Promise(() => {})));
    });
    await page.evaluate(() => navigator.serviceWorker.controller.postMessage("stay busy"));
    const { firstScript } = await fallBehind(loom, page);

    await loom.run("up");
    await expect(script(page)).toHaveAttribute("src", firstScript);
    const waiting = async () => (await navigator.serviceWorker.ready).waiting?.state;
    expect(await page.evaluate(waiting)).toBe("installed");
  });

  test("an update that fails is tried again", async ({ loom, page }) => {
    const { firstScript } = await fallBehind(loom, page);
    await page.evaluate(async () => {
      const registration = await navigator.serviceWorker.ready;
      registration.update = async () => {
        delete registration.update;
        throw new TypeError("the network is down");
      };
    });

    await loom.run("up");
    await expect(script(page)).toHaveAttribute("src", firstScript);
  });
});
