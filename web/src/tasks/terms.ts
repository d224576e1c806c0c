// The chips and the box edit one search, in GitHub's syntax.

/** A quoted part stays in its term. */
function termsOf(search: string): string[] {
  return search.match(/(?:[^\s"]|"[^"]*"?)+/g) ?? [];
}

export function hasTerm(search: string, term: string): boolean {
  return termsOf(search).includes(term);
}

export function toggleTerm(search: string, term: string): string {
  if (hasTerm(search, term))
    return termsOf(search)
      .filter((it) => it !== term)
      .join(" ");
  const excluded = term === "is:open" ? ["is:closed", "is:merged"] : ["no:assignee"];
  return [...termsOf(search).filter((it) => !excluded.includes(it)), term].join(" ");
}
