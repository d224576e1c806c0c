// The words that the web app shares with the terminal. A test of `crates/display` writes the table.

export { default as PHRASES } from "./phrases.json";

/** A phrase that starts a line, with its blanks filled in. What fills them stays as it is. */
export function say(
  phrase: string,
  fields: Record<string, string | null | undefined> = {},
): string {
  const line = phrase.charAt(0).toUpperCase() + phrase.slice(1);
  return line.replace(/\{(\w+)\}/g, (_, name) => fields[name] ?? "").trim();
}
