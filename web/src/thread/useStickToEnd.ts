import {
  type DOMAttributes,
  type RefObject,
  useCallback,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
} from "react";

/** This near to the end counts as being there, in pixels. */
const SLACK = 24;
/** For this long after a resize, the list may move by itself to make up for it. */
const SETTLING_MILLIS = 200;
/** For this long after a key, a touch or a grip on the scrollbar, what moves it is the user. */
const HANDLING_MILLIS = 2_000;

interface Sticking {
  scroller: RefObject<HTMLElement | null>;
  content: RefObject<HTMLDivElement | null>;
  isStuck: boolean;
  stick: () => void;
  /** Goes to the end, if it is stuck there. */
  follow: () => void;
  /** For the scroller. */
  handlers: DOMAttributes<HTMLElement>;
}

/** Keeps a growing list at its end, until the user scrolls up. `isWhole` says that it has its real end. */
export function useStickToEnd(initially: boolean, isWhole: boolean): Sticking {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [isStuck, setStuck] = useState(initially);
  const now = useRef({ isStuck, top: 0, height: 0, settledAt: 0, handledUntil: 0 }).current;

  const follow = useCallback(() => {
    if (!now.isStuck || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    now.top = scroller.current.scrollTop;
    now.height = scroller.current.scrollHeight;
  }, [now]);
  const set = useCallback(
    (isStuck: boolean) => {
      now.isStuck = isStuck;
      setStuck(isStuck);
    },
    [now],
  );
  const stick = useCallback(() => {
    set(true);
    follow();
  }, [set, follow]);

  function gap(): number {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    return scrollHeight - scrollTop - clientHeight;
  }

  const resized = useEffectEvent(() => {
    now.settledAt = performance.now() + SETTLING_MILLIS;
    if (!now.isStuck && isWhole && gap() < 1) set(true);
    follow();
  });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(resized);
    for (const element of [scroller.current, content.current])
      if (element) observer.observe(element);
    follow();
    return () => observer.disconnect();
  }, [follow]);

  function scrolled({ scrollTop, scrollHeight }: HTMLElement): void {
    const { top, height } = now;
    Object.assign(now, { top: scrollTop, height: scrollHeight });
    if (scrollTop >= top) return void (gap() < SLACK && set(isWhole));
    if (scrollHeight !== height || gap() <= 1) return;
    const time = performance.now();
    if (time < now.handledUntil || time > now.settledAt) set(false);
    else follow();
  }

  function handled(): void {
    now.handledUntil = performance.now() + HANDLING_MILLIS;
  }

  const handlers: Sticking["handlers"] = {
    onScroll: ({ currentTarget }) => scrolled(currentTarget),
    onWheel: ({ deltaY, currentTarget }) => deltaY < 0 && currentTarget.scrollTop > 0 && set(false),
    onKeyDown: handled,
    onTouchMove: handled,
    onPointerDown: ({ target, currentTarget }) => target === currentTarget && handled(),
    // What the user unfolds stays where it is, and is not pushed out of view by its own content.
    onClickCapture: ({ target }) =>
      (target as Element).closest("[aria-expanded=false]") && set(false),
  };
  return { scroller, content, isStuck, stick, follow, handlers };
}
