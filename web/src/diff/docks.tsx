import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { liveKey } from "../api/queries";
import type { Diff } from "../api/schema";
import { count } from "../lib/format";
import { DockFrame } from "../shell/DockFrame";
import { useWorkplace } from "../shell/workplace";
import { Empty, Loaded } from "../ui/States";
import { Untracked } from "./ChangedFiles";
import { Patch } from "./Patch";

export function ChangeDock({ of, path }: { of: number; path?: string }): ReactNode {
  const { ids } = useWorkplace();
  const diff = useQuery({
    queryKey: ["diff", ids, of],
    queryFn: () =>
      answer(
        api.GET("/v1/projects/{project}/chats/{chat}/diff", {
          params: { path: ids, query: { of } },
        }),
      ),
  });
  return <DiffDock diff={diff} path={path} />;
}

export function CandidateDock({
  comparison,
  chat,
  path,
}: {
  comparison: number;
  chat: number;
  path?: string;
}): ReactNode {
  const project = useWorkplace().project.id;
  const params = { path: { project, comparison, chat } };
  const diff = useQuery({
    queryKey: liveKey(project, "candidate", comparison, chat),
    queryFn: () =>
      answer(
        api.GET("/v1/projects/{project}/comparisons/{comparison}/candidates/{chat}/diff", {
          params,
        }),
      ),
  });
  return <DiffDock diff={diff} path={path} />;
}

function DiffDock({ diff, path }: { diff: UseQueryResult<Diff>; path?: string }): ReactNode {
  const title = diff.data
    ? `${count(diff.data.files.length + diff.data.more, "file")} changed`
    : "Changes";
  return (
    <DockFrame label="Changes" title={title}>
      <Loaded query={diff}>
        {({ patch, truncated, untracked }) => (
          <>
            {patch ? (
              <Patch patch={patch} show={path} />
            ) : (
              <Empty icon={FileDiff} title="No file changed" />
            )}
            {truncated && <p className="small muted padded">The diff stops at 16 MB.</p>}
            <Untracked untracked={untracked} />
          </>
        )}
      </Loaded>
    </DockFrame>
  );
}
