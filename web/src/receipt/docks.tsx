import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { liveKey } from "../api/queries";
import { useDraft } from "../composer/draft";
import { useSettled } from "../lib/time";
import { DockFrame } from "../shell/DockFrame";
import { useStatus } from "../shell/status";
import { useWorkplace } from "../shell/workplace";
import { Loaded } from "../ui/States";
import { HoldView } from "./HoldView";
import { PacketView } from "./PacketView";

/** What a run was sent. */
export function SentPacket({ run }: { run: number }): ReactNode {
  const { ids } = useWorkplace();
  const sent = useQuery({
    queryKey: ["packet", ids.project, run],
    queryFn: async () => {
      const [packet, [start]] = await Promise.all([
        answer(
          api.GET("/v1/projects/{project}/runs/{run}/packet", {
            params: { path: { ...ids, run } },
          }),
        ),
        answer(
          api.GET("/v1/projects/{project}/events", {
            params: { path: ids, query: { since: run - 1, limit: 1 } },
          }),
        ),
      ]);
      return { packet, agent: start?.agent ?? undefined };
    },
  });
  return (
    <DockFrame
      label="Receipt"
      title={sent.data?.agent ? `What ${sent.data.agent} was sent` : "Receipt"}
    >
      <Loaded query={sent}>{(props) => <PacketView {...props} />}</Loaded>
    </DockFrame>
  );
}

/** What the next message would carry, or why the one that is held does not fit. */
export function NextPacket(): ReactNode {
  const { ids } = useWorkplace();
  const status = useStatus().data;
  const held = status?.waiting.find(
    (event) =>
      event.chat === ids.chat && event.kind === "request_held" && event.reason.type === "room",
  );
  const agent = held?.agent ?? status?.next ?? undefined;
  const body = { agent, text: useSettled(useDraft(ids).text, 400) };
  const preview = useQuery({
    queryKey: liveKey(ids.project, "preview", ids.chat, body),
    queryFn: () =>
      answer(
        api.POST("/v1/projects/{project}/chats/{chat}/preview", { params: { path: ids }, body }),
      ),
    enabled: status !== undefined,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <DockFrame label="Next packet" title={`What ${agent ?? "the next agent"} would be sent`}>
      {held?.kind === "request_held" && held.reason.type === "room" ? (
        <HoldView hold={held.reason} request={held.request} />
      ) : (
        <Loaded query={preview}>
          {(it) =>
            it.state === "held" ? <HoldView hold={it} /> : <PacketView packet={it} agent={agent} />
          }
        </Loaded>
      )}
    </DockFrame>
  );
}
