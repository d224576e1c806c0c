import { Check, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import type { GitStatus } from "../api/schema";
import { count } from "../lib/format";
import { Badge } from "../ui/Badge";
import { Empty, Loaded, Wording } from "../ui/States";
import { inGroups } from "./changes";
import { FileRow, StateLetter } from "./FileRow";
import styles from "./Files.module.css";
import { useGitStatus } from "./queries";
import { moveAmongRows } from "./rows";
import { UnderWay } from "./UnderWay";

export default function SourceControl(): ReactNode {
  const status = useGitStatus();
  return (
    <div className={`scroll ${styles.column}`}>
      {status.data && <Branch status={status.data} />}
      <UnderWay />
      <Loaded query={status}>
        {(status) =>
          status ? (
            <Changes status={status} />
          ) : (
            <Empty icon={GitBranch} title="Not a git repository">
              <Wording>Run `git init` in this folder to see its changes here.</Wording>
            </Empty>
          )
        }
      </Loaded>
    </div>
  );
}

function Branch({
  status: { branch, commit, upstream, ahead, behind },
}: {
  status: GitStatus;
}): ReactNode {
  const apart = [ahead > 0 && `${ahead} ahead`, behind > 0 && `${behind} behind`].filter(Boolean);
  return (
    <div className={`row ${styles.head}`}>
      <GitBranch className="muted" />
      <code className="truncate">{branch ?? `${commit?.slice(0, 7)} (detached)`}</code>
      {apart.length > 0 && (
        <span className="row" title={`Against ${upstream}, as it was last fetched`}>
          <Badge>{apart.join(", ")}</Badge>
        </span>
      )}
    </div>
  );
}

function Changes({ status: { files, truncated } }: { status: GitStatus }): ReactNode {
  if (files.length === 0) {
    return (
      <Empty icon={Check} title="No changes">
        There is nothing to commit.
      </Empty>
    );
  }
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the keys come from the links inside
    <div className={styles.list} onKeyDown={moveAmongRows}>
      {inGroups(files).map(([title, files]) => (
        <section key={title} aria-label={title}>
          <h3 className={`eyebrow ${styles.note}`}>
            {title} · {files.length}
          </h3>
          {files.map(({ path, state }, index) => (
            <FileRow key={path} path={path} isFirst={index === 0}>
              <StateLetter state={state} />
            </FileRow>
          ))}
        </section>
      ))}
      {truncated && (
        <p className={`small muted ${styles.note}`}>
          Only the first {count(files.length, "file")} are listed.
        </p>
      )}
    </div>
  );
}
