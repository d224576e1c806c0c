// Spreads costly drawing over several tasks, so that no key or scroll waits long for it.
// React's own slicing does not reach it: stores and virtual lists draw at once.

import { useEffect, useReducer } from "react";

const SLICE_MILLIS = 6;

/** When this task first did such work. */
let began: number | undefined;

function hasTime(): boolean {
  if (began === undefined) {
    began = performance.now();
    setTimeout(() => {
      began = undefined;
    });
  }
  return performance.now() - began < SLICE_MILLIS;
}

/** What is `ready`, or else what `make` makes. Nothing, until a later task, if this one is used up. */
export function useInTime<T>(ready: T | undefined, make: () => T): T | undefined {
  const [, tryAgain] = useReducer((tries) => tries + 1, 0);
  const value = ready ?? (hasTime() ? make() : undefined);
  useEffect(() => {
    if (value !== undefined) return;
    const timer = setTimeout(tryAgain);
    return () => clearTimeout(timer);
  });
  return value;
}
