import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleCheck, Pin } from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api } from "../api/client";
import { liveKey, useAction } from "../api/queries";
import type { Omission, Receipt } from "../api/schema";
import { compact } from "../lib/format";
import { dotted } from "../lib/text";
import { Link } from "../navigation/Link";
import { useWorkplace } from "../shell/workplace";
import { pinEvent } from "../thread/requests";
import { leftOut } from "../thread/wording";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Empty, Loaded } from "../ui/States";
import styles from "./Receipt.module.css";

const PAGE = 40;
const MOST = 1_000;
const KINDS = { user: "message", assistant: "reply", tool: "tool call", edit: "edit" };

export function Omissions({ receipt, agent }: { receipt: Receipt; agent?: string }): ReactNode {
  const { ids } = useWorkplace();
  const [limit, setLimit] = useState(PAGE);
  const body = { receipt, agent, limit };
  const omissions = useQuery({
    queryKey: liveKey(ids.project, "omissions", ids.chat, body),
    queryFn: () =>
      answer(
        api.POST("/v1/projects/{project}/chats/{chat}/omissions", { params: { path: ids }, body }),
      ),
    placeholderData: keepPreviousData,
  });
  const longest = Math.max(
    receipt.shortened.length,
    receipt.left_out?.count ?? 0,
    receipt.words_left_out?.count ?? 0,
  );
  if (longest === 0) return <Empty icon={CircleCheck} title="Nothing was cut" />;
  return (
    <Loaded query={omissions}>
      {(all) => (
        <>
          <Group
            name="Shortened"
            total={receipt.shortened.length}
            omissions={all.filter((it) => it.fate === "shortened")}
          />
          <Group
            name="Left out"
            total={leftOut(receipt)}
            omissions={all.filter((it) => it.fate === "left_out")}
          />
          {limit < Math.min(longest, MOST) && (
            <Button onClick={() => setLimit(limit * 5)}>Show older ones</Button>
          )}
        </>
      )}
    </Loaded>
  );
}

function Group({
  name,
  total,
  omissions,
}: {
  name: string;
  total: number;
  omissions: Omission[];
}): ReactNode {
  if (omissions.length === 0) return null;
  return (
    <section aria-label={name}>
      <h3 className="eyebrow">
        {name} · {omissions.length < total && `the newest ${omissions.length} of `}
        {total.toLocaleString("en")}
      </h3>
      <ul>
        {omissions.map((omission) => (
          <Item key={omission.event} {...omission} />
        ))}
      </ul>
    </section>
  );
}

function Item({ event, kind, agent, excerpt, tokens, pinned }: Omission): ReactNode {
  const { ids } = useWorkplace();
  const pin = useAction(() => pinEvent(ids, event));
  return (
    <li className={`row ${styles.omission}`}>
      <Link to={{ view: "thread", at: event }} className="grow">
        <p className="truncate">{excerpt}</p>
        <p className="small muted">
          {dotted(
            kind === "user" ? "you" : agent,
            KINDS[kind],
            `${compact(tokens)} tokens in full`,
          )}
        </p>
      </Link>
      {pinned ? (
        <Badge tone="warn">pinned</Badge>
      ) : (
        <Button
          size="xs"
          icon={Pin}
          title="Every later packet then has it whole"
          disabled={pin.isPending}
          onClick={() => pin.mutate()}
        >
          Pin
        </Button>
      )}
    </li>
  );
}
