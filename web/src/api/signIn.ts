import { create } from "zustand";
import { deviceName } from "../lib/device";
import { answer, api, problemOf } from "./client";
import { anonymous, provenToken } from "./proof";
import type { DeviceToken, Problem } from "./schema";
import { useSession } from "./session";

/** Why the last sign-in failed. */
export const useSignIn = create<{ problem?: Problem }>(() => ({}));

/** Exchanges a pairing's token, or its typed code, for this browser's own token. */
export async function signIn(pairing: string): Promise<void> {
  try {
    const before = useSession.getState().device;
    const held = await provenToken().catch(() => undefined);
    const body = { pairing, held, name: deviceName(navigator) };
    const device = await answer(api.POST("/v1/sign-in", { body }));
    useSession.setState({ device }, true);
    if (held && held === before?.token && held !== device.token) retire(before);
    useSignIn.setState({ problem: undefined });
  } catch (error) {
    useSignIn.setState({ problem: problemOf(error) });
  }
}

/** Nobody holds a token that was replaced. If this fails, it is still listed under Devices. */
function retire({ id, token }: DeviceToken): void {
  const [params, headers] = [{ path: { device: id } }, { Authorization: `Bearer ${token}` }];
  anonymous.DELETE("/v1/devices/{device}", { params, headers }).catch(() => {});
}

/** A link carries its pairing token in the fragment, which is kept out of the history. */
export async function signInFromLink(): Promise<void> {
  const pairing = new URLSearchParams(location.hash.slice(1)).get("pair");
  if (pairing === null) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  await signIn(pairing);
}
