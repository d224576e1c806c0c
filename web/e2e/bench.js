// Measures the app at a sign-in link, for `cargo xtask bench web` and `scale`. Prints JSON.

import { chromium } from "@playwright/test";

const browser = await chromium.launch({
  executablePath: process.env.LOOM_TEST_BROWSER,
  args: ["--disable-gpu", "--disable-quic"],
});
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(120_000);

await page.addInitScript(() => {
  window.longest = 0;
  new PerformanceObserver((tasks) => {
    window.longest = Math.max(window.longest, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: "longtask" });
  // The frame in which the chat's last row and the composer are both on the screen.
  window.usable = new Promise(function look(resolve) {
    const last = document.querySelector("[data-row=end]");
    const isShown =
      last?.checkVisibility({ visibilityProperty: true }) &&
      last.getBoundingClientRect().top < innerHeight;
    const isParsed = !document.querySelector("[aria-busy=true]");
    if (isShown && isParsed && document.querySelector("textarea")) resolve(performance.now());
    else requestAnimationFrame(() => look(resolve));
  });
});

async function longestTaskDuring(work) {
  await page.evaluate("longest = 0");
  await work();
  return page.evaluate("longest");
}

/** Playwright's own waits would read the whole page again and again, and be measured too. */
async function sendAndAwait(text, ending) {
  await page.focus("textarea");
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
  await page.waitForFunction(
    (ending) =>
      new RegExp(`${ending}.*Done[^"]*$`, "s").test(
        document.querySelector("[aria-label=Thread]").textContent,
      ),
    ending,
    { polling: 200 },
  );
}

async function longestTasks() {
  const scrolling = await longestTaskDuring(() =>
    page.evaluate(async () => {
      const thread = document.querySelector("[aria-label=Thread]");
      for (let frame = 0; frame < 1_500; frame++) {
        thread.scrollBy(0, -150);
        await new Promise(requestAnimationFrame);
      }
    }),
  );

  await page.reload();
  await page.evaluate("usable");
  await page.waitForLoadState("networkidle");
  const reply = await longestTaskDuring(() => sendAndAwait("Go on.", "The end"));
  await page.getByRole("button", { name: /^Agent: / }).click();
  await page.getByRole("menuitemradio", { name: "scripted" }).click();
  const commands = await longestTaskDuring(() => sendAndAwait("logs 3000", "2999"));

  return { scrolling, streaming: Math.max(reply, commands) };
}

await page.goto(process.argv[2]);
await page.evaluate("usable");
await page.waitForLoadState("networkidle");
const scriptBytes = await page.evaluate(() =>
  performance
    .getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js"))
    .reduce((sum, script) => sum + script.encodedBodySize, 0),
);

const loads = [];
while (loads.length < 20) {
  await page.reload({ waitUntil: "commit" });
  loads.push(await page.evaluate("usable"));
  await page.waitForLoadState("networkidle");
}

const tasks = process.argv.includes("--only-loads") ? {} : await longestTasks();
console.log(JSON.stringify({ scriptBytes, loads, ...tasks }));
await browser.close();
