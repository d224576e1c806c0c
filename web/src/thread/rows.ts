// Events as the rows of a thread. A kind of event that is not named here gets none.

import type { Delta, Event, Settlement } from "../api/schema";
import { sections } from "../markdown/sections";
import { type Note, noteOf } from "./notes";

export type EventOf<Kind extends Event["kind"]> = Extract<Event, { kind: Kind }>;

export type Row = { key: string; id: number } & (
  | { type: "user"; event: EventOf<"message" | "command">; request?: string; withdrawn?: boolean }
  | { type: "handoff"; event: EventOf<"packet_prepared">; from?: string }
  | { type: "run"; event: EventOf<"run_started"> }
  | { type: "speaker"; agent: string }
  | { type: "text"; agent?: string; text: string; isDraft?: boolean; closes?: EventOf<"message"> }
  | { type: "reasoning"; agent?: string; text: string }
  | { type: "tool"; event: EventOf<"tool_call" | "tool_result"> }
  | { type: "edit"; event: EventOf<"file_edit"> }
  | { type: "plan"; event: EventOf<"plan"> }
  | { type: "ask"; event: EventOf<"approval_asked" | "question_asked">; settlement?: Settlement }
  | { type: "change"; event: EventOf<"tree_changed">; isUndone?: boolean }
  | { type: "end"; event: EventOf<"run_ended">; started?: number }
  | { type: "comparison"; event: EventOf<"compared"> }
  | ({ type: "note" } & Note)
);

export type RowOf<Type extends Row["type"]> = Extract<Row, { type: Type }>;

export interface Rows {
  settled: Row[];
  /** The messages that no agent has started on. They follow all else. */
  waiting: Row[];
}

export function rowsOf(events: Event[]): Rows {
  const builder = new Builder();
  for (const event of events) builder.add(event);
  return builder.finish();
}

export function draftRows(drafts: Delta[]): Row[] {
  return drafts.flatMap(({ run, channel, agent, text }): Row[] => {
    const [key, id] = [`draft ${run} ${channel}`, Number.POSITIVE_INFINITY];
    if (channel === "reasoning") return [{ type: "reasoning", key, id, agent, text }];
    return sections(text).map((text, index, all) => ({
      type: "text",
      key: `${key} ${index}`,
      id,
      agent,
      text,
      isDraft: index === all.length - 1,
    }));
  });
}

/** The row of an event, or else the next one after it. */
export function indexOfEvent(rows: Row[], id: number): number {
  const exact = rows.findIndex((row) => row.id === id && row.type !== "speaker");
  const next = exact < 0 ? rows.findIndex((row) => row.id > id) : exact;
  return next < 0 ? rows.length - 1 : next;
}

const sectionsOf = new WeakMap<Event, string[]>();

class Builder {
  /** A set keeps its order, and lets a row leave or move to the end. */
  #rows = new Set<Row>();
  #byEvent = new Map<number, Row>();
  #messageOf = new Map<string, number>();
  #waiting = new Set<RowOf<"user">>();
  #begun = new Set<Row>();
  #openCalls = new Map<string, Row>();
  #lastAgent?: string;
  #agentBefore?: string;
  /** The agent whose name stands over the last rows. */
  #speaker?: string;

