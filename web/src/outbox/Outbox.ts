// Messages on their way to the daemon. Each is stored with its request id before it is first sent,
// and sent under that id until an answer comes, so it runs once whatever the network does.

import { createStore } from "zustand";
import { problemOf, Refusal } from "../api/refusal";
import { newRequestId } from "../api/requestId";
import type { NewMessage, Origin, Problem } from "../api/schema";

export interface Letter {
  /** That of its request. */
  id: string;
  ids: { project: string; chat: number };
  origin: Origin;
  message: NewMessage;
  written: number;
  /** The daemon may have one that is `posted`, or that was `cancelled` after that. */
  state: "unsent" | "posted" | "cancelled" | "refused";
  /** Why it was refused. */
  problem?: Problem;
}

/** The way to the daemon. Each call throws a `Refusal`. */
export interface Post {
  /** Whether it is one of its agent's own commands. */
  isNative: (letter: Letter) => Promise<boolean>;
  deliver: (letter: Letter) => Promise<unknown>;
  withdraw: (letter: Letter) => Promise<unknown>;
}

/** Each letter has a key of its own, so that no tab writes over another's. */
export const PREFIX = "loom.outbox.";

/** The ids of the last letters that were cancelled, for a tab that is still posting one. */
const CANCELLED = "loom.cancelled";
const CANCELLED_KEPT = 50;

const FULL: Problem = {
  code: "storage",
  message: "this browser has no room to keep the message until it is sent",
  hint: "Attach long text as a file, or clear some drafts.",
};

const HELD: Record<"unsent" | "posted", Problem> = {
  unsent: {
    code: "forbidden",
    message: "it was written before this device signed in anew",
    hint: "Try again if you still want it sent.",
  },
  posted: {
    code: "forbidden",
    message: "it left before this device signed in anew, and may have arrived",
    hint: "Try again sends it only if it did not.",
  },
};

export class Outbox {
  /** Oldest first. */
  readonly store = createStore<{ letters: Letter[] }>(() => ({ letters: [] }));
  /** The last one of each chat. */
  readonly #rounds = new Map<string, Promise<unknown>>();

  constructor(
    private readonly storage: Storage,
    private readonly post: Post,
  ) {
    this.read();
  }

  /** The letters as they are stored now. Another tab may have changed them. */
  read(): Letter[] {
    const letters = Object.keys(this.storage)
      .flatMap((key) => (key.startsWith(PREFIX) ? parsed(this.storage.getItem(key)) : []))
      .sort((a, b) => a.written - b.written);
    this.store.setState({ letters });
    return letters;
  }

  find(id: string): Letter | undefined {
    return this.read().find((letter) => letter.id === id);
  }

  /** Returns its id. It throws if the letter would not survive a reload. */
  add(content: Pick<Letter, "ids" | "origin" | "message">): string {
    // The clock may have been set back.
    const written = Math.max(Date.now(), (this.read().at(-1)?.written ?? 0) + 1);
    const id = newRequestId();
    this.#write({ ...content, id, written, state: "unsent" });
    return id;
  }

  /** One that the daemon may have is withdrawn there, once it answers. */
  cancel(id: string): void {
    const letter = this.find(id);
    if (letter && isOurs(letter)) this.#remove(id);
    else if (letter) {
      this.#set(CANCELLED, [...this.#cancelled(), id].slice(-CANCELLED_KEPT).join(" "));
      this.#change(id, { state: "cancelled" });
    }
  }

  /** A letter and its chat's later ones. */
  from(id: string): Letter[] {
    const first = this.find(id);
    if (!first) return [];
    return this.read().filter((it) => isFor(it, first.ids) && it.written >= first.written);
  }

  /** Removes a letter that the daemon is known not to have, and those that would overtake it. */
  takeBack(id: string): Letter[] {
    const letters = this.from(id).filter(isOurs);
    if (letters[0]?.id !== id) return [];
    for (const letter of letters) this.#remove(letter.id);
    return letters;
  }

  retry(id: string): void {
    if (this.find(id)?.state === "refused") this.#change(id, { state: "unsent" });
  }

  /** None of the letters goes until the user has seen it, and tries it again. */
  holdAll(): void {
    for (const { id, state } of this.read()) {
      if (state === "unsent" || state === "posted")
        this.#change(id, { state: "refused", problem: HELD[state] });
    }
  }

