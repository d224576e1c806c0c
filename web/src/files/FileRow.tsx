import { File } from "lucide-react";
import type { ReactNode } from "react";
import type { GitState } from "../api/schema";
import { titled } from "../lib/text";
import { Link } from "../navigation/Link";
import { useRoute } from "../navigation/location";
import { STATES, splitPath } from "./changes";
import styles from "./Files.module.css";
import { row } from "./rows";

export function useIsOpen(path: string, line?: number): boolean {
  return useRoute(({ dock }) => dock?.kind === "file" && dock.path === path && dock.line === line);
}

export function StateLetter({ state }: { state: GitState }): ReactNode {
  const { letter, tone } = STATES[state];
  return (
    <span
      role="img"
      aria-label={state}
      title={titled(state)}
      className={`toned ${styles.letter}`}
      data-tone={tone}
    >
      {letter}
    </span>
  );
}

/** A file by its name and folder, which opens in the dock. */
export function FileRow({
  path,
  isFirst,
  children,
}: {
  path: string;
  isFirst: boolean;
  children?: ReactNode;
}): ReactNode {
  const { folder, name } = splitPath(path);
  return (
    <Link
      to={{ dock: { kind: "file", path } }}
      className="list-row"
      title={path}
      data-current={useIsOpen(path)}
      {...row(isFirst)}
    >
      <File className="muted" />
      <span className="truncate">{name}</span>
      <span className="grow truncate small muted">{folder}</span>
      {children}
    </Link>
  );
}
