import { MessageSquare } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useMemo, useState } from "react";
import { useStore } from "zustand";
import { useLive } from "../api/live";
import { Composer } from "../composer/Composer";
import { navigate, useJumps, useRoute } from "../navigation/location";
import { Unsent } from "../outbox/Unsent";
import { useWorkplace, type Workplace } from "../shell/workplace";
import { Tray } from "../tray/Tray";
import { Empty, Failure, Loading } from "../ui/States";
import { ChatLog } from "./ChatLog";
import { draftRows, rowsOf } from "./rows";
import styles from "./Thread.module.css";
import { Timeline } from "./Timeline";

interface Props {
  createLog?: (ids: Workplace["ids"]) => ChatLog;
}

export function ThreadView({ createLog = (ids) => new ChatLog(ids) }: Props): ReactNode {
  const { ids } = useWorkplace();
  const [log] = useState(() => createLog(ids));
  const at = useRoute((route) => route.at);
  const jumps = useJumps();

  // Before the first paint, for which a page that was read ahead is then in time.
  // biome-ignore lint/correctness/useExhaustiveDependencies: each jump opens the thread anew
  useLayoutEffect(() => {
    void log.open(at);
    return () => log.close();
  }, [log, at, jumps]);

  function toLatest(): void {
    if (useRoute.getState().at === undefined) log.toEnd();
    else navigate({ at: undefined }, { replace: true });
  }

  return (
    <>
      <Story log={log} toLatest={toLatest} />
      <div className={`${styles.column} ${styles.below}`}>
        <Tray />
        <Unsent />
        <Composer onSent={toLatest} />
      </div>
    </>
  );
}

function Story({ log, toLatest }: { log: ChatLog; toLatest: () => void }): ReactNode {
  const { stretch, at, epoch, error } = useStore(log.store);
  const events = stretch?.events;
  const { settled, waiting } = useMemo(() => rowsOf(events ?? []), [events]);
  const isConnected = useLive((live) => live.connection === "connected");

  useEffect(() => {
    if (isConnected && log.store.getState().error) reopen(log);
  }, [log, isConnected]);

  if (!stretch) return error ? <Failure error={error} retry={() => reopen(log)} /> : <Loading />;
  const rows = [...settled, ...draftRows(stretch.drafts), ...waiting];
  if (rows.length > 0 || stretch.hasOlder || stretch.hasNewer) {
    return <Timeline key={epoch} {...{ log, stretch, rows, at, toLatest }} />;
  }
  return (
    <Empty icon={MessageSquare} title="Start the conversation">
      Switch agents whenever you like. The next one gets every word that you typed, and you can see
      exactly what it was sent.
    </Empty>
  );
}

function reopen(log: ChatLog): void {
  void log.open(useRoute.getState().at);
}
