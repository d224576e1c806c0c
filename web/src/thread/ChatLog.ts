import { createStore } from "zustand";
import type { Event, Frame } from "../api/schema";
import { keepOpen, type Socket } from "../api/socket";
import { lastPage, page, pagesAround } from "./pages";
import {
  HELD,
  isPrecededBy,
  lastId,
  type Stretch,
  withFrames,
  withNewer,
  withOlder,
  withoutNewest,
  withoutOldest,
} from "./stretch";

/** After a frame, those of this long are applied together, so that a stream costs few renders. */
const BATCH_MILLIS = 40;
/** After more events at once than a window shows, nobody is reading along. */
const FLOOD = { events: 30, millis: 250 };

export interface LogState {
  stretch?: Stretch;
  /** Counts the stretches, each of which is a new list to the view. */
  epoch: number;
  /** The event that this one was opened at. */
  at?: number;
  /** Counts the times that the view was asked to go to the end. */
  returns: number;
  error?: unknown;
}

/** Loads a stretch of one chat, and follows the chat while that reaches its end. */
export class ChatLog {
  readonly store = createStore<LogState>(() => ({ epoch: 0, returns: 0 }));
  #socket?: Socket;
  #frames: Frame[] = [];
  /** Rises whenever the loads that are under way are no longer wanted. */
  #turn = 0;
  #isPaging = false;
  #nextFlush = 0;

  constructor(private readonly ids: { project: string; chat: number }) {}

  /** Starts over, around an event or else at the end. */
  async open(at?: number): Promise<void> {
    this.close();
    await this.#load(
      () => (at === undefined ? lastPage(this.ids) : pagesAround(this.ids, at)),
      (events) => {
        const stretch = {
          events,
          drafts: [],
          hasOlder: isPrecededBy(events),
          hasNewer: at !== undefined,
          movedAtStart: false,
        };
        this.store.setState(({ epoch }) => ({ epoch: epoch + 1, returns: 0, at, stretch }));
      },
    );
  }

  close(): void {
    this.#turn++;
    this.#unfollow();
  }

  toEnd(): void {
    if (this.store.getState().stretch?.hasNewer) void this.open();
    else this.store.setState(({ returns }) => ({ returns: returns + 1 }));
  }

  /** The view is near the stretch's start. */
  async nearStart(): Promise<void> {
    const { stretch } = this.store.getState();
    if (!stretch?.hasOlder || this.#isPaging) return;
    if (stretch.events.length > HELD) {
      this.#unfollow();
      return this.#change(withoutNewest);
    }
    await this.#load(
      () => page(this.ids, { before: stretch.events[0]?.id }),
      (events) => this.#change((now) => withOlder(now, events)),
    );
  }

  /** The view is near the stretch's end. */
  async nearEnd(): Promise<void> {
    const { stretch } = this.store.getState();
    if (!stretch || this.#isPaging) return;
    if (stretch.events.length > HELD) return this.#change(withoutOldest);
    if (!stretch.hasNewer) return;
    await this.#load(
      () => page(this.ids, { since: lastId(stretch) }),
      (events) => this.#change((now) => withNewer(now, events)),
    );
  }

  async #load(read: () => Promise<Event[]>, apply: (events: Event[]) => void): Promise<void> {
    const turn = this.#turn;
    this.#isPaging = true;
    const outcome = await read().then(
      (events) => ({ events }),
      (error: unknown) => ({ error }),
    );
    if (turn !== this.#turn) return;
    this.#isPaging = false;
    if ("error" in outcome) return this.store.setState(outcome);
    this.store.setState({ error: undefined });
    apply(outcome.events);
    if (!this.store.getState().stretch?.hasNewer) this.#socket ??= this.#follow();
  }

  #follow(): Socket {
    const { project, chat } = this.ids;
    return keepOpen<Frame>({
      path: () => `/v1/projects/${project}/stream?chat=${chat}&since=${this.#cursor()}`,
      onMessage: (frame) => {
        if (this.#frames.push(frame) > 1) return;
        setTimeout(() => this.#flush(), this.#nextFlush - performance.now());
      },
      onDrop: () => this.#checkHistory().catch(() => {}),
    });
  }

  #unfollow(): void {
    this.#socket?.close();
    this.#socket = undefined;
    this.#frames = [];
  }

  /** A backup may have replaced the log with a shorter one, which refuses the cursor. */
  async #checkHistory(): Promise<void> {
    const [turn, cursor] = [this.#turn, this.#cursor()];
    const [last] = await page(this.ids, { since: cursor - 1, before: cursor + 1 });
    if (!last && turn === this.#turn) await this.open();
  }

  #cursor(): number {
    const { stretch } = this.store.getState();
    return stretch ? lastId(stretch) : 0;
  }

  #flush(): void {
    const frames = this.#frames.splice(0);
    if (frames.length === 0) return;
    const isFlood = frames.filter(({ type }) => type === "event").length > FLOOD.events;
    this.#nextFlush = performance.now() + (isFlood ? FLOOD.millis : BATCH_MILLIS);
    this.#change((stretch) => withFrames(stretch, frames));
    // The view has stayed far behind. It gets the rest when it comes to it.
    if ((this.store.getState().stretch?.events.length ?? 0) > 3 * HELD) {
      this.#unfollow();
      this.#change((stretch) => ({ ...stretch, drafts: [], hasNewer: true }));
    }
  }

  #change(change: (stretch: Stretch) => Stretch): void {
    this.store.setState(({ stretch }) => ({ stretch: stretch && change(stretch) }));
  }
}
