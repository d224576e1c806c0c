// Times the app's features, for `cargo xtask scale`. A line of input has a feature and some
// words. It is answered with the milliseconds that this took, in a page that was just loaded.

import { createInterface } from "node:readline";
import { browser, page, reload, signIn, time } from "./support/stopwatch.js";

const THREAD = "[aria-label=Thread]";
const HIT = "[role=option]:has(.lucide-text-search)";

const last = (role, name) => page.getByRole(role, { name }).last();
const click = (role, name) => () => last(role, name).click();
const press = (keys) => () => page.keyboard.press(keys);
const write = (text) => page.keyboard.insertText(text);
const submit = (name) =>
  page.getByRole("dialog").getByRole("button", { name, exact: true }).click();

/** Each is given the words. */
const FEATURES = {
  open: () => reload(home),
  chats: () => loadUntil("a[aria-current=page][title]"),
  "old-events": () => command("Go to the start", `${THREAD} [aria-current]`),
  search,
  hit: (words) => search(words).then(() => time(press("Enter"), `${THREAD} [aria-current]`)),
  ledger: () => command("Brain: Ledger", "main article:not([aria-label])"),
  usage: () => command("Brain: Usage", "main td", "scripted"),
  async pin(words) {
    await turn("say", words);
    return time(() => last("button", /^Pin$/).press("Enter"), "[aria-live]", "Pinned\\. Every");
  },
  remember,
  async recall(words) {
    await remember(words);
    await last("searchbox").focus();
    return time(() => write(words), "main", `Best matches · \\d+Keep ${words}`);
  },
  send: (words) => turn("say", words),
  async handoff(words) {
    await handOff("second").then(() => turn("say Away", words));
    return handOff("scripted").then(() => turn("say Back", words));
  },
  diff: (words) =>
    edit(words).then(() => time(click("link", "Updated"), "[aria-label=Diff]", words)),
  board: (words) => edit(words).then(() => time(click("link", "Board"), "article[draggable]")),
  undo: (words) =>
    edit(words).then(() => time(click("button", "Undo"), THREAD, `${words}.*Reverted`)),
  async packet() {
    // This one has no session, so it lacks the whole chat.
    await handOff("claude");
    const taken = await time(click("button", "Preview the next packet"), "aside pre");
    await handOff("scripted");
    return taken;
  },
  async route(words) {
    await share(words, "Run as a route");
    return time(() => submit("Start the route"), THREAD, `${words}.*Route done`);
  },
  async compare(words) {
    await share(words, "Compare agents");
    return time(() => submit("Compare"), "[aria-label=Comparison]", `(completed${words}.*){2}`);
  },
  // A fork has its chat's messages, and none of its runs.
  fork: () => command("Fork this chat", `${THREAD}:not(:has([data-row=end])) [data-row=user]`),
};

async function loadUntil(selector) {
  await page.goto(home, { waitUntil: "commit" });
  return page.evaluate((selector) => timeUntil(selector), selector);
}

async function openPalette() {
  await page.keyboard.press("ControlOrMeta+k");
  await last("combobox", "Search and commands").focus();
}

async function command(name, ...answer) {
  await openPalette().then(() => write(name));
  return time(press("Enter"), ...answer);
}

function handOff(agent) {
  return command(`Hand off to ${agent}`, `button[aria-label="Agent: ${agent}"]`);
}

async function search(words) {
  await openPalette();
  return time(() => write(words), HIT);
}

async function remember(words) {
  await command("Brain: Memories", "[type=search]");
  await click("button", "Remember")();
  await last("textbox", /^Memory/).fill(`Keep ${words}.`);
  // These are listed first.
  await page.getByLabel("Kind").selectOption("constraint");
  return time(() => submit("Save"), "main article", words);
}

async function turn(step, words) {
  await last("textbox", "Message").fill(`${step} ${words}`);
  return time(press("Enter"), THREAD, `${step} ${words}.*Done`);
}

function edit(words) {
  return turn("shell >> file echo", words);
}

async function share(words, way) {
  await last("textbox", "Message").fill(`say ${words}`);
  await click("button", "Other ways to send")();
  await click("menuitem", way)();
  for (const agent of ["second", "scripted"]) await submit(agent);
}

await signIn();
const home = page.url();
for await (const line of createInterface(process.stdin)) {
  const [feature, ...words] = line.split(" ");
  await reload(home);
  // The thread goes on filling in its earlier rows, and no user is quicker than that.
  await page.waitForTimeout(250);
  console.log(await FEATURES[feature](words.join(" ")));
}
await browser.close();
