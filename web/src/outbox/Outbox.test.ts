import { expect, test } from "vitest";
import { Refusal, UNREACHABLE } from "../api/refusal";
import { Outbox, PREFIX } from "./Outbox";

/** As in a browser, its keys are its own properties. */
class Storage {
  getItem(key) {
    return this[key] ?? null;
  }
  setItem(key, value) {
    this[key] = value;
  }
  removeItem(key) {
    delete this[key];
  }
}

/** A daemon behind a network, which can lose a call on its way there or on its way back. */
class Daemon {
  requests = new Map();
  fault = () => undefined;
  refuses = () => false;

  isNative = async () => false;

  deliver = ({ id, message }) =>
    this.#call(() => {
      if (this.requests.has(id)) return;
      if (this.refuses(message.text)) throw new Refusal({ code: "invalid", message: "no" });
      this.requests.set(id, message.text);
    });

  withdraw = ({ id }) =>
    this.#call(() => {
      if (!this.requests.has(id)) throw new Refusal({ code: "not_found", message: "none" });
      this.requests.set(id, undefined);
    });

  get queue() {
    return [...this.requests.values()].filter(Boolean);
  }

  async #call(act) {
    await Promise.resolve();
    const fault = this.fault();
    if (fault !== "call") act();
    if (fault) throw new Refusal(UNREACHABLE);
  }
}

function setUp() {
  const [storage, daemon] = [new Storage(), new Daemon()];
  const open = () => new Outbox(storage, daemon);
  return { storage, daemon, open, outbox: open() };
}

const write = (outbox, text, chat = 1) =>
  outbox.add({ ids: { project: "p", chat }, origin: { cwd: "/" }, message: { text } });

test("a message whose answer was lost goes again after a reload, under the same id", async () => {
  const { daemon, outbox, open } = setUp();
  const id = write(outbox, "once");
  daemon.fault = () => "answer";
  expect(await outbox.flush()).toBe(false);
  expect(outbox.takeBack(id)).toEqual([]);

  daemon.fault = () => undefined;
  expect(await open().flush()).toBe(true);
  expect([...daemon.requests]).toEqual([[id, "once"]]);
  expect(outbox.read()).toEqual([]);
});

test("the same text, written twice, is two requests", async () => {
  const { daemon, outbox } = setUp();
  expect(write(outbox, "yes")).not.toBe(write(outbox, "yes"));
  await outbox.flush();
  expect(daemon.queue).toEqual(["yes", "yes"]);
});

test.each(["call", "answer"])("one that is cancelled after a lost %s never runs", async (fault) => {
  const { daemon, outbox } = setUp();
  const id = write(outbox, "oops");
  daemon.fault = () => fault;
  await outbox.flush();
  outbox.cancel(id);
  daemon.fault = () => undefined;
  await outbox.flush();
  expect([daemon.queue, outbox.read()]).toEqual([[], []]);
});

test("one that is cancelled on its way is withdrawn when it has arrived", async () => {
  const { daemon, outbox } = setUp();
  const id = write(outbox, "oops");
  daemon.fault = () => outbox.cancel(id);
  await outbox.flush();
  expect([daemon.requests.size, daemon.queue, outbox.read()]).toEqual([1, [], []]);
});

test("a refusal keeps the message, and holds up only its own chat", async () => {
  const { daemon, outbox } = setUp();
  daemon.refuses = (text) => text === "first";
  const id = write(outbox, "first");
  write(outbox, "second");
  write(outbox, "elsewhere", 2);
  expect(await outbox.flush()).toBe(true);
  expect(daemon.queue).toEqual(["elsewhere"]);
  expect(outbox.find(id).problem.message).toBe("no");

  daemon.refuses = () => false;
  outbox.retry(id);
  await outbox.flush();
  expect(daemon.queue).toEqual(["elsewhere", "first", "second"]);
});

test("one that another tab cancels on its way is withdrawn when it has arrived", async () => {
  const { storage, daemon, outbox: other } = setUp();
  const id = write(other, "oops");
  const deliver = async (letter) => {
    other.cancel(id);
    await other.flush();
    expect(other.read()).toEqual([]);
    return daemon.deliver(letter);
  };
  await new Outbox(storage, { ...daemon, deliver }).flush();
  expect([daemon.requests.size, daemon.queue, other.read()]).toEqual([1, [], []]);
});

