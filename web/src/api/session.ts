import { remembered } from "../lib/remembered";
import type { DeviceToken } from "./schema";

/** Who this browser is to the daemon. Null while it is signed out. */
export const useSession = remembered<{ device: DeviceToken | null }>("session", { device: null });

/** The daemon has refused this token. A newer one stays. */
export function signOut(token: string): void {
  if (useSession.getState().device?.token === token) useSession.setState({ device: null });
}

/** Registers what must not outlive a sign-in. */
export function onSignOut(forget: () => void): void {
  useSession.subscribe(({ device }, before) => {
    if (before.device && before.device.id !== device?.id) forget();
  });
}

/** Whether it may do what a terminal can: choose full mode, add projects, change config. */
export function useTerminalGrant(): boolean {
  return useSession((session) => session.device?.terminal ?? false);
}
