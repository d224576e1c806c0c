// The one place that opens WebSockets, and opens them again.

import { api } from "./client";
import { token } from "./session";

export interface Listener<T> {
  /** Asked before each attempt, so that it can say where to carry on from. */
  path: () => string;
  /** A text message, parsed. */
  onMessage: (message: T) => void;
  onBytes?: (bytes: Uint8Array) => void;
  onOpen?: () => void;
  /** An attempt failed, or the connection was lost. Another attempt follows. */
  onDrop?: () => void;
}

export interface Socket {
  /** What is sent while it is not open is dropped. */
  send: (data: string | Uint8Array<ArrayBuffer>) => void;
  close: () => void;
}

const FIRST_WAIT = 200;
const LONGEST_WAIT = 3_000;

/** Keeps a WebSocket to the daemon open until it is closed here. */
export function keepOpen<T>(listener: Listener<T>): Socket {
  const closed = new AbortController();
  const { signal } = closed;
  let socket: WebSocket;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let wait = FIRST_WAIT;

  function connect(): void {
    clearTimeout(timer);
    const url = location.origin.replace(/^http/, "ws") + listener.path();
    socket = new WebSocket(url, ["loom", token() ?? "none"]);
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", opened, { signal });
    socket.addEventListener("message", received, { signal });
    socket.addEventListener("close", dropped, { signal });
  }

  function opened(): void {
    wait = FIRST_WAIT;
    listener.onOpen?.();
  }

  function received({ data }: MessageEvent<string | ArrayBuffer>): void {
    if (typeof data === "string") listener.onMessage(JSON.parse(data));
    else listener.onBytes?.(new Uint8Array(data));
  }

  function dropped(): void {
    timer = setTimeout(connect, wait);
    wait = Math.min(2 * wait, LONGEST_WAIT);
    // A WebSocket does not say why it was refused. A call does, and signs a revoked browser out.
    api.GET("/v1/health").catch(() => {});
    listener.onDrop?.();
  }

  function wake(): void {
    if (socket.readyState === WebSocket.CLOSED) connect();
  }

  connect();
  addEventListener("online", wake, { signal });
  document.addEventListener("visibilitychange", wake, { signal });
  return {
    send(data): void {
      if (socket.readyState === WebSocket.OPEN) socket.send(data);
    },
    close(): void {
      closed.abort();
      clearTimeout(timer);
      socket.close();
    },
  };
}
