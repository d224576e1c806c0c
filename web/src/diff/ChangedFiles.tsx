import type { ReactNode } from "react";
import type { Change, Diff } from "../api/schema";
import { count } from "../lib/format";
import { Link } from "../navigation/Link";
import type { Dock } from "../navigation/route";
import { Badge, type Tone } from "../ui/Badge";
import { LineCounts } from "./LineCounts";

const SHOWN = 6;
const LETTERS: Record<Change, [string, Tone]> = {
  added: ["A", "ok"],
  modified: ["M", "warn"],
  deleted: ["D", "err"],
};

interface Props extends Pick<Diff, "files" | "more" | "untracked"> {
  /** Where a file's diff is, or with no path all of them. */
  dock: (path?: string) => Dock;
}

export function ChangedFiles({ files, more, untracked, dock }: Props): ReactNode {
  const rest = Math.max(0, files.length - SHOWN) + more;
  return (
    <>
      {files.slice(0, SHOWN).map(({ path, change, lines, unexplained }) => (
        <Link key={path} to={{ dock: dock(path) }} className="list-row">
          <code className="toned" data-tone={LETTERS[change][1]} title={change}>
            {LETTERS[change][0]}
          </code>
          <code className="grow truncate">{path}</code>
          {unexplained && <Badge>may be yours</Badge>}
          {lines && <LineCounts added={lines[0]} removed={lines[1]} />}
        </Link>
      ))}
      {rest > 0 && (
        <Link to={{ dock: dock() }} className="list-row muted">
          and {count(rest, "more file")}
        </Link>
      )}
      <Untracked untracked={untracked} />
    </>
  );
}

export function Untracked({ untracked }: Pick<Diff, "untracked">): ReactNode {
  const names = untracked.slice(0, SHOWN).map(({ path, reason }) => `${path} (${reason})`);
  const rest = untracked.length > SHOWN ? ` and ${untracked.length - SHOWN} more` : "";
  return (
    names.length > 0 && (
      <p className="small muted padded verbatim">
        Beyond the diff and undo: {names.join(", ")}
        {rest}
      </p>
    )
  );
}
