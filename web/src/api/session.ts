import { remembered } from "../lib/remembered";
import type { DeviceToken } from "./schema";

/** Who this browser is to the daemon. Null while it is signed out. */
export const useSession = remembered<{ device: DeviceToken | null }>("session", { device: null });

export function token(): string | undefined {
  return useSession.getState().device?.token;
}

/** Whether it may do what a terminal can: choose full mode, add projects, change config. */
export function useTerminalGrant(): boolean {
  return useSession((session) => session.device?.terminal ?? false);
}
