import {
  button,
  command,
  importChat,
  modelWasAsked,
  send,
  thread,
  turnsEnded,
} from "./support/actions";
import { expect, test } from "./support/test";

test("a client that drops mid-stream and misses pages of events ends up as a fresh load", async ({
  loom,
  page,
  open,
}) => {
  let isCut = false;
  const sockets = [];
  await page.routeWebSocket(/stream/, (socket) =>
    isCut ? socket.close() : sockets.push(socket, socket.connectToServer()),
  );
  await loom.addScripted("busy");
  await loom.script(
    { text: "Half of a reply", pausedBy: "cut" },
    { text: "Another one", pausedBy: "back" },
  );
  await open();
  await send(page, "Begin.");
  await expect(thread(page)).toContainText("Half");

  isCut = true;
  for (const socket of sockets) await socket.close();
  await loom.release("cut");
  await loom.run("send", "-a", "busy", "tools 300");
  await loom.run("send", "-a", "claude", "--detach", "And now?");
  await modelWasAsked(loom, 2);
  isCut = false;
  await expect(thread(page)).toContainText("Another");
  await loom.release("back");
  await expect(thread(page)).toContainText(/Another one.*Done/);

  // A window that is tall enough to draw every row.
  await page.setViewportSize({ width: 1440, height: 12_000 });
  const rows = page.locator("[data-row]");
  await expect(rows.first()).toContainText("Begin.");
  await expect(page.locator("[data-row=tool]")).toHaveCount(300);
  const resumed = await rows.allTextContents();
  expect(resumed.join()).toContain("Half of a reply");
  await page.reload();
  await expect.poll(() => rows.allTextContents()).toEqual(resumed);
});

test("an agent's text stays text, and loads nothing", async ({ loom, page, open }) => {
  await open();
  const image = new URL("/app/leak.png", page.url());
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await loom.script(
    `<img src="${image}" onerror="document.title='run'"> <b>bold</b>\n\n![secret](${image}) [click](javascript:alert(1))`,
  );
  await send(page, "<i>Hello</i>");
  await turnsEnded(page, 1);

  await expect(thread(page)).toContainText("<i>Hello</i>");
  await expect(thread(page)).toContainText("<b>bold</b>");
  const reply = page.locator("[data-row=text]");
  await expect(reply.locator("img, b")).toHaveCount(0);
  await expect(reply.getByRole("link")).toHaveText(["Image: secret"]);
  expect(requested).not.toContain(image.href);
  const { "content-security-policy": policy } = (await page.request.get(page.url())).headers();
  expect(policy).toMatch(/default-src 'none'; script-src 'self';/);
});

test("a long chat draws few rows, pages both ways, and is searched from the palette", async ({
  loom,
  page,
  open,
}) => {
  const text = (n) => (n === 40 ? "Mind the zebra." : `Message ${n}.`);
  await importChat(
    loom,
    Array.from({ length: 5_000 }, (_, n) => text(n)),
  );
  await open();
  await expect(thread(page).getByText("Message 4999.")).toBeInViewport();
  expect(await page.locator("[data-row]").count()).toBeLessThan(60);

  const scrollUntil = (number, by) =>
    expect(async () => {
      await thread(page).evaluate((list, by) => list.scrollBy(0, by), by);
      const numbers = (await page.locator("[data-row] p").allTextContents()).map((it) =>
        Number(/\d+/.exec(it)),
      );
      expect(Math.sign(by) * (numbers[0] - number)).toBeGreaterThan(0);
    }).toPass({ intervals: [20] });
  await scrollUntil(2_500, -1e6);
  await button(page, "Latest").click();
  await expect(thread(page).getByText("Message 4999.")).toBeInViewport();

  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("zebra");
  await expect(page.getByRole("option")).toContainText(["Mind the zebra."]);
  await page.keyboard.press("Enter");
  await page.reload();
  await expect(thread(page).getByText("Mind the zebra.")).toBeInViewport();
  await scrollUntil(2_500, 1e6);

  // The second time, the address is the same already.
  for (const _ of [1, 2]) {
    await command(page, "go to the start");
    await expect(thread(page).getByText("Message 0.")).toBeInViewport();
    await scrollUntil(100, 2_000);
  }
});

test("the first screen reads one page of a long chat, and fills the view", async ({
  loom,
  page,
  open,
}) => {
  const turn = (n) => [
    { type: "user", text: `Step ${n}.` },
    { type: "assistant", agent: "claude", text: `Done.\n\n\`\`\`rust\nlet step = ${n};\n\`\`\`` },
  ];
  await importChat(loom, Array.from({ length: 1_000 }, (_, n) => turn(n)).flat());
  await open();
  const reads = [];
  page.on("request", (it) => it.url().includes("/events") && reads.push(new URL(it.url()).search));
  await page.reload();
  await expect(thread(page).getByText("let step = 999;")).toBeInViewport();
  await expect(thread(page).getByText("Step 997.")).toBeInViewport();
  await expect(thread(page).locator(".hljs-keyword").last()).toHaveText("let");
  await expect.poll(() => thread(page).evaluate((list) => list.scrollTop)).toBeGreaterThan(3_000);
  await expect(thread(page).getByText("let step = 999;")).toBeInViewport();
  expect(reads).toEqual([expect.stringMatching(/^\?chat=\d+&limit=150$/)]);
});

test("the thread stays at its end as the window changes, and lets go for the reader", async ({
  loom,
  page,
  open,
}) => {
  const rows = Array.from({ length: 400 }, (_, n) => `| row ${n} | ${"cell ".repeat(n % 9)}|\n`);
  const output = "line\n".repeat(200);
  await importChat(loom, [
    { type: "user", text: "Make a table." },
    { type: "assistant", agent: "claude", text: `| Name | Cells |\n|---|---|\n${rows.join("")}` },
    { type: "tool", agent: "claude", name: "shell", input: "make", output, exit_code: 0 },
  ]);
  await open();
  const last = page.getByRole("cell", { name: "row 399" });
  for (const width of [1000, 1440, 920, 1440]) {
    await page.setViewportSize({ width, height: width / 2 + 200 });
    await expect(last).toBeInViewport();
    await expect(button(page, "Latest")).toBeHidden();
  }

  const fold = thread(page).getByRole("button", { name: /^make/ });
  await fold.click();
  await expect(button(page, "Latest")).toBeVisible();
  await expect(fold).toBeInViewport();
  await fold.click();
  await expect(button(page, "Latest")).toBeHidden();

  await thread(page).press("PageUp");
  await expect(last).not.toBeInViewport();
  await expect(button(page, "Latest")).toBeVisible();
});
