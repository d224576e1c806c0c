import { Bell, Download, Share } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import { useInstallOffer } from "../install/offer";
import { pushObstacle, turnPushOn, usePushChoice } from "../install/push";
import { isInstalled, isIos, isTouch } from "../lib/device";
import { remembered } from "../lib/remembered";
import { Notice } from "../tray/Notice";
import { Button } from "../ui/Button";
import { Wording } from "../ui/States";

const useInstallChoice = remembered("install", { declined: false });

/** The next step towards an installed app that notifies, until it is taken or declined. */
export function Setup(): ReactNode {
  const { wanted } = usePushChoice();
  const { declined } = useInstallChoice();
  const { install } = useInstallOffer();
  const notify = useAction(turnPushOn);
  if (!isTouch()) return null;

  if (wanted === undefined && !pushObstacle()) {
    const actions = (
      <>
        <Button disabled={notify.isPending} onClick={() => notify.mutate()}>
          Turn on notifications
        </Button>
        <NotNow onClick={() => usePushChoice.setState({ wanted: false })} />
      </>
    );
    return (
      <Notice icon={Bell} tone="neutral" actions={actions}>
        Hear when an agent needs you, finishes or fails.
      </Notice>
    );
  }

  if (declined || isInstalled() || !(install || isIos())) return null;
  const actions = (
    <>
      {install && <Button onClick={install}>Install</Button>}
      <NotNow onClick={() => useInstallChoice.setState({ declined: true })} />
    </>
  );
  return (
    <Notice icon={install ? Download : Share} tone="neutral" actions={actions}>
      <Wording>
        {install
          ? "Put Loom on your home screen."
          : "For notifications, tap Share and then Add to Home Screen. Open Loom there, and type a new code from `loom pair`."}
      </Wording>
    </Notice>
  );
}

function NotNow({ onClick }: { onClick: () => void }): ReactNode {
  return (
    <Button variant="ghost" onClick={onClick}>
      Not now
    </Button>
  );
}