  /** Posts what is due, each chat's in order. It says whether the daemon answered for all of that. */
  async flush(): Promise<boolean> {
    const chats = new Map(this.read().map(({ ids }) => [`${ids.project}/${ids.chat}`, ids]));
    const rounds = [...chats].map(([key, ids]) => {
      const round = Promise.allSettled([this.#rounds.get(key)]).then(() => this.#drain(ids));
      this.#rounds.set(key, round);
      return round;
    });
    return (await Promise.all(rounds)).every(Boolean);
  }

  async #drain(ids: Letter["ids"]): Promise<boolean> {
    for (;;) {
      const letter = this.read().find((it) => isFor(it, ids));
      if (!letter || letter.state === "refused") return true;
      if (!(await this.#advance(letter))) return false;
    }
  }

  /** Each step says whether the daemon answered. */
  #advance(letter: Letter): Promise<boolean> {
    if (letter.state === "cancelled") return this.#withdraw(letter);
    return letter.message.native === undefined ? this.#classify(letter) : this.#deliver(letter);
  }

  /** Once, before it first leaves, so that only the daemon's answer to it can refuse it later. */
  async #classify(letter: Letter): Promise<boolean> {
    const { id, message } = letter;
    const change = await this.post.isNative(letter).then<Partial<Letter>, Partial<Letter>>(
      (native) => ({ message: { ...message, native } }),
      (error) => ({ state: "refused", problem: problemOf(error) }),
    );
    if (isUnanswered(change.problem)) return false;
    // Another tab may have been quicker.
    const now = this.find(id);
    if (now?.message.native === undefined && now?.state !== "refused") this.#change(id, change);
    return true;
  }

  async #deliver(letter: Letter): Promise<boolean> {
    const { id } = letter;
    this.#change(id, { state: "posted" });
    const problem = await this.post.deliver(letter).then(() => undefined, problemOf);
    // Another tab may have asked for it before it arrived, and taken it for withdrawn.
    if (this.#cancelled().includes(id)) this.#write({ ...letter, state: "cancelled" });
    else if (!problem) this.#remove(id);
    else if (!isUnanswered(problem)) this.#change(id, { state: "refused", problem });
    return !isUnanswered(problem);
  }

  async #withdraw(letter: Letter): Promise<boolean> {
    const problem = await this.post.withdraw(letter).then(() => undefined, problemOf);
    if (!isUnanswered(problem)) this.#remove(letter.id);
    else if (this.#cancelled().includes(letter.id)) this.#write(letter);
    return !isUnanswered(problem);
  }

  #cancelled(): string[] {
    return this.storage.getItem(CANCELLED)?.split(" ") ?? [];
  }

  #change(id: string, change: Partial<Letter>): void {
    const letter = this.find(id);
    if (letter) this.#write({ ...letter, problem: undefined, ...change });
  }

  #write(letter: Letter): void {
    this.#set(PREFIX + letter.id, JSON.stringify(letter));
    this.read();
  }

  #set(key: string, value: string): void {
    try {
      this.storage.setItem(key, value);
    } catch {
      throw new Refusal(FULL);
    }
  }

  #remove(id: string): void {
    this.storage.removeItem(PREFIX + id);
    this.read();
  }
}

/** Whether the daemon is known not to have it. */
export function isOurs({ state }: Letter): boolean {
  return state === "unsent" || state === "refused";
}

export function isFor({ ids }: Letter, { project, chat }: Letter["ids"]): boolean {
  return ids.project === project && ids.chat === chat;
}

/** A later message of a chat may build on one that was refused, so it waits for that. */
export function isBlocked(letter: Letter, letters: Letter[]): boolean {
  return letters.some(
    (it) => it.state === "refused" && it.written < letter.written && isFor(it, letter.ids),
  );
}

/** Such a problem says nothing of the letter, which an earlier attempt may have delivered. */
export function isUnanswered(problem?: Problem): boolean {
  return problem?.code === "unavailable" || problem?.code === "unauthorized";
}

/** What is not a letter must not stop those that are. */
function parsed(json: string | null): Letter[] {
  try {
    const letter: Letter = JSON.parse(json ?? "");
    return letter.id && letter.ids.project && letter.message.text !== undefined ? [letter] : [];
  } catch {
    return [];
  }
}
