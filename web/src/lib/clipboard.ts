/** Call it from a click or a key. */
export async function copy(text: string): Promise<void> {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // On a tailnet without HTTPS a page has only the older way, which copies what is selected.
  const focused = document.activeElement as HTMLElement;
  const box = Object.assign(document.createElement("textarea"), {
    value: text,
    readOnly: true,
    className: "unseen",
  });
  // A dialog would take the focus back from anywhere else.
  (focused.closest("[role=dialog]") ?? document.body).append(box);
  box.focus({ preventScroll: true });
  box.select();
  const isCopied = document.execCommand("copy");
  box.remove();
  focused.focus({ preventScroll: true });
  if (!isCopied) throw new Error("this browser does not let the page copy, so select the text");
}
