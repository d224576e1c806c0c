/** Hands a file to the browser's downloads. */
export function save(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  // Safari reads it only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
