// The service worker. It keeps the app's own files, never an answer of the API, and shows pushes.
//
// A build takes effect once its files are kept, since whichever worker is active serves them. A new
// worker does not skip its wait: in Chromium, a call or a reload during the change can stall it.

import type { Push } from "../src/api/schema";

declare const self: ServiceWorkerGlobalScope;
/** The build fills this in, so each build has a worker of its own. */
declare const BUILD: { id: string; files: string[] };

const HOME = "/app/";

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(self.clients.claim()));
self.addEventListener("push", (event) => event.waitUntil(show(event.data)));

self.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (origin !== location.origin || !pathname.startsWith(HOME)) return;
  // As for the daemon, a path without an extension is one of the app's own links.
  event.respondWith(serve(pathname.includes(".") ? pathname : HOME, event.request));
});

self.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data));
});

async function install(): Promise<void> {
  const cache = await caches.open(BUILD.id);
  await cache.addAll(BUILD.files);
  for (const id of await caches.keys()) if (id !== BUILD.id) await caches.delete(id);
}

async function serve(file: string, request: Request): Promise<Response> {
  return (await caches.match(file, { ignoreVary: true })) ?? fetch(request);
}

/** iOS ends a subscription whose pushes show nothing, so even one that cannot be read is shown. */
function show(data: PushMessageData | null): Promise<void> {
  const { title = "Loom", body, path = HOME, tag = "loom" } = read(data);
  const pictures = { icon: `${HOME}icon-192.png`, badge: `${HOME}badge.png` };
  const options = { body, tag, renotify: true, data: path, ...pictures };
  return self.registration.showNotification(title, options);
}

function read(data: PushMessageData | null): Partial<Push> {
  try {
    return data?.json() ?? {};
  } catch {
    return {};
  }
}

/** An open window goes there by itself, which keeps what was typed in it. */
async function open(path: string): Promise<void> {
  const link = path.startsWith(HOME) ? path : HOME;
  const [window] = await self.clients.matchAll({ type: "window" });
  window?.postMessage({ visit: link });
  await (window ? window.focus() : self.clients.openWindow(link));
}
