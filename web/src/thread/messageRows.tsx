import { GitFork, Pin } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/queries";
import { AttachmentChip } from "../composer/AttachmentChip";
import { clock } from "../lib/format";
import { abridged } from "../lib/text";
import { Markdown } from "../markdown/Markdown";
import { forkChat } from "../projects/chats";
import { useWorkplace } from "../shell/workplace";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { toast } from "../ui/toasts";
import { QueueControls } from "./QueueControls";
import { pinEvent } from "./requests";
import type { EventOf, RowOf } from "./rows";
import styles from "./Thread.module.css";

const MOST_SHOWN = 2_400;

export function UserRow({ row: { event, request, withdrawn } }: { row: RowOf<"user"> }): ReactNode {
  const [isWhole, setWhole] = useState(event.text.length <= MOST_SHOWN);
  const attachments = (event.kind === "message" && event.attachments) || [];
  return (
    <article aria-label="You" className={styles.user}>
      <div className={styles.bubble} data-sent={!request && !withdrawn}>
        <p className="verbatim" dir="auto">
          {event.kind === "command" ? (
            <code>{event.text}</code>
          ) : isWhole ? (
            event.text
          ) : (
            abridged(event.text, MOST_SHOWN)
          )}
        </p>
        {!isWhole && (
          <Button size="xs" onClick={() => setWhole(true)}>
            Show all
          </Button>
        )}
        {attachments.length > 0 && (
          <div className="row wrap">
            {attachments.map((file, index) => (
              <AttachmentChip key={index} file={file} />
            ))}
          </div>
        )}
      </div>
      {request && <QueueControls request={request} text={event.text} />}
      {withdrawn && <span className="small muted">Withdrawn. No agent saw it.</span>}
      {!request && !withdrawn && <MessageActions event={event} />}
    </article>
  );
}

export function TextRow({ row: { text, isDraft, closes } }: { row: RowOf<"text"> }): ReactNode {
  return (
    <div className={styles.text}>
      <Markdown text={text} isDraft={isDraft} />
      {closes?.partial && <Badge tone="warn">cut off</Badge>}
      {closes && <MessageActions event={closes} />}
    </div>
  );
}

function MessageActions({ event }: { event: EventOf<"message" | "command"> }): ReactNode {
  const { ids } = useWorkplace();
  const pin = useAction(() =>
    pinEvent(ids, event.id).then(() => toast("Pinned. Every packet carries it whole.")),
  );
  const fork = useAction(() => forkChat(ids.project, ids.chat, event.id));
  return (
    <div className={styles.actions}>
      <time className="small muted">{clock(event.ts)}</time>
      <CopyButton text={event.text} />
      <IconButton icon={Pin} size="xs" label="Pin" onClick={() => pin.mutate()} />
      <IconButton
        icon={GitFork}
        size="xs"
        label="Fork from here"
        disabled={fork.isPending}
        onClick={() => fork.mutate()}
      />
    </div>
  );
}
