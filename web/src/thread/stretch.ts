// The stretch of a chat's log that the thread holds, and how frames and pages change it.

import type { Delta, Event, Frame } from "../api/schema";

export interface Stretch {
  /** Without a gap, oldest first. */
  events: Event[];
  /** Text that is still being written, each from its start. */
  drafts: Delta[];
  hasOlder: boolean;
  /** If not, it reaches the log's end, and follows it. */
  hasNewer: boolean;
  /** Its last change was at its start, so the view has to hold on to its end. */
  movedAtStart: boolean;
}

/** Beyond this many events, those that are far from the view are let go. */
export const HELD = 2_000;

export function lastId({ events }: Stretch): number {
  return events.at(-1)?.id ?? 0;
}

export function withFrames(stretch: Stretch, frames: Frame[]): Stretch {
  const fresh: Event[] = [];
  let { drafts } = stretch;
  for (const frame of frames) {
    if (frame.type === "delta") {
      drafts = withDelta(drafts, frame);
    } else if (frame.type === "event" && frame.event.id > (fresh.at(-1)?.id ?? lastId(stretch))) {
      fresh.push(frame.event);
      drafts = drafts.filter((draft) => !replaces(frame.event, draft));
    }
  }
  const events = fresh.length > 0 ? stretch.events.concat(fresh) : stretch.events;
  return { ...stretch, events, drafts, movedAtStart: false };
}

export function withOlder(stretch: Stretch, page: Event[]): Stretch {
  return {
    ...stretch,
    events: page.concat(stretch.events),
    hasOlder: isPrecededBy(page),
    movedAtStart: true,
  };
}

export function withNewer(stretch: Stretch, page: Event[]): Stretch {
  return {
    ...stretch,
    events: stretch.events.concat(page),
    hasNewer: page.length > 0,
    movedAtStart: false,
  };
}

export function withoutOldest(stretch: Stretch): Stretch {
  return {
    ...stretch,
    events: stretch.events.slice(-HELD / 2),
    hasOlder: true,
    movedAtStart: true,
  };
}

export function withoutNewest(stretch: Stretch): Stretch {
  return {
    ...stretch,
    events: stretch.events.slice(0, HELD / 2),
    drafts: [],
    hasNewer: true,
    movedAtStart: false,
  };
}

/** Whether anything comes before a page. */
export function isPrecededBy([first]: Event[]): boolean {
  return first !== undefined && first.kind !== "chat_created";
}

function withDelta(drafts: Delta[], delta: Delta): Delta[] {
  const draft = drafts.find((it) => it.run === delta.run && it.channel === delta.channel);
  if (!draft) return [...drafts, delta];
  const text = delta.offset === 0 ? delta.text : draft.text + delta.text;
  return drafts.map((it) => (it === draft ? { ...draft, text } : it));
}

function replaces(event: Event, { run, channel }: Delta): boolean {
  if (event.run !== run) return false;
  if (event.kind === "message") return channel === "message" && event.role === "assistant";
  return event.kind === channel || event.kind === "run_ended";
}
