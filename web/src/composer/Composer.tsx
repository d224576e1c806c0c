import {
  ArrowUp,
  Columns2,
  CornerDownRight,
  Ellipsis,
  OctagonX,
  Paperclip,
  ReceiptText,
  Route,
  Square,
} from "lucide-react";
import { type ReactNode, useRef } from "react";
import { handOff } from "../agents/agents";
import { useLive } from "../api/live";
import { useAction } from "../api/queries";
import type { Timing } from "../api/schema";
import { navigate } from "../navigation/location";
import { openDialog, routeObstacle } from "../shell/dialogs";
import { useStatus } from "../shell/status";
import { useWorkplace } from "../shell/workplace";
import { interrupt } from "../thread/requests";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { FormError } from "../ui/States";
import { AttachmentChip } from "./AttachmentChip";
import styles from "./Composer.module.css";
import { type Choice, changeDraft, useDraft } from "./draft";
import { Editor } from "./Editor";
import { AgentPicker, ModelPicker, ModePicker } from "./pickers";
import { attach, sendDraft } from "./send";

export function Composer({ onSent }: { onSent: () => void }): ReactNode {
  const workplace = useWorkplace();
  const { ids, chat } = workplace;
  const { text, attachments, choices } = useDraft(ids);
  const status = useStatus().data;
  const isOffline = useLive((live) => live.connection === "offline");
  const chooser = useRef<HTMLInputElement>(null);

  const switching = useAction((agent: string) => handOff(workplace, agent));
  const next = status ? status.next : isOffline ? chat.agent : undefined;
  const agent = (switching.isPending ? switching.variables : next) ?? undefined;
  const upload = useAction((files: File[]) => attach(ids, files));
  const stop = useAction(() => interrupt(ids));
  const sending = useAction((timing: Timing) => sendDraft(workplace, agent, timing), {
    showsItsError: true,
  });

  const isRunning = status?.running.some((run) => run.chat === ids.chat);
  // The agent has to be known, since that says which of the saved choices go with the message.
  const canSend =
    (status !== undefined || agent !== undefined) &&
    (text.trim() !== "" || attachments.length > 0) &&
    !upload.isPending;
  function send(timing: Timing): void {
    if (!canSend) return;
    sending.mutate(timing);
    onSent();
  }
  const carried = {
    attachments: attachments.length > 0 ? attachments : undefined,
    mode: agent ? choices[agent]?.mode : undefined,
  };
  const obstacle = routeObstacle(carried);
  const share = (compare: boolean): void =>
    openDialog({
      kind: "newTask",
      here: true,
      task: text,
      compare,
      ...carried,
      onStarted: () => changeDraft(ids, { text: "", attachments: [] }),
    });
  const picker = agent && {
    agent,
    choice: choices[agent] ?? {},
    onChange: (change: Choice) =>
      changeDraft(ids, { choices: { ...choices, [agent]: { ...choices[agent], ...change } } }),
  };

  return (
    <section
      aria-label="Composer"
      className={`card ${styles.composer}`}
      onDragOver={(event) => event.dataTransfer.types.includes("Files") && event.preventDefault()}
      onDrop={(event) => {
        if (event.dataTransfer.files.length === 0) return;
        event.preventDefault();
        upload.mutate([...event.dataTransfer.files]);
      }}
    >
      <div className={`row wrap ${styles.above}`}>
        {attachments.map((file) => (
          <AttachmentChip
            key={file.hash}
            file={file}
            onRemove={() =>
              changeDraft(ids, { attachments: attachments.filter((it) => it !== file) })
            }
          />
        ))}
        {upload.isPending && <span className="small muted">Attaching…</span>}
        <FormError error={sending.error} />
      </div>
      <Editor
        text={text}
        agent={agent}
        onChange={(text) => changeDraft(ids, { text })}
        onSend={() => send("queue")}
        onFiles={upload.mutate}
      />
      <div className={styles.tools}>
        <div className={styles.choices}>
          <AgentPicker agent={agent} onChange={switching.mutate} />
          {picker && <ModelPicker {...picker} />}
          {picker && <ModePicker {...picker} />}
        </div>
        <input
          ref={chooser}
          type="file"
          multiple
          hidden
          onChange={({ target }) => {
            upload.mutate([...(target.files ?? [])]);
            target.value = "";
          }}
        />
        <IconButton
          icon={Paperclip}
          label="Attach files"
          className={styles.attach}
          onClick={() => chooser.current?.click()}
        />
        <IconButton
          icon={ReceiptText}
          label="Preview the next packet"
          className={styles.preview}
          onClick={() => navigate({ dock: { kind: "next" } })}
        />
        <Menu
          side="top"
          align="end"
          trigger={
            <IconButton icon={Ellipsis} label="Other ways to send" className={styles.more} />
          }
        >
          <MenuItem disabled={!isRunning || !canSend} onSelect={() => send("steer")}>
            <CornerDownRight /> Steer the running turn
          </MenuItem>
          <MenuItem disabled={!isRunning || !canSend} onSelect={() => send("interrupt")}>
            <OctagonX /> Stop the turn, and send
          </MenuItem>
          <MenuItem disabled={!status || !!obstacle} onSelect={() => share(false)}>
            <Route /> {obstacle ?? "Run as a route…"}
          </MenuItem>
          <MenuItem disabled={!status || upload.isPending} onSelect={() => share(true)}>
            <Columns2 /> Compare agents…
          </MenuItem>
        </Menu>
        {isRunning && (
          <IconButton
            icon={Square}
            variant="secondary"
            label="Stop"
            className={`${styles.round} ${styles.stop}`}
            disabled={stop.isPending}
            onClick={() => stop.mutate()}
          />
        )}
        <IconButton
          icon={ArrowUp}
          variant="primary"
          label={isRunning ? "Queue" : "Send"}
          className={`${styles.round} ${styles.send}`}
          disabled={!canSend}
          // The text keeps the focus, so a phone's keyboard stays.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => send("queue")}
        />
      </div>
    </section>
  );
}
