import { remembered } from "../lib/remembered";
import type { DeviceToken } from "./schema";

interface Session {
  /** Who this browser is to the daemon. Null while it is signed out. */
  device: DeviceToken | null;
  /** The listener does not know the device. It was revoked, or that is not its daemon. */
  isDisowned?: boolean;
}

export const useSession = remembered<Session>("session", { device: null });

/** The device, unless the browser is locked out. */
export function admitted({ device, isDisowned } = useSession.getState()): DeviceToken | null {
  return isDisowned ? null : device;
}

/** What is said of an older token changes nothing. */
export function setDisowned(token: string, isDisowned: boolean): void {
  const session = useSession.getState();
  if (session.device?.token === token && session.isDisowned !== isDisowned)
    useSession.setState({ isDisowned });
}

/** Only on the user's word: a 401 can come from any program that has the port. */
export function signOut(): void {
  useSession.setState({ device: null });
}

/** Registers what the daemon told this device, which goes as soon as that is not admitted. */
export function onLockOut(forget: () => void): void {
  useSession.subscribe((session, before) => {
    if (admitted(before) && admitted(before)?.id !== admitted(session)?.id) forget();
  });
}

/** Registers what the user typed or chose, which goes only when they sign out. */
export function onSignOut(forget: () => void): void {
  useSession.subscribe(({ device }, before) => before.device && !device && forget());
}

/** Whether it may do what a terminal can: choose full mode, add projects, change config. */
export function useTerminalGrant(): boolean {
  return useSession((session) => session.device?.terminal ?? false);
}
