import { useEffect, useState } from "react";

/** The time, read again after each `millis`. */
export function useNow(millis = 1_000): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), millis);
    return () => clearInterval(timer);
  }, [millis]);
  return now;
}

/** A value, once it has stopped changing for a moment. */
export function useSettled<T>(value: T, millis = 120): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(setSettled, millis, value);
    return () => clearTimeout(timer);
  }, [value, millis]);
  return settled;
}
