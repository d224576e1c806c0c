import {
  type RefObject,
  useCallback,
  useLayoutEffect,
  useRef,
  useState,
  type WheelEvent,
} from "react";

/** This near to the end counts as being there, in pixels. */
const SLACK = 24;

interface Sticking {
  scroller: RefObject<HTMLElement | null>;
  content: RefObject<HTMLDivElement | null>;
  isStuck: boolean;
  stick: () => void;
  onScroll: () => void;
  onWheel: (event: WheelEvent) => void;
}

/** Keeps a growing list at its end, until the user scrolls up. `isWhole` says that it has its real end. */
export function useStickToEnd(initially: boolean, isWhole: boolean): Sticking {
  const scroller = useRef<HTMLElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const [isStuck, setStuck] = useState(initially);
  const now = useRef({ isStuck, top: 0, height: 0 });

  const follow = useCallback(() => {
    if (!now.current.isStuck || !scroller.current) return;
    scroller.current.scrollTop = scroller.current.scrollHeight;
    now.current.top = scroller.current.scrollTop;
    now.current.height = scroller.current.scrollHeight;
  }, []);

  const set = useCallback((isStuck: boolean) => {
    now.current.isStuck = isStuck;
    setStuck(isStuck);
  }, []);

  const stick = useCallback(() => {
    set(true);
    follow();
  }, [set, follow]);

  useLayoutEffect(() => {
    const observer = new ResizeObserver(follow);
    for (const element of [scroller.current, content.current])
      if (element) observer.observe(element);
    follow();
    return () => observer.disconnect();
  }, [follow]);

  function onScroll(): void {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    const { top, height } = now.current;
    Object.assign(now.current, { top: scrollTop, height: scrollHeight });
    if (scrollHeight - scrollTop - clientHeight < SLACK && scrollTop >= top) set(isWhole);
    // Rows that change their size move it too, and that is not the user's doing.
    else if (scrollTop < top && scrollHeight === height && scrollTop + clientHeight < height - 1)
      set(false);
  }

  function onWheel({ deltaY }: WheelEvent): void {
    if (deltaY < 0 && scroller.current?.scrollTop) set(false);
  }

  return { scroller, content, isStuck, stick, onScroll, onWheel };
}
