import { create } from "zustand";
import { answer, api, problemOf } from "./client";
import type { Problem } from "./schema";
import { token, useSession } from "./session";

/** Why the last sign-in failed. */
export const useSignIn = create<{ problem?: Problem }>(() => ({}));

/** Exchanges a pairing token for this browser's own. */
export async function signIn(pairing: string): Promise<void> {
  try {
    const device = await answer(api.POST("/v1/sign-in", { body: { pairing, held: token() } }));
    useSession.setState({ device });
    useSignIn.setState({ problem: undefined });
  } catch (error) {
    useSignIn.setState({ problem: problemOf(error) });
  }
}

/** A link carries its pairing token in the fragment, which is kept out of the history. */
export async function signInFromLink(): Promise<void> {
  const pairing = new URLSearchParams(location.hash.slice(1)).get("pair");
  if (pairing === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  await signIn(pairing);
}
