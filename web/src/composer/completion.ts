/** The `@file` or `/command` that is being typed. */
export interface Fragment {
  kind: "file" | "command";
  /** What follows its mark, up to the caret. */
  typed: string;
  start: number;
  end: number;
}

const LONGEST = 300;

export function fragmentAt(text: string, caret: number): Fragment | undefined {
  const word = /\S*$/.exec(text.slice(Math.max(0, caret - LONGEST), caret))?.[0] ?? "";
  const start = caret - word.length;
  const end = caret + (/^\S*/.exec(text.slice(caret, caret + LONGEST))?.[0].length ?? 0);
  const kind = word.startsWith("@")
    ? "file"
    : start === 0 && /^\/[^/]*$/.test(word)
      ? "command"
      : undefined;
  return kind && { kind, typed: word.slice(1), start, end };
}

export function complete(
  text: string,
  { kind, start, end }: Fragment,
  name: string,
): { text: string; caret: number } {
  const word = kind === "command" ? `/${name}` : /\s/.test(name) ? `@"${name}"` : `@${name}`;
  // A folder is only the way to a file.
  const before = `${text.slice(0, start)}${word}${word.endsWith("/") ? "" : " "}`;
  return {
    text: before + text.slice(before.endsWith(" ") && text[end] === " " ? end + 1 : end),
    caret: before.length,
  };
}

/** The name of the command that a message may be. A path is none. */
export function commandName(text: string): string | undefined {
  return /^\/([^\s/]+)(\s|$)/.exec(text)?.[1];
}
