// A file in blocks of lines, each of which is coloured and drawn only when it is in view.

import type { Token } from "../diff/highlight";
import { abridged } from "../lib/text";

export interface Block {
  /** The number of its first line. */
  first: number;
  text: string;
}

/** A block ends at the first blank line past the least, where a comment is seldom open. */
const LINES = { least: 30, most: 80 };

/** A longer line, as in a minified file, would hold the page up. */
const LONGEST_LINE = 5_000;

/** The `marked` line starts a block, so that it can be scrolled to. */
export function inBlocks(text: string, marked?: number): Block[] {
  const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  const blocks: Block[] = [];
  let start = 0;
  lines.forEach((line, index) => {
    const isFull = index + 1 - start >= (line === "" ? LINES.least : LINES.most);
    if (!isFull && index + 1 < lines.length && index + 2 !== marked) return;
    const shown = lines
      .slice(start, index + 1)
      .map((it) => abridged(it, LONGEST_LINE).replaceAll("\n", " "));
    blocks.push({ first: start + 1, text: shown.join("\n") });
    start = index + 1;
  });
  return blocks;
}

/** A token that spans lines is cut at each. */
export function byLine(tokens: Token[]): Token[][] {
  const lines: Token[][] = [[]];
  for (const { text, className } of tokens) {
    text.split("\n").forEach((text, index) => {
      if (index > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, className });
    });
  }
  return lines;
}
