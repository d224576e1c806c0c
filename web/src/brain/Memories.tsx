import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Brain, FileOutput, Plus, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Memory } from "../api/schema";
import { useTerminalGrant } from "../api/session";
import { useWorkplace } from "../shell/workplace";
import { Button } from "../ui/Button";
import { Input } from "../ui/Field";
import { Empty, Loaded } from "../ui/States";
import styles from "./Brain.module.css";
import { GroupedList } from "./GroupedList";
import { MemoryCard } from "./MemoryCard";
import { grouped, memoriesQuery } from "./memory";
import { HistoryDialog, MemoryDialog, SyncDialog } from "./memoryDialogs";

type Open =
  { dialog: "edit"; memory?: Memory } | { dialog: "history"; memory: Memory } | { dialog: "sync" };

export function Memories(): ReactNode {
  const [typed, setTyped] = useState("");
  const [all, setAll] = useState(false);
  const [open, setOpen] = useState<Open>();
  const text = typed.trim();
  const query = memoriesQuery(useWorkplace(), text ? { text, limit: 50 } : { all });
  const memories = useQuery({ ...query, placeholderData: keepPreviousData });
  const close = (): void => setOpen(undefined);

  function list(found: Memory[]): ReactNode {
    if (found.length === 0 && text) return <Empty icon={SearchX} title="No memory bears on that" />;
    if (found.length === 0) {
      return (
        <Empty icon={Brain} title="Nothing is remembered yet">
          A memory reaches every agent, in every chat of this project. Add one, or let agents and
          the helper propose them.
        </Empty>
      );
    }
    return (
      <GroupedList
        groups={text ? [{ name: "Best matches", items: found }] : grouped(found)}
        keyOf={(it) => it.id}
      >
        {(memory) => (
          <MemoryCard
            memory={memory}
            rival={
              memory.contradicts ? found.find((it) => it.id === memory.contradicts) : undefined
            }
            onOpen={(dialog) => setOpen({ dialog, memory })}
          />
        )}
      </GroupedList>
    );
  }

  return (
    <>
      <div className={`row wrap ${styles.column}`}>
        <Input
          type="search"
          className={styles.search}
          aria-label="Search memories"
          placeholder="Search memories"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <div className="row wrap">
          <label className="row small muted">
            <input
              type="checkbox"
              checked={all}
              onChange={(event) => setAll(event.target.checked)}
            />{" "}
            Past ones too
          </label>
          {useTerminalGrant() && (
            <Button size="md" icon={FileOutput} onClick={() => setOpen({ dialog: "sync" })}>
              Sync
            </Button>
          )}
          <Button
            size="md"
            variant="primary"
            icon={Plus}
            onClick={() => setOpen({ dialog: "edit" })}
          >
            Remember
          </Button>
        </div>
      </div>
      <Loaded query={memories}>{list}</Loaded>
      {open?.dialog === "edit" && <MemoryDialog memory={open.memory} onClose={close} />}
      {open?.dialog === "history" && <HistoryDialog memory={open.memory} onClose={close} />}
      {open?.dialog === "sync" && <SyncDialog onClose={close} />}
    </>
  );
}
