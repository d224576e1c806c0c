/** What the desktop window offers its page. `desktop/src/native.js` is the other half. */
interface Native {
  platform: "linux" | "macos";
  /** Has the window sign this page in. */
  connect: () => Promise<void>;
  /** Null if the user cancels. */
  pickFolder: () => Promise<string | null>;
  setTheme: (theme: "dark" | "light") => Promise<void>;
}

/** What the window tells its page. */
export type News =
  { kind: "open"; path: string } | { kind: "saved"; path: string | null } | { kind: "not_saved" };

declare global {
  interface Window {
    loomNative?: Native;
  }
  interface WindowEventMap {
    "loom-native": CustomEvent<News>;
  }
}

/** Undefined in a browser. */
export const native = window.loomNative;

/** The props of a strip at the top of the page, by which the window can be dragged. */
export const TITLE_STRIP = { "data-tauri-drag-region": "deep" };
