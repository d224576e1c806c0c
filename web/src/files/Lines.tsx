import { File } from "lucide-react";
import { memo, type ReactNode, useEffect, useEffectEvent, useMemo, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import { languageOf, useHighlighter } from "../diff/highlight";
import { Empty } from "../ui/States";
import { type Block, byLine, inBlocks } from "./blocks";
import styles from "./Files.module.css";

/** How many pixels show above the line that a link names. */
const ABOVE = 100;

export function Lines({
  path,
  text,
  line,
}: {
  path: string;
  text: string;
  line?: number;
}): ReactNode {
  const blocks = useMemo(() => inBlocks(text, line), [text, line]);
  const list = useRef<VListHandle>(null);
  const reveal = useEffectEvent((line: number) => {
    const index = blocks.findLastIndex((block) => block.first <= line);
    list.current?.scrollToIndex(index, { offset: -ABOVE });
  });
  useEffect(() => {
    if (line) reveal(line);
  }, [line]);

  if (text === "") return <Empty icon={File} title="This file is empty" />;
  return (
    <VList
      ref={list}
      data={blocks}
      className={styles.lines}
      tabIndex={0}
      role="group"
      aria-label="Text of the file"
    >
      {(block) => (
        <BlockView key={block.first} {...block} language={languageOf(path)} marked={line} />
      )}
    </VList>
  );
}

const BlockView = memo(function BlockView({
  first,
  text,
  language,
  marked,
}: Block & { language?: string; marked?: number }): ReactNode {
  return (
    <div>
      {byLine(useHighlighter(language)(text)).map((tokens, index) => (
        <code
          key={index}
          className={styles.line}
          data-line={first + index}
          aria-current={first + index === marked || undefined}
        >
          {tokens.map(({ text, className }, index) => (
            <span key={index} className={className}>
              {text}
            </span>
          ))}
        </code>
      ))}
    </div>
  );
});
