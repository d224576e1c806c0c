// The page's side of the service worker, which a browser has only on HTTPS or on loopback.

import { visit } from "../navigation/location";

const workers: ServiceWorkerContainer | undefined = navigator.serviceWorker;

workers?.addEventListener("message", ({ data }) => visit(data.visit));

/** Resolves once one is active. */
export async function installWorker(): Promise<ServiceWorkerRegistration | undefined> {
  await workers?.register("/app/worker.js");
  return workers?.ready;
}

export async function installedWorker(): Promise<ServiceWorkerRegistration | undefined> {
  return workers?.getRegistration();
}

/** Resolves once a reload would bring the build that the daemon has. */
export async function renewWorker(): Promise<void> {
  const registration = await installedWorker();
  await registration?.update();
  const worker = registration?.installing;
  if (!worker) return;
  await new Promise((ended) => worker.addEventListener("statechange", ended, { once: true }));
  if (worker.state === "redundant") throw new Error("the new build did not arrive whole");
}
