// xterm.js writes `<style>` elements and `style` attributes, and has no option against either. The
// content security policy refuses both, so they become the calls to the CSSOM that it allows.

/** For the cells that have a colour of their own. */
HTMLSpanElement.prototype.setAttribute = function (name, value): void {
  if (name === "style") this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};

/** Each `<style>` that `build` creates is a style sheet of the page, until the signal. */
export function withStrictStyles(signal: AbortSignal, build: () => void): void {
  const create = document.createElement.bind(document);
  document.createElement = (tag: string) => (tag === "style" ? adoptedSheet(signal) : create(tag));
  try {
    build();
  } finally {
    Reflect.deleteProperty(document, "createElement");
  }
}

function adoptedSheet(signal: AbortSignal): HTMLElement {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets.push(sheet);
  signal.addEventListener("abort", () => {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((it) => it !== sheet);
  });
  return Object.defineProperty(document.createElement("template"), "textContent", {
    set: (css: string) => sheet.replaceSync(css),
  });
}