test("taking a message back takes its chat's later ones too", () => {
  const { outbox } = setUp();
  const [, id] = ["before", "edited", "after"].map((text) => write(outbox, text));
  write(outbox, "elsewhere", 2);
  const texts = (letters) => letters.map((it) => it.message.text);
  expect(texts(outbox.takeBack(id))).toEqual(["edited", "after"]);
  expect(texts(outbox.read())).toEqual(["before", "elsewhere"]);
});

test("whether it is a command is decided once, before it first leaves", async () => {
  const { daemon, outbox, open } = setUp();
  const id = write(outbox, "/compact");
  daemon.isNative = async () => true;
  daemon.fault = () => "answer";
  await outbox.flush();
  expect(outbox.find(id).message.native).toBe(true);

  daemon.isNative = () => Promise.reject(new Refusal({ code: "agent_failed", message: "no" }));
  daemon.fault = () => undefined;
  await open().flush();
  expect([daemon.queue, outbox.read()]).toEqual([["/compact"], []]);
});

test("a lookup that hangs holds up no other chat, and leaves its message editable", async () => {
  const { daemon, outbox } = setUp();
  daemon.isNative = ({ ids }) => new Promise((resolve) => ids.chat === 2 && resolve(false));
  const id = write(outbox, "/compact");
  write(outbox, "elsewhere", 2);
  void outbox.flush();
  await expect.poll(() => daemon.queue).toEqual(["elsewhere"]);
  expect(outbox.takeBack(id)).toHaveLength(1);
});

test("a 401 does not pass for the refusal of a message that may have arrived", async () => {
  const { daemon, outbox } = setUp();
  const id = write(outbox, "once");
  daemon.deliver = () => Promise.reject(new Refusal({ code: "unauthorized", message: "who?" }));
  expect([await outbox.flush(), outbox.find(id).state]).toEqual([false, "posted"]);
});

test("a message that cannot be stored is refused, and not sent", async () => {
  const { storage, daemon, outbox } = setUp();
  Object.defineProperty(storage, "setItem", {
    value() {
      throw new Error("quota");
    },
  });
  expect(() => write(outbox, "long")).toThrow("no room");
  await outbox.flush();
  expect(daemon.queue).toEqual([]);
});

test.each(["", "{", "null", "[]", '{"id":"a"}'])("a damaged letter stops no other: %s", (json) => {
  const { storage, outbox } = setUp();
  storage.setItem(`${PREFIX}damaged`, json);
  const id = write(outbox, "sound");
  expect(outbox.read().map((it) => it.id)).toEqual([id]);
});

test("through losses, reloads and two tabs, what is not cancelled runs once and in order", async () => {
  for (let seed = 1; seed <= 200; seed++) {
    let state = seed;
    const below = (limit) => {
      state = (state * 48_271) % 2_147_483_647;
      return state % limit;
    };
    const { daemon, open } = setUp();
    daemon.fault = () => ["call", "answer"][below(4)];
    const [tabs, wanted, rounds] = [[open(), open()], new Map(), []];
    for (let step = 0; step < 60; step++) {
      const [index, act] = [below(2), below(8)];
      const [tab, text] = [tabs[index], `message ${step}`];
      if (act < 2) wanted.set(write(tab, text), text);
      else if (act < 5) rounds.push(tab.flush());
      else if (act < 6) tabs[index] = open();
      else if (act < 7) await Promise.resolve();
      else {
        await Promise.all(rounds);
        const letter = tab.read().at(-below(2));
        if (letter && wanted.delete(letter.id)) tab.cancel(letter.id);
      }
    }
    await Promise.all(rounds);
    while (!(await tabs[0].flush()));
    expect(daemon.queue, `seed ${seed}`).toEqual([...wanted.values()]);
    expect(tabs[1].read()).toEqual([]);
  }
});

test("each letter that is held waits for the user, and one that had arrived runs once", async () => {
  const { daemon, outbox } = setUp();
  const [arrived, unsent] = [write(outbox, "arrived"), write(outbox, "unsent")];
  daemon.fault = () => "answer";
  await outbox.flush();
  daemon.fault = () => undefined;

  outbox.holdAll();
  expect(outbox.find(arrived).problem.message).toContain("may have arrived");
  outbox.retry(arrived);
  await outbox.flush();
  expect(daemon.queue).toEqual(["arrived"]);
  outbox.retry(unsent);
  await outbox.flush();
  expect(daemon.queue).toEqual(["arrived", "unsent"]);
});
