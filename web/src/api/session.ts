import { forgetAll, remembered } from "../lib/remembered";
import type { DeviceToken } from "./schema";

interface Session {
  /** Who this browser is to the daemon. Null while it is signed out. */
  device: DeviceToken | null;
  /** The listener does not know the device. It may not be this browser's daemon. */
  isDisowned?: boolean;
  /** Why it is signed out, if the user did not ask for that here. */
  wasRevoked?: boolean;
}

export const useSession = remembered<Session>("session", { device: null });

onSignOut(() => forgetAll({ but: ["session", "theme", "layout", "install"] }));

/** The device, unless the browser is locked out. */
export function admitted({ device, isDisowned } = useSession.getState()): DeviceToken | null {
  return isDisowned ? null : device;
}

/** What is said of an older token changes nothing. */
export function setDisowned(token: string, isDisowned: boolean): void {
  const session = useSession.getState();
  if (session.device?.token === token && !!session.isDisowned !== isDisowned)
    useSession.setState({ isDisowned });
}

export function signOut(): void {
  useSession.setState({ device: null }, true);
}

/** Only on the daemon's proof: a 401 can come from any program that has the port. */
export function setRevoked(token: string): void {
  if (useSession.getState().device?.token === token)
    useSession.setState({ device: null, wasRevoked: true }, true);
}

/** Runs each task under each token that is admitted. A task returns the function that ends it. */
export function whileAdmitted(...tasks: (() => () => void)[]): void {
  const begin = (): (() => void)[] => (admitted() ? tasks.map((task) => task()) : []);
  let ends = begin();
  useSession.subscribe((session, before) => {
    if (admitted(session)?.token === admitted(before)?.token) return;
    for (const end of ends) end();
    ends = begin();
  });
}

/** Registers what the daemon told this device, which goes as soon as that is not admitted. */
export function onLockOut(forget: () => void): void {
  useSession.subscribe((session, before) => {
    if (admitted(before) && admitted(before)?.id !== admitted(session)?.id) forget();
  });
}

/** Registers what the user typed or chose, which goes when they sign out or the device is revoked. */
export function onSignOut(forget: () => void): void {
  useSession.subscribe(({ device }, before) => before.device && !device && forget());
}

/** Calls back when a new sign-in takes over what an earlier one left. */
export function onSuccession(act: () => void): void {
  useSession.subscribe(({ device }, before) => {
    if (device && before.device && device.id !== before.device.id) act();
  });
}

/** Whether it may do what a terminal can: choose full mode, add projects, change config. */
export function useTerminalGrant(): boolean {
  return useSession((session) => session.device?.terminal ?? false);
}
