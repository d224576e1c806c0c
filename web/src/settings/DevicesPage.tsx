import { useQuery } from "@tanstack/react-query";
import { KeyRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import type { DeviceToken } from "../api/schema";
import { useSession } from "../api/session";
import { ago } from "../lib/format";
import { dotted } from "../lib/text";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { prompt } from "../ui/prompts";
import { Loaded, ProblemText, Wording } from "../ui/States";
import { Switch } from "../ui/Switch";
import { Verbatim } from "../ui/Verbatim";
import { configChanged, configKey } from "./config";
import { askToRevoke, PingButton } from "./devices";
import { Entry } from "./Entry";
import { PairEntry } from "./Pairing";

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
      <ul>
        <TailnetEntry />
        <PairEntry />
      </ul>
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
                  !!device.seen && `last seen ${ago(device.seen)}`,
                  device.terminal && "may do all that a terminal can",
                )}
              >
                {device.push && <PingButton device={device} />}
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

function TailnetEntry(): ReactNode {
  const { data: tailnet } = useQuery({
    queryKey: configKey("tailnet"),
    queryFn: () => answer(api.GET("/v1/tailnet")),
    // The daemon keeps trying while the user mends what it names.
    refetchInterval: ({ state }) => (state.data?.problem ? 3_000 : false),
    staleTime: 0,
  });
  const turn = useAction((on: boolean) =>
    answer(api.PUT("/v1/tailnet", { body: { on } })).then(configChanged),
  );
  const { on = false, url, problem } = tailnet ?? {};
  return (
    <Entry
      name="Reach Loom over Tailscale"
      detail={
        <>
          {!on && "Only this computer can reach Loom now."}
          {url && <Wording>{`Your tailnet reaches it at \`${url}\`. `}</Wording>}
          {problem && (
            <span className="toned" data-tone="warn">
              <ProblemText problem={problem} />
            </span>
          )}
        </>
      }
    >
      <Switch
        label="Reach Loom over Tailscale"
        checked={on}
        disabled={!tailnet || turn.isPending}
        onChange={turn.mutate}
      />
    </Entry>
  );
}
