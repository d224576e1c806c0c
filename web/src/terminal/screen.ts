// One terminal of the daemon, drawn by xterm.js.

import { FitAddon } from "@xterm/addon-fit";
import { Terminal as Xterm } from "@xterm/xterm";
import { filesMayHaveChanged } from "../files/freshness";
import "@xterm/xterm/css/xterm.css";
import type { TerminalNews, TerminalOrder, TerminalSize } from "../api/schema";
import { keepOpen } from "../api/socket";
import { IS_MAC } from "../lib/keys";
import { useTheme } from "../shell/theme";
import { inMessages, isForBrowser, leaves } from "./keys";
import { withStrictStyles } from "./strictStyles";
import { terminalTheme, token } from "./theme";

/** The daemon's limits on rows and columns. */
const SIDE = { min: 2, max: 500 };

/** Written as output, so that it comes after what has not been drawn yet. */
const RESET = "\x1bc";

/** A command that has run has ended a line, which the echo of a key has not. */
const NEWLINE = 0x0a;

export interface Watcher {
  onConnection: (isOpen: boolean) => void;
  onExit: (status: number) => void;
  /** The user asks to move the focus out. */
  onLeave: () => void;
}

export interface Screen {
  focus: () => void;
  /** The shell goes on without it. */
  dispose: () => void;
}

export function attach(host: HTMLElement, id: string, watcher: Watcher): Screen {
  const disposed = new AbortController();
  const xterm = new Xterm({
    fontFamily: token("mono"),
    fontSize: 12,
    lineHeight: 1.25,
    minimumContrastRatio: 4.5,
    scrollback: 5_000,
    theme: terminalTheme(),
  });
  const fitter = new FitAddon();
  xterm.loadAddon(fitter);
  withStrictStyles(disposed.signal, () => xterm.open(host));

  const socket = keepOpen<TerminalNews>({
    path: () => `/v1/terminals/${id}`,
    onOpen(): void {
      watcher.onConnection(true);
      refit();
    },
    onDrop: () => watcher.onConnection(false),
    onBytes(output): void {
      xterm.write(output, () => order({ type: "drawn", bytes: output.length }));
      if (output.includes(NEWLINE)) filesMayHaveChanged();
    },
    onMessage(news): void {
      if (news.type === "exited") watcher.onExit(news.status);
      else xterm.write(news.type === "reset" ? RESET : "", () => resize(news.size));
    },
  });

  function order(order: TerminalOrder): void {
    socket.send(JSON.stringify(order));
  }

  function press(keys: Uint8Array<ArrayBuffer>): void {
    for (const message of inMessages(keys)) socket.send(message);
  }

  function resize({ columns, rows }: TerminalSize): void {
    xterm.resize(columns, rows);
  }

  /** It only asks. The size changes when the daemon says so, for all windows alike. */
  function refit(): void {
    const room = host.clientHeight > 0 ? fitter.proposeDimensions() : undefined;
    if (!room?.rows || !room.cols) return;
    const side = (length: number): number => Math.min(Math.max(length, SIDE.min), SIDE.max);
    order({ type: "resize", size: { rows: side(room.rows), columns: side(room.cols) } });
  }

  xterm.onData((text) => press(new TextEncoder().encode(text)));
  xterm.onBinary((bytes) => press(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))));
  xterm.attachCustomKeyEventHandler((event) => {
    if (leaves(event) && event.type === "keydown") watcher.onLeave();
    return !leaves(event) && !isForBrowser(event, xterm.hasSelection(), IS_MAC);
  });
  // So that the next Ctrl+C interrupts.
  host.addEventListener("copy", () => xterm.clearSelection(), disposed);
  host.addEventListener("focusin", refit, disposed);
  const observer = new ResizeObserver(refit);
  observer.observe(host);
  const stopTheming = useTheme.subscribe(() => {
    xterm.options.theme = terminalTheme();
  });

  return {
    focus: () => xterm.focus(),
    dispose(): void {
      stopTheming();
      observer.disconnect();
      socket.close();
      xterm.dispose();
      disposed.abort();
    },
  };
}
