// Measures the app's loads and longest tasks, for `cargo xtask bench web`. Prints JSON.

import { browser, page, reload, signIn } from "./support/stopwatch.js";

await page.addInitScript(() => {
  window.longest = 0;
  new PerformanceObserver((tasks) => {
    window.longest = Math.max(window.longest, ...tasks.getEntries().map((task) => task.duration));
  }).observe({ type: "longtask" });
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

  await reload();
  await page.waitForLoadState("networkidle");
  const reply = await longestTaskDuring(() => sendAndAwait("Go on.", "The end"));
  await page.getByRole("button", { name: /^Agent: / }).click();
  await page.getByRole("menuitemradio", { name: "scripted" }).click();
  const commands = await longestTaskDuring(() => sendAndAwait("logs 3000", "2999"));

  return { scrolling, streaming: Math.max(reply, commands) };
}

await signIn();
await page.waitForLoadState("networkidle");
const scriptBytes = await page.evaluate(() =>
  performance
    .getEntriesByType("resource")
    .filter(({ name }) => name.endsWith(".js"))
    .reduce((sum, script) => sum + script.encodedBodySize, 0),
);

const loads = [];
while (loads.length < 20) {
  loads.push(await reload());
  await page.waitForLoadState("networkidle");
}

console.log(JSON.stringify({ scriptBytes, loads, ...(await longestTasks()) }));
await browser.close();
