import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api } from "../api/client";
import type { Device, DeviceToken } from "../api/schema";
import { useSession } from "../api/session";
import { ago } from "../lib/format";
import { dotted } from "../lib/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { prompt } from "../ui/prompts";
import { Loaded } from "../ui/States";
import { Verbatim } from "../ui/Verbatim";
import { configChanged, configKey } from "./config";
import { Entry } from "./Entry";

export function DevicesPage(): ReactNode {
  const own = useSession((session) => session.device?.id);
  const devices = useQuery({
    queryKey: configKey("devices"),
    queryFn: () => answer(api.GET("/v1/devices")),
    staleTime: 0,
  });
  const [added, setAdded] = useState<DeviceToken>();

  function askForToken(): void {
    prompt({
      title: "New token",
      body: "For a script of yours. It can talk to agents, but cannot choose full access or change settings.",
      field: { label: "Name" },
      submit: "Make it",
      run: (name) =>
        answer(api.POST("/v1/devices", { body: { name } }))
          .then(setAdded)
          .then(configChanged),
    });
  }

  return (
    <>
      <p className="small muted">
        These hold a token for this daemon. Revoking one cuts it off at once.
      </p>
      <Loaded query={devices}>
        {(all) => (
          <ul>
            {all.map((device) => (
              <Entry
                key={device.id}
                name={
                  <>
                    {device.name} {device.id === own && <Badge tone="ok">this one</Badge>}
                  </>
                }
                detail={dotted(
                  `Added ${ago(device.added)}`,
                  device.terminal && "may do all that a terminal can",
                )}
              >
                <Button onClick={() => askToRevoke(device, device.id === own)}>
                  {device.id === own ? "Sign out" : "Revoke"}
                </Button>
              </Entry>
            ))}
          </ul>
        )}
      </Loaded>
      {added && (
        <div className="stack tight">
          <p className="row small">
            The token of {added.name} is shown only this once. <CopyButton text={added.token} />
          </p>
          <Verbatim text={added.token} />
        </div>
      )}
      <div>
        <Button icon={KeyRound} onClick={askForToken}>
          New token
        </Button>
      </div>
    </>
  );
}

function askToRevoke({ id, name }: Device, isOwn: boolean): void {
  prompt({
    title: isOwn ? "Sign out?" : `Revoke the token of ${name}?`,
    submit: isOwn ? "Sign out" : "Revoke",
    destructive: true,
    run: () =>
      answer(api.DELETE("/v1/devices/{device}", { params: { path: { device: id } } })).then(
        configChanged,
      ),
  });
}
