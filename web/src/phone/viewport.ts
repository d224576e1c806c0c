/**
 * Tells the styles which part of the page the keyboard leaves. iOS does not shrink a page for its
 * keyboard: it lays that over the page, and scrolls what is left.
 */
export function fitViewport(signal: AbortSignal): void {
  const root = document.documentElement;

  function measure(): void {
    // A pinch shrinks the visual viewport too.
    if (!visualViewport || visualViewport.scale > 1.01) return;
    const { offsetTop, height } = visualViewport;
    const hidden = Math.max(0, root.clientHeight - height);
    root.style.setProperty("--covered-top", `${offsetTop}px`);
    root.style.setProperty("--covered-bottom", `${Math.max(0, hidden - offsetTop)}px`);
    root.toggleAttribute("data-keyboard", hidden > 100);
  }

  visualViewport?.addEventListener("resize", measure, { signal });
  visualViewport?.addEventListener("scroll", measure, { signal });
  measure();
}
