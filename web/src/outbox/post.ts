// This browser's outbox, and when it is emptied.

import { useStore } from "zustand";
import { answer, api, problemOf } from "../api/client";
import { onConnected, useLive } from "../api/live";
import { queries } from "../api/queries";
import type { Problem } from "../api/schema";
import { onSignOut, onSuccession } from "../api/session";
import { commandsQuery } from "../composer/commands";
import { commandName } from "../composer/completion";
import { withdraw } from "../thread/requests";
import { toastProblem } from "../ui/toasts";
import { isUnanswered, type Letter, Outbox, PREFIX } from "./Outbox";

const RETRY = 2_000;
/** After this long, the turn that a message was to steer or stop may be another. */
const STALE = 60_000;

const TOO_LATE: Problem = {
  code: "conflict",
  message: "the message that you cancelled had already reached its agent",
  hint: "If its turn still runs, press Stop.",
};

export const outbox = new Outbox(localStorage, { isNative, deliver, withdraw: recall });

// Its storage has been emptied.
onSignOut(() => outbox.read());
onSuccession(() => outbox.holdAll());

let timer: ReturnType<typeof setTimeout> | undefined;

export function useLetters(): Letter[] {
  return useStore(outbox.store, (state) => state.letters);
}

/** Posts what is due, and goes on trying. Offline it leaves them unsent, and so still editable. */
export async function post(): Promise<void> {
  if (useLive.getState().connection !== "connected") return;
  if (!(await outbox.flush())) postSoon();
}

/** Until the function that it returns is called. */
export function keepPosting(): () => void {
  const stopped = new AbortController();
  addEventListener("storage", takeOver, stopped);
  const unsubscribe = onConnected(post);
  return () => {
    stopped.abort();
    unsubscribe();
  };
}

/** The tab that wrote a letter may be closed before it has gone. */
function takeOver({ key }: StorageEvent): void {
  if (key?.startsWith(PREFIX) && outbox.read().length > 0) postSoon();
}

function postSoon(): void {
  clearTimeout(timer);
  timer = setTimeout(post, RETRY);
}

async function isNative({ origin, message: { agent, text } }: Letter): Promise<boolean> {
  const name = commandName(text);
  const commands = agent && name ? await queries.fetchQuery(commandsQuery(agent, origin)) : [];
  return commands.some((command) => command.name === name);
}

function deliver({ id, ids, message, written }: Letter): Promise<unknown> {
  const timing = Date.now() - written < STALE ? message.timing : "queue";
  return answer(
    api.POST("/v1/projects/{project}/chats/{chat}/messages", {
      params: { path: ids },
      body: { ...message, id, timing },
      // A tenth of a millisecond for each character leaves time for a slow link.
      signal: AbortSignal.timeout(20_000 + Math.ceil(message.text.length / 10)),
    }),
  );
}

function recall({ id, ids }: Letter): Promise<unknown> {
  return withdraw(ids.project, id).catch((error) => {
    const problem = problemOf(error);
    if (isUnanswered(problem)) throw error;
    if (problem.code === "conflict") toastProblem(TOO_LATE);
    else if (problem.code !== "not_found") toastProblem(problem);
  });
}
