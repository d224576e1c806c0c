import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Ellipsis, Pin as PinIcon, PinOff, ScrollText } from "lucide-react";
import { type ReactNode, useState } from "react";
import { answer, api } from "../api/client";
import { liveKey, useAction } from "../api/queries";
import type { EntryKind, LedgerAction, LedgerEntry, Pin } from "../api/schema";
import { abridged, titled } from "../lib/text";
import { Link } from "../navigation/Link";
import { useWorkplace } from "../shell/workplace";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Menu, MenuGroup, MenuItem } from "../ui/Menu";
import { prompt } from "../ui/prompts";
import { Empty, Loaded } from "../ui/States";
import styles from "./Brain.module.css";
import { type Group, GroupedList } from "./GroupedList";

const TYPED: EntryKind[] = [
  "goal",
  "instruction",
  "correction",
  "decision",
  "rejection",
  "tentative",
  "open_question",
  "remark",
];
const MOST_SHOWN = 600;
const FIRST_ENTRIES = 500;
const MOST_ENTRIES = 100_000;

function grouped(pins: Pin[], entries: LedgerEntry[]): Group<Pin | LedgerEntry>[] {
  const groups = Map.groupBy(entries, ({ pinned, kind }) =>
    pinned ? "pinned" : TYPED.includes(kind) ? kind : "pasted",
  );
  const kinds = [...TYPED, "pasted" as const].map((kind) => ({
    name: titled(kind),
    items: groups.get(kind) ?? [],
  }));
  return [{ name: "Pinned", items: [...pins, ...(groups.get("pinned") ?? [])] }, ...kinds];
}

export function LedgerPanel(): ReactNode {
  const params = { path: useWorkplace().ids };
  const [limit, setLimit] = useState(FIRST_ENTRIES);
  const ledger = useQuery({
    queryKey: liveKey(params.path.project, "ledger", params.path.chat, limit),
    placeholderData: limit > FIRST_ENTRIES ? keepPreviousData : undefined,
    queryFn: async () => {
      const pins = await answer(api.GET("/v1/projects/{project}/chats/{chat}/pins", { params }));
      const { entries, has_more } = await answer(
        api.GET("/v1/projects/{project}/chats/{chat}/ledger", {
          params: { ...params, query: { limit } },
        }),
      );
      return { groups: grouped(pins, entries), hasMore: has_more && limit < MOST_ENTRIES };
    },
  });

  function askForPin(): void {
    prompt({
      title: "New pin",
      field: { label: "What every packet of this chat carries whole", multiline: true },
      submit: "Pin",
      run: (text) =>
        answer(api.POST("/v1/projects/{project}/chats/{chat}/pins", { params, body: { text } })),
    });
  }

  return (
    <>
      <div className={`row ${styles.column}`}>
        <p className="grow small muted">
          What you said in this chat, sorted by what it does. The sorting matters when your words
          have to be condensed.
        </p>
        {ledger.data?.hasMore && (
          <Button size="md" onClick={() => setLimit(4 * limit)}>
            Show earlier
          </Button>
        )}
        <Button size="md" icon={PinIcon} onClick={askForPin}>
          New pin
        </Button>
      </div>
      <Loaded query={ledger}>
        {({ groups }) =>
          groups.some((group) => group.items.length > 0) ? (
            <GroupedList
              groups={groups}
              keyOf={(it) => ("id" in it ? it.id : `${it.source}:${it.span.start}`)}
            >
              {(it) => ("id" in it ? <PinRow pin={it} /> : <EntryRow entry={it} />)}
            </GroupedList>
          ) : (
            <Empty icon={ScrollText} title="You have said nothing here yet" />
          )
        }
      </Loaded>
    </>
  );
}

function PinRow({ pin }: { pin: Pin }): ReactNode {
  const path = { ...useWorkplace().ids, pin: pin.id };
  const unpin = useAction(() =>
    answer(api.DELETE("/v1/projects/{project}/chats/{chat}/pins/{pin}", { params: { path } })),
  );
  return (
    <article className={`card row tight ${styles.entry}`}>
      <p className="grow verbatim">{abridged(pin.text, MOST_SHOWN)}</p>
      <IconButton icon={PinOff} size="xs" label="Unpin" onClick={() => unpin.mutate()} />
    </article>
  );
}

function EntryRow({
  entry: { source, span, kind, text, about, pinned, retired },
}: {
  entry: LedgerEntry;
}): ReactNode {
  const params = { path: useWorkplace().ids };
  const send = (action: LedgerAction): Promise<unknown> =>
    answer(
      api.POST("/v1/projects/{project}/chats/{chat}/ledger", {
        params,
        body: { source, span, ...action },
      }),
    );
  const edit = useAction(send).mutate;

  function askToCorrect(): void {
    prompt({
      title: "Correct what you said",
      field: { label: "What holds now", initial: text.trim(), multiline: true },
      submit: "Correct",
      run: (text) => send({ action: "correct", text }),
    });
  }

  return (
    <article className={`card row tight ${styles.entry}`}>
      <Link
        to={{ view: "thread", at: source }}
        className="grow verbatim"
        title="Go to that message"
      >
        {about && <p className="small muted truncate">In reply to: {about.text}</p>}
        {retired ? (
          <s className="muted">{abridged(text.trim(), MOST_SHOWN)}</s>
        ) : (
          abridged(text.trim(), MOST_SHOWN) || titled(kind)
        )}
      </Link>
      {retired ? (
        <Badge>retired</Badge>
      ) : (
        <>
          <IconButton
            icon={pinned ? PinOff : PinIcon}
            size="xs"
            label={pinned ? "Unpin" : "Pin"}
            onClick={() => edit({ action: pinned ? "unpin" : "pin" })}
          />
          <Menu align="end" trigger={<IconButton icon={Ellipsis} size="xs" label="Change" />}>
            <MenuItem onSelect={askToCorrect}>Correct…</MenuItem>
            <MenuItem onSelect={() => edit({ action: "retire" })}>It no longer applies</MenuItem>
            <MenuGroup label="Counts as">
              {TYPED.map((to) => (
                <MenuItem
                  key={to}
                  chosen={to === kind}
                  onSelect={() => edit({ action: "reclassify", to })}
                >
                  {titled(to)}
                </MenuItem>
              ))}
            </MenuGroup>
          </Menu>
        </>
      )}
    </article>
  );
}
