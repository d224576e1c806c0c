import { ArrowDown } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Virtualizer, type VirtualizerHandle } from "virtua";
import { useStore } from "zustand";
import { Button } from "../ui/Button";
import { Activity } from "./Activity";
import type { ChatLog } from "./ChatLog";
import { RowView } from "./RowView";
import { indexOfEvent, type Row } from "./rows";
import type { Stretch } from "./stretch";
import styles from "./Thread.module.css";
import { useOpening } from "./useOpening";
import { useStickToEnd } from "./useStickToEnd";

/** More is loaded when the view comes this near to an end, in pixels. */
const MARGIN = 1_500;

interface Props {
  log: ChatLog;
  stretch: Stretch;
  rows: Row[];
  /** The event to begin at. Without one, it begins at the end. */
  at?: number;
  toLatest: () => void;
}

export function Timeline({ log, stretch, rows, at, toLatest }: Props): ReactNode {
  const returns = useStore(log.store, (state) => state.returns);
  const list = useRef<VirtualizerHandle>(null);
  const { scroller, content, isStuck, stick, follow, handlers } = useStickToEnd(
    at === undefined,
    !stretch.hasNewer,
  );
  const { skipped, isFilling } = useOpening(rows, at === undefined);
  const [start] = useState(() => (at === undefined ? undefined : indexOfEvent(rows, at)));
  const [marked] = useState(start === undefined ? undefined : rows[start]?.key);

  useLayoutEffect(() => {
    if (start !== undefined) list.current?.scrollToIndex(start, { align: "center" });
  }, [start]);

  useEffect(() => {
    if (returns > 0) stick();
  }, [returns, stick]);

  function loadMore(): void {
    if (!list.current || skipped > 0) return;
    // Asking the page for these would have it laid out once more.
    const { scrollOffset, scrollSize, viewportSize } = list.current;
    if (scrollSize - scrollOffset - viewportSize < MARGIN) void log.nearEnd();
    if (scrollOffset < MARGIN) void log.nearStart();
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: a page may add too few rows to scroll
  useEffect(() => {
    const timer = setTimeout(loadMore, 100);
    return () => clearTimeout(timer);
  }, [stretch.events, skipped]);

  return (
    <div className={styles.timeline}>
      <section
        ref={scroller}
        aria-label="Thread"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        tabIndex={0}
        className={styles.scroller}
        {...handlers}
      >
        <div ref={content} className={styles.column}>
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={rows.slice(skipped)}
            shift={stretch.movedAtStart || isFilling}
            bufferSize={240}
            onScroll={loadMore}
            onResize={follow}
          >
            {(row) => <RowView key={row.key} row={row} isMarked={row.key === marked} />}
          </Virtualizer>
          {!stretch.hasNewer && <Activity shown={rows} />}
        </div>
      </section>
      {!isStuck && (
        <Button variant="secondary" icon={ArrowDown} className={styles.latest} onClick={toLatest}>
          Latest
        </Button>
      )}
    </div>
  );
}
