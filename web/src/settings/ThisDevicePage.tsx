import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import { useSession } from "../api/session";
import { useInstallOffer } from "../install/offer";
import { pushObstacle, turnPushOff, turnPushOn, useIsNotified } from "../install/push";
import { toggleTheme, useTheme } from "../shell/theme";
import { Button } from "../ui/Button";
import { Wording } from "../ui/States";
import { Switch } from "../ui/Switch";
import { askToRevoke, PingButton } from "./devices";
import { Entry } from "./Entry";

/** What any device may set for itself. */
export function ThisDevicePage(): ReactNode {
  const { device } = useSession();
  const isDark = useTheme(({ theme }) => theme === "dark");
  const { install } = useInstallOffer();
  const isNotified = useIsNotified().data ?? false;
  const notify = useAction((on: boolean) => (on ? turnPushOn() : turnPushOff()));
  const obstacle = pushObstacle();
  if (!device) return null;
  return (
    <ul>
      <Entry
        name="Notifications"
        detail={
          <Wording>
            {obstacle ??
              "When an agent needs you, finishes, fails or is limited, unless you are looking at its chat."}
          </Wording>
        }
      >
        {(isNotified || !obstacle) && (
          <Switch
            label="Notifications"
            checked={isNotified}
            disabled={notify.isPending}
            onChange={notify.mutate}
          />
        )}
      </Entry>
      {isNotified && (
        <Entry name="Send a test notification">
          <PingButton device={device} />
        </Entry>
      )}
      <Entry name="Dark theme">
        <Switch label="Dark theme" checked={isDark} onChange={toggleTheme} />
      </Entry>
      {install && (
        <Entry name="Install Loom" detail="It gets an icon and a window of its own.">
          <Button onClick={install}>Install</Button>
        </Entry>
      )}
      <Entry
        name={`Signed in as ${device.name}`}
        detail={
          device.terminal
            ? "It may do all that a terminal can."
            : "It can talk to agents, but cannot choose full access or change settings."
        }
      >
        <Button onClick={() => askToRevoke(device, true)}>Sign out</Button>
      </Entry>
    </ul>
  );
}
