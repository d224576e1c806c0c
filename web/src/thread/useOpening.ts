// A thread opens on its last screenful alone. Given all its rows, the list would take several
// frames to find out how tall they are, and would draw many that turn out not to be in view.

import { useEffect, useState } from "react";
import { prepare } from "../markdown/Markdown";
import type { Row } from "./rows";

/** In pixels, and on the low side, so that the screen is filled. */
const HEIGHTS = { row: 28, line: 22 };
const CHARACTERS_TO_A_LINE = 100;
/** Long enough for a first paint, and too short for anyone to scroll. */
const REST_AFTER = 100;

interface Opening {
  /** How many of the first rows to leave out for now. */
  skipped: number;
  /** They come in with this render, so the view has to hold on to its end. */
  isFilling: boolean;
}

export function useOpening(rows: Row[], isAtEnd: boolean): Opening {
  const [opening, setOpening] = useState<Opening>(() => {
    const skipped = isAtEnd ? lastScreenful(rows) : 0;
    if (isAtEnd) for (const row of rows.slice(skipped)) if (row.type === "text") prepare(row.text);
    return { skipped, isFilling: false };
  });
  useEffect(() => {
    if (opening.isFilling) return setOpening({ skipped: 0, isFilling: false });
    if (opening.skipped === 0) return;
    const timer = setTimeout(setOpening, REST_AFTER, { skipped: 0, isFilling: true });
    return () => clearTimeout(timer);
  }, [opening]);
  return opening;
}

/** The index of its first row. */
function lastScreenful(rows: Row[]): number {
  let left = innerHeight;
  const first = rows.findLastIndex((row) => {
    left -= heightOf(row);
    return left <= 0;
  });
  return Math.max(0, first);
}

function heightOf(row: Row): number {
  if (row.type !== "text") return HEIGHTS.row;
  const lines = row.text.split("\n").map(({ length }) => Math.ceil(length / CHARACTERS_TO_A_LINE));
  return lines.reduce((height, count) => height + count * HEIGHTS.line, 0);
}
