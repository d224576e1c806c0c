// What can be done to a device, from another or from itself.

import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import type { Device } from "../api/schema";
import { signOut } from "../api/session";
import { Button } from "../ui/Button";
import { prompt } from "../ui/prompts";
import { toast } from "../ui/toasts";
import { configChanged } from "./config";

export function PingButton({ device: { id, name } }: { device: Device }): ReactNode {
  const ping = useAction(async () => {
    await answer(api.POST("/v1/devices/{device}/ping", { params: { path: { device: id } } }));
    toast(`The push service has taken a notification for ${name}.`);
  });
  return (
    <Button disabled={ping.isPending} onClick={() => ping.mutate()}>
      Ping
    </Button>
  );
}

export function askToRevoke({ id, name }: Device, isOwn: boolean): void {
  prompt({
    title: isOwn ? "Sign out?" : `Revoke the token of ${name}?`,
    body: isOwn && "Its drafts, and messages that have not been sent, are deleted.",
    submit: isOwn ? "Sign out" : "Revoke",
    destructive: true,
    run: () =>
      answer(api.DELETE("/v1/devices/{device}", { params: { path: { device: id } } })).then(
        isOwn ? signOut : configChanged,
      ),
  });
}
