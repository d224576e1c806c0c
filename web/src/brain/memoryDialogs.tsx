import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { answer, api } from "../api/client";
import { liveKey, useAction } from "../api/queries";
import type { Event, Memory, MemoryKind, SyncProposal } from "../api/schema";
import { Hunks } from "../diff/Hunks";
import { clock } from "../lib/format";
import { titled } from "../lib/text";
import { useWorkplace } from "../shell/workplace";
import { Dialog, FormDialog } from "../ui/Dialog";
import { Field, Select, TextArea } from "../ui/Field";
import { Loaded } from "../ui/States";
import { toast } from "../ui/toasts";
import styles from "./Brain.module.css";
import { authorOf, editMemory, KINDS, remember } from "./memory";

interface Closable {
  onClose: () => void;
}

export function MemoryDialog({ memory, onClose }: Closable & { memory?: Memory }): ReactNode {
  const workplace = useWorkplace();
  const [text, setText] = useState(memory?.text ?? "");
  const [kind, setKind] = useState(memory?.kind ?? "fact");
  const save = useAction(
    () =>
      memory
        ? editMemory(workplace, memory.id, { text, kind })
        : remember(workplace, { text, kind }),
    { showsItsError: true },
  );
  return (
    <FormDialog
      title={memory ? "Edit the memory" : "New memory"}
      submit="Save"
      action={save}
      incomplete={!text.trim()}
      onSubmit={() => save.mutate(undefined, { onSuccess: onClose })}
      onClose={onClose}
    >
      <Field label="Memory" hint="One statement that makes sense alone.">
        {(id) => (
          <TextArea id={id} value={text} onChange={(event) => setText(event.target.value)} />
        )}
      </Field>
      <Field label="Kind">
        {(id) => (
          <Select
            id={id}
            value={kind}
            onChange={(event) => setKind(event.target.value as MemoryKind)}
          >
            {Object.keys(KINDS).map((name) => (
              <option key={name} value={name}>
                {titled(name)}
              </option>
            ))}
          </Select>
        )}
      </Field>
    </FormDialog>
  );
}

export function HistoryDialog({ memory, onClose }: Closable & { memory: Memory }): ReactNode {
  const path = { project: useWorkplace().project.id, memory: memory.id };
  const history = useQuery({
    queryKey: liveKey(path.project, "history", memory.id),
    queryFn: () =>
      answer(api.GET("/v1/projects/{project}/memories/{memory}/history", { params: { path } })),
  });
  return (
    <Dialog title="History of the memory" onClose={onClose}>
      <Loaded query={history}>
        {(events) => (
          <ol className={`stack ${styles.history}`}>
            {events.map((event) => (
              <li key={event.id} className={styles.quote}>
                <p className="small muted">
                  {deed(event, memory.id)} · {clock(event.ts)}
                </p>
                {"note" in event && <p className="verbatim">{event.note.text}</p>}
              </li>
            ))}
          </ol>
        )}
      </Loaded>
    </Dialog>
  );
}

function deed(event: Event, memory: number): string {
  if (event.kind === "memory_updated")
    return event.memory === memory ? "Edited or confirmed by you" : "Replaced by you";
  if (event.kind !== "memory_added") return "Forgotten";
  const verb =
    event.id === memory ? "Added" : event.contradicts === memory ? "Disputed" : "Replaced";
  return `${verb} by ${authorOf(event.note, event.agent)}`;
}

/** Shows what would be written to the instruction file, and writes exactly that. */
export function SyncDialog({ onClose }: Closable): ReactNode {
  const { ids, chat } = useWorkplace();
  const sync = (confirm?: string): Promise<SyncProposal> =>
    answer(
      api.POST("/v1/projects/{project}/memory-sync", {
        params: { path: ids },
        body: { tree: chat.tree, confirm },
      }),
    );
  const proposal = useQuery({ queryKey: ["sync", ids], queryFn: () => sync(), gcTime: 0 });
  const write = useAction(
    async () => {
      toast(`Wrote ${(await sync(proposal.data?.token)).file}.`);
      onClose();
    },
    { showsItsError: true },
  );
  return (
    <FormDialog
      title="Share memories through git"
      submit={`Write ${proposal.data?.file ?? "the file"}`}
      action={write}
      incomplete={!proposal.data?.patch}
      onSubmit={write.mutate}
      onClose={onClose}
    >
      <p className="muted">
        Those that you wrote for the whole project go into its instruction file, where your team's
        agents read them.
      </p>
      <Loaded query={proposal}>
        {({ file, patch }) =>
          patch ? (
            <div>
              <Hunks diff={patch} whole />
            </div>
          ) : (
            <p>{file} is up to date.</p>
          )
        }
      </Loaded>
    </FormDialog>
  );
}
