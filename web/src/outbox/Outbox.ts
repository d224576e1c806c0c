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
  deliver: (letter: Letter) => Promise<unknown>;
  withdraw: (letter: Letter) => Promise<unknown>;
}

/** Each letter has a key of its own, so that no tab writes over another's. */
export const PREFIX = "loom.outbox.";

const FULL: Problem = {
  code: "storage",
  message: "this browser has no room to keep the message until it is sent",
  hint: "Attach long text as a file, or clear some drafts.",
};

export class Outbox {
  /** Oldest first. */
  readonly store = createStore<{ letters: Letter[] }>(() => ({ letters: [] }));
  #round: Promise<unknown> = Promise.resolve();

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
    if (this.find(id)?.state === "posted") this.#change(id, { state: "cancelled" });
    else this.takeBack(id);
  }

  /** Removes a letter that the daemon is known not to have. */
  takeBack(id: string): Letter | undefined {
    const letter = this.find(id);
    if (!letter || !isOurs(letter)) return undefined;
    this.#remove(id);
    return letter;
  }

  retry(id: string): void {
    if (this.find(id)?.state === "refused") this.#change(id, { state: "unsent" });
  }

  clear(): void {
    for (const { id } of this.read()) this.#remove(id);
  }

  /** Posts what is due, in order. It says whether the daemon answered for all of that. */
  flush(): Promise<boolean> {
    const round = this.#round.then(async () => {
      for (let letter = due(this.read()); letter; letter = due(this.read()))
        if (!(await this.#settle(letter))) return false;
      return true;
    });
    this.#round = round.catch(() => {});
    return round;
  }

  async #settle(letter: Letter): Promise<boolean> {
    const { id } = letter;
    const isCancelled = letter.state === "cancelled";
    if (!isCancelled) this.#change(id, { state: "posted" });
    const problem = await this.post[isCancelled ? "withdraw" : "deliver"](letter).then(
      () => undefined,
      problemOf,
    );
    if (problem?.code === "unavailable") return false;
    // It was cancelled while it was on its way.
    if (!isCancelled && this.find(id)?.state === "cancelled") return true;
    if (problem && !isCancelled) this.#change(id, { state: "refused", problem });
    else this.#remove(id);
    return true;
  }

  #change(id: string, change: Partial<Letter>): void {
    const letter = this.find(id);
    if (letter) this.#write({ ...letter, problem: undefined, ...change });
  }

  #write(letter: Letter): void {
    try {
      this.storage.setItem(PREFIX + letter.id, JSON.stringify(letter));
    } catch {
      throw new Refusal(FULL);
    }
    this.read();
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

function due(letters: Letter[]): Letter | undefined {
  return letters.find((it) => it.state !== "refused" && !isBlocked(it, letters));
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
