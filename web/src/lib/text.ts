/** Text that hides nothing, for what the user is asked to approve. */
export function revealed(text: string): string {
  return text.replace(
    /(?![\n\t ])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu,
    (hidden) => `<U+${hidden.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}>`,
  );
}

/** The start and the end of a long text. */
export function abridged(text: string, most: number): string {
  if (text.length <= most) return text;
  const gap = (text.length - most).toLocaleString("en");
  return `${text.slice(0, most / 2)}\n… ${gap} more characters …\n${text.slice(-most / 2)}`;
}

/** Whether a text has each of a query's words. */
export function matches(text: string, query: string): boolean {
  const lower = text.toLowerCase();
  return query
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/** `open_question` as "Open question". */
export function titled(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
}

export function dotted(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}
