import type { ReactNode } from "react";
import { useLive } from "../api/live";
import type { Running } from "../api/schema";
import { duration } from "../lib/format";
import { useNow } from "../lib/time";
import { useStatus } from "../shell/status";
import { useWorkplace } from "../shell/workplace";
import { Weave } from "../ui/States";
import { QueueControls } from "./QueueControls";
import type { Row } from "./rows";
import styles from "./Thread.module.css";

/** The thread's last lines: who is at work, and the requests that no row stands for. */
export function Activity({ shown }: { shown: Row[] }): ReactNode {
  const { chat } = useWorkplace();
  const status = useStatus().data;
  const isKnown = useLive((live) => live.connection !== "offline");
  const { running = [], queued = [], waiting = [] } = isKnown && status ? status : {};
  const hasRow = (request: string): boolean =>
    shown.some((row) => row.type === "user" && row.request === request);
  const isAsking = waiting.some((event) => event.chat === chat.id && event.kind !== "request_held");
  return (
    <div className={`stack tight small muted ${styles.activity}`} aria-live="polite">
      {running.map(
        (run) => run.chat === chat.id && <Working key={run.run} run={run} isAsking={isAsking} />,
      )}
      {queued
        .filter((it) => it.chat === chat.id && !hasRow(it.request))
        .map((it) => (
          <div key={it.request} className="row">
            <span className="truncate">“{it.excerpt}”</span>
            <QueueControls request={it.request} />
          </div>
        ))}
    </div>
  );
}

function Working({ run, isAsking }: { run: Running; isAsking: boolean }): ReactNode {
  const now = useNow();
  return (
    <p className="row">
      <Weave /> {run.agent} {isAsking ? "waits for you" : run.stall ? "is held up" : "is working"}
      <span aria-hidden>{duration(now - run.started)}</span>
    </p>
  );
}
