// What a view shows in place of its content: nothing yet, nothing at all, or a failure.

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CloudOff, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { problemOf } from "../api/client";
import type { Problem } from "../api/schema";
import { classes } from "../lib/classes";
import { sentence } from "../lib/format";
import { Button } from "./Button";
import styles from "./States.module.css";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Icon, title, children, action }: EmptyProps): ReactNode {
  return (
    <div className={styles.state}>
      <span className={styles.icon}>
        <Icon />
      </span>
      <h2>{title}</h2>
      {children && <p className={styles.text}>{children}</p>}
      {action}
    </div>
  );
}

export function Weave(): ReactNode {
  return (
    <span className={styles.weave}>
      <i />
      <i />
      <i />
      <i />
    </span>
  );
}

/** A quick answer shows no loader at all. Even an unseen one would cost it a few frames. */
export function Loading(): ReactNode {
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setLate, 200, true);
    return () => clearTimeout(timer);
  }, []);
  return (
    <div
      className={classes(styles.state, isLate && styles.late)}
      role="status"
      aria-label="Loading"
    >
      {isLate && <Weave />}
    </div>
  );
}

/** The daemon's words, in which backticks mark a command or a name. */
export function Wording({ children }: { children: string }): ReactNode {
  return children.split("`").map((part, index) =>
    index % 2 ? (
      <code key={index} className={styles.code}>
        {part}
      </code>
    ) : (
      part
    ),
  );
}

export function ProblemText({ problem }: { problem: Problem }): ReactNode {
  return <Wording>{[sentence(problem.message), problem.hint].filter(Boolean).join(" ")}</Wording>;
}

/** Why a form was refused. */
export function FormError({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  return (
    <p role="alert" className="small toned verbatim" data-tone="err">
      <ProblemText problem={problemOf(error)} />
    </p>
  );
}

export function Failure({ error, retry }: { error: unknown; retry?: () => void }): ReactNode {
  const problem = problemOf(error);
  const isOffline = problem.code === "unavailable";
  return (
    <Empty
      icon={isOffline ? CloudOff : CircleAlert}
      title={isOffline ? "Loom is offline" : "This cannot be shown"}
      action={retry && <Button onClick={retry}>Try again</Button>}
    >
      <ProblemText problem={problem} />
    </Empty>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  children: (data: T) => ReactNode;
}

/** A query's answer. The last one stays while the daemon is out of reach. */
export function Loaded<T>({ query, children }: LoadedProps<T>): ReactNode {
  const isRefused = query.isError && problemOf(query.error).code !== "unavailable";
  if (query.data !== undefined && !isRefused) return children(query.data);
  return query.isError ? (
    <Failure error={query.error} retry={() => query.refetch()} />
  ) : (
    <Loading />
  );
}
