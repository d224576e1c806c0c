import { useEffect, useState } from "react";

/** The time, to the second. */
export function useNow(): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1_000);
    return () => clearInterval(timer);
  }, []);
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
