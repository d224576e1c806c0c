// A draft's unfinished marks are closed, so that they do not flash by.

let remend: typeof import("remend").default | undefined;

/** What closes them is not part of the first load, so a page's first few words go without. */
export function withMarksClosed(draft: string): string {
  if (remend) return remend(draft, { linkMode: "text-only" });
  import("remend").then(
    (loaded) => {
      remend = loaded.default;
    },
    () => {},
  );
  return draft;
}
