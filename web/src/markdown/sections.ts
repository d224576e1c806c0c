// A long reply is cut into parts that are Markdown by themselves. Each is a row of the thread, so
// only those in view are parsed, and only the last again as the reply grows.

/** A part ends at the first gap between blocks after this many characters. */
const ENOUGH = 1_200;
/** It ends at any line after this many. A code block is then closed, and opened again. */
const TOO_MUCH = 6_000;
/** A line, or as much of a longer one, up to a space if it has any. */
const LINE = /[^\n]{0,6000}\n|[^\n]{1,6000}$|[^\n]{1,6000} |[^\n]{1,6000}/gu;

export function sections(text: string): string[] {
  if (text.length <= ENOUGH) return [text];
  const parts: string[] = [];
  let part = "";
  let wasBlank = false;
  let fence: { opening: string; mark: string } | undefined;
  for (const line of text.match(LINE) ?? []) {
    const isGap = !fence && part.length > ENOUGH && /^\S/.test(line) && wasBlank;
    const closes =
      fence !== undefined && line.trim().startsWith(fence.mark) && /^\s*[`~]+\s*$/.test(line);
    if (isGap || (part.length > TOO_MUCH && !closes)) {
      parts.push(fence ? `${part}${part.endsWith("\n") ? "" : "\n"}${fence.mark}` : part);
      part = fence?.opening ?? "";
    }
    part += line;
    wasBlank = line.trim() === "";
    const mark = fence ? undefined : /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    if (mark) fence = { opening: line, mark };
    else if (closes) fence = undefined;
  }
  return [...parts, part];
}
