// The one place that opens WebSockets, and opens them again.

import { abandonCalls } from "./client";
import { doubt, provenToken } from "./proof";

export interface Listener<T> {
  /** Asked before each attempt, so that it can say where to carry on from. */
  path: () => string;
  /** A text message, parsed. */
  onMessage?: (message: T) => void;
  onBytes?: (bytes: Uint8Array) => void;
  onOpen?: () => void;
  /** An attempt failed, or the connection was lost. Another attempt follows. */
  onDrop?: () => void;
  /** Makes this the socket that takes the network's pulse. If that stops, all are opened anew. */
  onSilence?: () => void;
}

export interface Socket {
  /** What is sent while it is not open is dropped. */
  send: (data: string | Uint8Array<ArrayBuffer>) => void;
  close: () => void;
}

const FIRST_WAIT = 200;
const LONGEST_WAIT = 3_000;
const PULSE = 15_000;
/** How long the daemon may take to answer. After a sleep, a dead socket is the likelier cause. */
const PATIENCE = { usual: 10_000, onWaking: 3_000 };

const network = new EventTarget();

/** Keeps a WebSocket to the daemon open until it is closed here. */
export function keepOpen<T>(listener: Listener<T>): Socket {
  const closed = new AbortController();
  let attempt = new AbortController();
  let socket: WebSocket | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let wait = FIRST_WAIT;

  async function connect(): Promise<void> {
    abandon();
    attempt = new AbortController();
    const { signal } = attempt;
    const token = await provenToken().catch(() => undefined);
    if (signal.aborted) return;
    if (!token) return dropped();
    socket = new WebSocket(location.origin.replace(/^http/, "ws") + listener.path(), [
      "loom",
      token,
    ]);
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", opened, { signal });
    socket.addEventListener("message", received, { signal });
    socket.addEventListener("close", dropped, { signal });
    after(PATIENCE.usual, dropped);
  }

  function abandon(): void {
    attempt.abort();
    clearTimeout(timer);
    socket?.close();
    socket = undefined;
  }

  function after(millis: number, act: () => void): void {
    clearTimeout(timer);
    timer = setTimeout(act, millis);
  }

  function heard(): void {
    if (listener.onSilence) after(PULSE, () => takePulse(PATIENCE.usual));
    else clearTimeout(timer);
  }

  function opened(): void {
    wait = FIRST_WAIT;
    heard();
    listener.onOpen?.();
  }

  function received({ data }: MessageEvent<string | ArrayBuffer>): void {
    heard();
    if (typeof data !== "string") listener.onBytes?.(new Uint8Array(data));
    else if (data) listener.onMessage?.(JSON.parse(data));
  }

  function dropped(): void {
    abandon();
    doubt();
    after(wait, connect);
    wait = Math.min(2 * wait, LONGEST_WAIT);
    listener.onDrop?.();
  }

  /** A page cannot send a WebSocket's own ping, so the daemon echoes an empty message. */
  function takePulse(patience: number): void {
    // It is taken again on waking, and until then nobody misses anything.
    if (document.hidden) return;
    socket?.send("");
    after(patience, () => {
      doubt();
      abandonCalls();
      listener.onSilence?.();
      network.dispatchEvent(new Event("silence"));
    });
  }

  function wake(): void {
    // The port may change hands while the page sleeps.
    doubt();
    if (document.hidden) return;
    if (socket?.readyState !== WebSocket.OPEN) void connect();
    else if (listener.onSilence) takePulse(PATIENCE.onWaking);
  }

  void connect();
  const { signal } = closed;
  network.addEventListener("silence", connect, { signal });
  addEventListener("online", wake, { signal });
  addEventListener("offline", wake, { signal });
  document.addEventListener("visibilitychange", wake, { signal });
  return {
    send(data): void {
      if (socket?.readyState === WebSocket.OPEN) socket.send(data);
    },
    close(): void {
      closed.abort();
      abandon();
    },
  };
}