  finish(): Rows {
    const isWaiting = (row: Row): boolean => row.type === "user" && this.#waiting.has(row);
    return {
      settled: [...this.#rows].filter((row) => !isWaiting(row)),
      waiting: [...this.#waiting],
    };
  }

  add(event: Event): void {
    const at = { key: String(event.id), id: event.id };
    const agent = event.agent ?? undefined;
    const call = "call" in event ? `${event.run} ${event.call}` : "";
    switch (event.kind) {
      case "message":
      case "command":
        if (event.kind === "message" && event.role === "assistant") {
          this.#reply(event);
        } else {
          this.#speaker = undefined;
          this.#push({ ...at, type: "user", event });
        }
        break;
      case "request_queued":
        this.#queue(event.request, event.message);
        break;
      case "request_cancelled":
        this.#withdraw(event.request);
        break;
      case "steered":
        if (event.state === "retained") this.#begin(event.request);
        this.#note(event);
        break;
      case "run_started":
        this.#begin(event.request);
        [this.#agentBefore, this.#lastAgent, this.#speaker] = [this.#lastAgent, agent, agent];
        this.#push({ ...at, type: "run", event });
        break;
      case "packet_prepared":
        if (event.receipt.estimated_tokens === 0) break;
        this.#push({ ...at, type: "handoff", event, from: this.#agentBefore });
        this.#moveToEnd(this.#byEvent.get(event.run ?? 0));
        break;
      case "reasoning":
        this.#push({ ...at, type: "reasoning", agent, text: event.text });
        break;
      case "tool_call": {
        const row: Row = { ...at, type: "tool", event };
        this.#openCalls.set(call, row);
        this.#push(row);
        break;
      }
      case "tool_result":
        this.#drop(this.#openCalls.get(call));
        // In a run, its `file_edit` says more.
        if (event.run && event.tool === "edit" && event.status === "succeeded") break;
        this.#push({ ...at, type: "tool", event });
        break;
      case "file_edit":
        this.#push({ ...at, type: "edit", event });
        break;
      case "plan":
        this.#push({ ...at, type: "plan", event });
        break;
      case "approval_asked":
      case "question_asked":
        this.#push({ ...at, type: "ask", event });
        break;
      case "ask_settled": {
        const ask = this.#byEvent.get(event.ask);
        if (ask?.type === "ask") ask.settlement = event.settlement;
        break;
      }
      case "tree_changed":
        if (event.cause === "undo") this.#undo(event.of, true);
        if (event.files.length + event.untracked.length > 0)
          this.#push({ ...at, type: "change", event });
        break;
      case "run_ended": {
        const start = this.#byEvent.get(event.run ?? 0);
        this.#push({
          ...at,
          type: "end",
          event,
          started: start?.type === "run" ? start.event.ts : undefined,
        });
        break;
      }
      case "compared":
        this.#push({ ...at, type: "comparison", event });
        break;
      default: {
        // A route's task stands before the route, not before its first step's run.
        const task = event.kind === "route_started" && this.#byEvent.get(event.task);
        if (task) this.#begun.add(task);
        this.#note(event);
      }
    }
  }

  #note(event: Event): void {
    const note = noteOf(event);
    if (note) this.#push({ key: String(event.id), id: event.id, type: "note", ...note });
  }

  #reply(event: EventOf<"message">): void {
    const [{ id }, agent] = [event, event.agent ?? undefined];
    // What was imported or forked has no run to name its author.
    if (agent && !event.run && agent !== this.#speaker) {
      this.#rows.add({ type: "speaker", key: `${id} speaker`, id, agent });
      [this.#speaker, this.#lastAgent] = [agent, agent];
    }
    const parts = sectionsOf.get(event) ?? sections(event.text);
    sectionsOf.set(event, parts);
    for (const [index, text] of parts.entries()) {
      const closes = index === parts.length - 1 ? event : undefined;
      this.#rows.add({ type: "text", key: `${id} ${index}`, id, agent, text, closes });
    }
  }

  /** A retry queues the same message again, and an edit another in its place. */
  #queue(request: string, message: number): void {
    const [replaced, row] = [this.#unbegun(request), this.#byEvent.get(message)];
    if (replaced && replaced !== row) {
      this.#waiting.delete(replaced);
      this.#drop(replaced);
    }
    this.#messageOf.set(request, message);
    if (row?.type !== "user" || this.#begun.has(row)) return;
    this.#waiting.add(Object.assign(row, { request, withdrawn: false }));
  }

  #withdraw(request: string): void {
    const row = this.#unbegun(request);
    if (row?.request !== request) return;
    this.#waiting.delete(Object.assign(row, { request: undefined, withdrawn: true }));
  }

  /** A message enters the conversation when its turn comes. */
  #begin(request: string): void {
    const row = this.#unbegun(request);
    if (!row) return;
    this.#waiting.delete(Object.assign(row, { request: undefined }));
    this.#begun.add(row);
    this.#moveToEnd(row);
  }

  #unbegun(request: string): RowOf<"user"> | undefined {
    const row = this.#byEvent.get(this.#messageOf.get(request) ?? 0);
    return row?.type === "user" && !this.#begun.has(row) ? row : undefined;
  }

  /** Undoing an undo brings back what that took away. */
  #undo(change: number, isUndone: boolean): void {
    const row = this.#byEvent.get(change);
    if (row?.type !== "change") return;
    row.isUndone = isUndone;
    if (row.event.cause === "undo") this.#undo(row.event.of, !isUndone);
  }

  #push(row: Row): void {
    this.#rows.add(row);
    this.#byEvent.set(row.id, row);
  }

  #drop(row: Row | undefined): void {
    if (row) this.#rows.delete(row);
  }

  #moveToEnd(row: Row | undefined): void {
    if (row && this.#rows.delete(row)) this.#rows.add(row);
  }
}
