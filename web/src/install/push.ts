// This browser's subscription to the daemon's pushes.

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { answer, api, Refusal } from "../api/client";
import { onConnected } from "../api/live";
import { refresh } from "../api/queries";
import type { PushSubscription as Subscription } from "../api/schema";
import { onLockOut, onSignOut } from "../api/session";
import { isInstalled, isIos } from "../lib/device";
import { remembered } from "../lib/remembered";
import { installedWorker, installWorker } from "./worker";

/** What the user last said. A subscription can lapse without their saying anything. */
export const usePushChoice = remembered<{ wanted?: boolean }>("push", {});

onSignOut(() => void unsubscribe());

onLockOut(() => void dismissNotifications());

/** Why this browser cannot be notified, with the next step. */
export function pushObstacle(): string | undefined {
  if (!isSecureContext)
    return "Notifications need HTTPS. Run `loom up --tailnet` on your computer to see how to get it.";
  if (isIos() && !isInstalled())
    return "On iOS only the installed app is notified. Tap Share, then Add to Home Screen.";
  if (!("PushManager" in window)) return "This browser takes no push notifications.";
  if (Notification.permission === "denied")
    return "Notifications are blocked. Allow them for Loom in the browser's or the system's settings.";
  return undefined;
}

/** Whether the daemon has a subscription of this device. */
export function useIsNotified(): UseQueryResult<boolean> {
  return useQuery({
    queryKey: ["push"],
    queryFn: async () => !!(await answer(api.GET("/v1/push"))).endpoint,
  });
}

/** It has to be called from a tap. */
export async function turnPushOn(): Promise<void> {
  if ((await Notification.requestPermission()) !== "granted") {
    const hint = pushObstacle() ?? "Try again, and choose Allow.";
    throw new Refusal({ code: "forbidden", message: "notifications were not allowed", hint });
  }
  await subscribe();
  usePushChoice.setState({ wanted: true });
}

export async function turnPushOff(): Promise<void> {
  await answer(api.DELETE("/v1/push"));
  usePushChoice.setState({ wanted: false });
  await Promise.all([unsubscribe(), refresh(["push"])]);
}

/** Renews a subscription that has lapsed, until the function that it returns is called. */
export function keepSubscribed(): () => void {
  return onConnected(() => {
    const mayAsk = !pushObstacle() && Notification.permission === "granted";
    if (usePushChoice.getState().wanted && mayAsk) subscribe().catch(() => {});
  });
}

/** Takes one chat's notifications off the screen, or else all. */
export async function dismissNotifications(tag?: string): Promise<void> {
  const shown = await (await installedWorker())?.getNotifications?.({ tag });
  for (const notification of shown ?? []) notification.close();
}

async function subscribe(): Promise<void> {
  const [worker, known] = await Promise.all([installWorker(), answer(api.GET("/v1/push"))]);
  const held = await worker?.pushManager.getSubscription();
  if (held && held.endpoint === known.endpoint) return;
  // The push service has given this one up, or it was made for another daemon's key.
  await held?.unsubscribe();
  const options = { userVisibleOnly: true, applicationServerKey: known.key };
  const fresh = await worker?.pushManager.subscribe(options);
  await answer(api.PUT("/v1/push", { body: fresh?.toJSON() as Subscription }));
  await refresh(["push"]);
}

async function unsubscribe(): Promise<void> {
  const held = await (await installedWorker())?.pushManager?.getSubscription();
  await held?.unsubscribe();
}
