import type { ITheme } from "@xterm/xterm";

/** The page's colours as they are now. xterm.js darkens or lightens what would be illegible. */
export function terminalTheme(): ITheme {
  const [foreground, background] = [token("foreground"), token("editor-surface")];
  const [red, green, yellow, blue] = [token("err"), token("ok"), token("warn"), "#60a5fa"];
  const [magenta, cyan] = [token("shuttle"), token("thread")];
  return {
    foreground,
    background,
    cursor: foreground,
    cursorAccent: background,
    selectionBackground: token("ring"),
    scrollbarSliderBackground: token("secondary"),
    black: "#262626",
    white: "#d4d4d4",
    brightBlack: token("muted-foreground"),
    brightWhite: "#fafafa",
    ...{ red, green, yellow, blue, magenta, cyan },
    ...{ brightRed: red, brightGreen: green, brightYellow: yellow },
    ...{ brightBlue: blue, brightMagenta: magenta, brightCyan: cyan },
  };
}

export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}
