import { Binary, Equal, FileWarning } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { GitFile } from "../api/schema";
import { Patch } from "../diff/Patch";
import { bytes } from "../lib/format";
import { DockFrame } from "../shell/DockFrame";
import { CopyButton } from "../ui/CopyButton";
import { Segmented } from "../ui/Segmented";
import { Empty, Loaded, Loading } from "../ui/States";
import { hasDiff } from "./changes";
import styles from "./Files.module.css";
import { Lines } from "./Lines";
import { useFile, useGitDiff, useGitStatus } from "./queries";

/** A changed file's diff, or else the file. A link to a line always shows the file. */
export default function FilePreview({ path, line }: { path: string; line?: number }): ReactNode {
  const status = useGitStatus();
  const change = status.data?.files.find((file) => file.path === path && hasDiff(file));
  const [wanted, want] = useState<"diff" | "file">(line ? "file" : "diff");
  const actions = (
    <>
      {change && change.state !== "deleted" && (
        <Segmented
          label="Show"
          options={{ diff: "Diff", file: "File" }}
          value={wanted}
          onChange={want}
        />
      )}
      <CopyButton text={path} label="Copy the path" />
    </>
  );
  return (
    <DockFrame label="File" title={<code title={path}>{path}</code>} actions={actions}>
      {wanted === "diff" && status.isPending ? (
        <Loading />
      ) : wanted === "diff" && change ? (
        <Diff change={change} />
      ) : (
        <Content path={path} line={line} />
      )}
    </DockFrame>
  );
}

function Diff({ change }: { change: GitFile }): ReactNode {
  return (
    <Loaded query={useGitDiff(change)}>
      {({ patch, truncated }) =>
        patch ? (
          <>
            {truncated && <p className={`small muted ${styles.head}`}>The diff stops at 2 MB.</p>}
            <Patch patch={patch} />
          </>
        ) : (
          <Empty icon={Equal} title="Same as the last commit">
            Only the index differs.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Content({ path, line }: { path: string; line?: number }): ReactNode {
  return (
    <Loaded query={useFile(path)}>
      {(content) => {
        switch (content.kind) {
          case "text":
            return <Lines path={path} text={content.text} line={line} />;
          case "binary":
            return (
              <Empty icon={Binary} title="Binary file">
                Its {bytes(content.bytes)} are not text.
              </Empty>
            );
          case "too_large":
            return (
              <Empty icon={FileWarning} title="Too large to show">
                It has {bytes(content.bytes)}, and the limit is {bytes(content.limit)}.
              </Empty>
            );
        }
      }}
    </Loaded>
  );
}
