// Which chat a person is looking at, so that the daemon holds back only that chat's alerts.

import { isPhone } from "../lib/device";
import { useRoute } from "../navigation/location";
import type { Attention } from "./schema";
import { keepOpen } from "./socket";

const INPUTS = ["keydown", "pointerdown", "pointermove", "wheel"];
const THROTTLE = 1_000;

/** Until the function that it returns is called. No timer reports a look: only a person does. */
export function reportPresence(): () => void {
  const socket = keepOpen({ path: () => "/v1/presence", onOpen: reportAgain });
  let timer: ReturnType<typeof setTimeout> | undefined;
  let lastInput = 0;

  function report(): void {
    lastInput = Date.now();
    socket.send(JSON.stringify(presence()));
  }

  /** A socket that opens again in a window that was left behind says nothing of a person. */
  function reportAgain(): void {
    if (lastInput === 0 || Date.now() - lastInput < 30 * THROTTLE) report();
  }

  function reportSoon(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      report();
    }, THROTTLE);
  }

  const stopped = new AbortController();
  const options = { signal: stopped.signal, passive: true };
  for (const input of INPUTS) addEventListener(input, reportSoon, { ...options, capture: true });
  for (const change of ["focus", "blur", "visibilitychange"])
    addEventListener(change, report, options);
  const unsubscribe = useRoute.subscribe(report);
  return () => {
    stopped.abort();
    unsubscribe();
    clearTimeout(timer);
    socket.close();
  };
}

function presence(): Attention {
  const { project, chat, view, dock, settings } = useRoute.getState();
  const isCovered = view !== "thread" || settings !== undefined || (dock && isPhone());
  return project && chat && !isCovered && !document.hidden && document.hasFocus()
    ? { state: "looking", project, chat }
    : { state: "away" };
}
