// A long reply is cut into parts that are Markdown by themselves. Each is a row of the thread, so
// only those in view are parsed, and only the last again as the reply grows.

/** A part ends at the first gap between blocks after this many characters. */
const ENOUGH = 800;
/** It ends at any line after this many. The next part opens its code block or table again. */
const TOO_MUCH = 3_000;

/** A line, or as much of a longer one, up to a space if it has any. */
const LINE = /[^\n]{0,6000}\n|[^\n]{1,6000}$|[^\n]{1,6000} |[^\n]{1,6000}/gu;
/** What stands between a table's header and its rows. */
const RULE = /^(?=.*\|)(?=.*-)[\s>|:-]+$/;
/** Where a reference link leads. */
const DEFINITION = /^ {0,3}\[([^\]^][^\]]*)\]: *\S+/;

export function sections(text: string): string[] {
  if (text.length <= ENOUGH) return [text];
  const parts: string[] = [];
  const definitions = new Map<string, string>();
  let [part, previous] = ["", ""];
  let fence: { opening: string; mark: string } | undefined;
  let header = "";
  for (const line of text.match(LINE) ?? []) {
    const isGap = !fence && part.length > ENOUGH && /^\S/.test(line) && previous.trim() === "";
    const closes = !!fence && line.trim().startsWith(fence.mark) && /^\s*[`~]+\s*$/.test(line);
    const mark = fence ? undefined : /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1];
    const isRule = !fence && !header && previous.includes("|") && RULE.test(line);
    if (!line.includes("|")) header = "";
    const opening = fence?.opening ?? header;
    if (isGap || (part.length - opening.length > TOO_MUCH && !closes && !isRule)) {
      parts.push(fence ? `${part}${part.endsWith("\n") ? "" : "\n"}${fence.mark}` : part);
      part = opening;
    }
    part += line;
    const label = fence ? undefined : DEFINITION.exec(line)?.[1]?.toLowerCase();
    if (label && !definitions.has(label)) definitions.set(label, line.trim());
    if (isRule) header = previous + line;
    if (mark) fence = { opening: line, mark };
    else if (closes) fence = undefined;
    previous = line;
  }
  return [...parts, part].map((part) => withDefinitions(part, definitions));
}

/** They go first, since a draft may end inside a code block. */
function withDefinitions(part: string, definitions: Map<string, string>): string {
  if (definitions.size === 0) return part;
  const labels = new Set(part.toLowerCase().match(/(?<=\[)[^[\]]+(?=\](?!:))/g));
  return [...labels]
    .flatMap((label) => definitions.get(label) ?? [])
    .concat(part)
    .join("\n\n");
}
