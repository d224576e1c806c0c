import { create } from "zustand";
import { deviceName } from "../lib/device";
import { answer, api, problemOf } from "./client";
import { provenToken } from "./proof";
import type { Problem } from "./schema";
import { useSession } from "./session";

/** Why the last sign-in failed. */
export const useSignIn = create<{ problem?: Problem }>(() => ({}));

/** Exchanges a pairing's token, or its typed code, for this browser's own token. */
export async function signIn(pairing: string): Promise<void> {
  try {
    const held = await provenToken().catch(() => undefined);
    const body = { pairing, held, name: deviceName(navigator) };
    useSession.setState({ device: await answer(api.POST("/v1/sign-in", { body })) });
    useSignIn.setState({ problem: undefined });
  } catch (error) {
    useSignIn.setState({ problem: problemOf(error) });
  }
}

/** A link carries its pairing token in the fragment, which is kept out of the history. */
export async function signInFromLink(): Promise<void> {
  const pairing = new URLSearchParams(location.hash.slice(1)).get("pair");
  if (pairing === null) return;
  history.replaceState(history.state, "", location.pathname + location.search);
  await signIn(pairing);
}
