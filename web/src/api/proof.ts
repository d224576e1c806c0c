// While the daemon is down, anyone can listen on its port. So the token goes only to a listener
// that has shown that it knows the token's hash.

import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import createClient from "openapi-fetch";
import type { DeviceToken, paths } from "./schema";
import { setDisowned, setRevoked, useSession } from "./session";

const PATIENCE = 10_000;
const ASK_AGAIN = 3_000;

/** It adds no token. */
export const anonymous = createClient<paths>();

const proofs = new Map<string, Promise<void>>();

/** This browser's token. It throws unless the daemon has proved itself since the last doubt. */
export async function provenToken(): Promise<string> {
  const { device } = useSession.getState();
  if (!device) throw new Error("this browser is signed out");
  const proof = proofs.get(device.token) ?? challenge(device);
  proofs.set(device.token, proof);
  await proof.catch((error) => {
    doubt();
    throw error;
  });
  return device.token;
}

/** A connection has failed, so the next one may reach someone else. */
export function doubt(): void {
  proofs.clear();
}

/** Lets a disowned browser in once its daemon is back, until the function that it returns is called. */
export function awaitDaemon(): () => void {
  const timer = setInterval(() => {
    doubt();
    if (!document.hidden) provenToken().catch(() => {});
  }, ASK_AGAIN);
  return () => clearInterval(timer);
}

async function challenge({ id, token }: DeviceToken): Promise<void> {
  const nonce = bytesToHex(randomBytes(16));
  const { data, response } = await anonymous.POST("/v1/proof", {
    body: { device: id, nonce },
    signal: AbortSignal.timeout(PATIENCE),
  });
  if (response.status === 401) setDisowned(token, true);
  const key = utf8ToBytes(data?.revoked ? hash(hash(token)) : hash(token));
  const mac = bytesToHex(hmac(sha256, key, utf8ToBytes(`${location.host}\n${nonce}`)));
  if (data?.mac !== mac) throw new Error("the listener is not this browser's daemon");
  if (!data.revoked) return setDisowned(token, false);
  setRevoked(token);
  throw new Error("this browser was revoked");
}

/** Not with `crypto.subtle`, which a page lacks on a tailnet without HTTPS. */
function hash(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}
