import { type RefObject, useLayoutEffect, useRef, useState } from "react";

/**
 * A ref for a panel that comes and goes. If it goes with the focus in it, the focus returns to
 * what opened it. One that covers the view `takes` the focus, and needs a `tabIndex` for that.
 */
export function useBorrowedFocus<T extends HTMLElement>(takes = false): RefObject<T | null> {
  const ref = useRef<T>(null);
  const [opener] = useState(() => document.activeElement);
  useLayoutEffect(() => {
    const panel = ref.current;
    const hasFocus = (): boolean => !!panel?.contains(document.activeElement);
    if (takes && !hasFocus()) panel?.focus();
    return () => {
      if (hasFocus() && opener instanceof HTMLElement) opener.focus();
    };
  }, [takes, opener]);
  return ref;
}
