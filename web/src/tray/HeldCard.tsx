import { CirclePause } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../api/queries";
import type { Reason } from "../api/schema";
import { clock, count, dollars, sentence } from "../lib/format";
import { PHRASES } from "../lib/phrases";
import { navigate } from "../navigation/location";
import { useWorkplace } from "../shell/workplace";
import { retry, withdraw } from "../thread/requests";
import type { EventOf } from "../thread/rows";
import { Button } from "../ui/Button";
import { Notice } from "./Notice";

export function HeldCard({
  event: { reason, request, chat },
}: {
  event: EventOf<"request_held">;
}): ReactNode {
  const { ids } = useWorkplace();
  const again = useAction(() => retry({ ...ids, chat: chat ?? ids.chat }));
  const cancel = useAction(() => withdraw(ids.project, request));
  const ways: Record<Reason["type"], [string, () => void]> = {
    room: [
      "Choose what to send",
      () => navigate({ chat: chat ?? ids.chat, dock: { kind: "next" } }),
    ],
    daily_cap: ["Change the cap", () => navigate({ settings: "general" })],
    doubt: ["Send it again", again.mutate],
    after_failure: ["Retry the failed one", again.mutate],
  };
  const [way, take] = ways[reason.type];
  const actions = (
    <>
      <Button size="xs" variant="primary" onClick={() => take()}>
        {way}
      </Button>
      <Button size="xs" onClick={() => cancel.mutate()}>
        Withdraw
      </Button>
    </>
  );
  return (
    <Notice icon={CirclePause} tone="warn" actions={actions}>
      Your message is held. {why(reason)}
    </Notice>
  );
}

function why(reason: Reason): string {
  switch (reason.type) {
    case "room":
      return "Your words and pins do not fit in a packet.";
    case "daily_cap": {
      const cap = reason.unit === "usd" ? dollars(reason.cap) : count(reason.cap, "token");
      return `Today's spending has reached the cap of ${cap}. It runs by itself at ${clock(reason.until)}.`;
    }
    default:
      return sentence(PHRASES.holds[reason.type]);
  }
}
