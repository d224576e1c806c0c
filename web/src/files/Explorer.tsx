import { ChevronDown, ChevronRight, File, FileSymlink, FolderOpen } from "lucide-react";
import { createContext, type KeyboardEvent, type ReactNode, use, useId, useMemo } from "react";
import type { Folder, FolderEntry, GitState } from "../api/schema";
import { classes } from "../lib/classes";
import { count } from "../lib/format";
import { navigate } from "../navigation/location";
import { Dot } from "../ui/Badge";
import { Empty, FormError, Loaded } from "../ui/States";
import { STATES, statesByPath } from "./changes";
import { StateLetter, useIsOpen } from "./FileRow";
import styles from "./Files.module.css";
import { useFolder, useGitStatus } from "./queries";
import { moveAmongRows, row } from "./rows";
import { useUnfolded } from "./unfolded";

const States = createContext<ReadonlyMap<string, GitState>>(new Map());

export default function Explorer(): ReactNode {
  const changed = useGitStatus().data?.files;
  const states = useMemo(() => statesByPath(changed ?? []), [changed]);
  return (
    <Loaded query={useFolder("")}>
      {(top) =>
        top.entries.length === 0 ? (
          <Empty icon={FolderOpen} title="No files yet">
            What you or an agent add to this folder appears here.
          </Empty>
        ) : (
          <div
            role="tree"
            aria-label="Files"
            className={`scroll ${styles.list}`}
            onKeyDown={moveAmongRows}
          >
            <States value={states}>
              <Entries folder={top} prefix="" isIgnored={false} />
            </States>
          </div>
        )
      }
    </Loaded>
  );
}

interface Place {
  /** The folder's path and a slash, or nothing at the top. */
  prefix: string;
  isIgnored: boolean;
}

function Entries({ folder, ...place }: Place & { folder: Folder }): ReactNode {
  return (
    <>
      {folder.entries.map((entry, index) => (
        <Entry key={entry.name} entry={entry} isFirst={index === 0 && !place.prefix} {...place} />
      ))}
      {folder.more > 0 && (
        <Note>{count(folder.more, "more entry", "more entries")}. Use Search to find one.</Note>
      )}
    </>
  );
}

function Entry({
  entry,
  isFirst,
  prefix,
  isIgnored,
}: Place & { entry: FolderEntry; isFirst: boolean }): ReactNode {
  const path = prefix + entry.name;
  const group = useId();
  const state = use(States).get(path);
  const isCurrent = useIsOpen(path);
  const [isUnfolded, setUnfolded] = useUnfolded(path);
  const isOpen = entry.folder && isUnfolded;
  const ignored = isIgnored || entry.ignored;
  const Icon = entry.folder
    ? isOpen
      ? ChevronDown
      : ChevronRight
    : entry.link
      ? FileSymlink
      : File;
  const act = (): void =>
    entry.folder ? setUnfolded(!isOpen) : navigate({ dock: { kind: "file", path } });

  function press({ key, currentTarget }: KeyboardEvent<HTMLElement>): void {
    const parent = currentTarget.closest("[role=group]")?.previousElementSibling;
    if (key === "ArrowRight" && entry.folder) setUnfolded(true);
    else if (key === "ArrowLeft" && isOpen) setUnfolded(false);
    else if (key === "ArrowLeft" && parent instanceof HTMLElement) parent.focus();
  }

  return (
    <>
      <button
        type="button"
        role="treeitem"
        className={classes("list-row", styles.entry, ignored && "muted")}
        title={ignored ? `${path} (ignored)` : path}
        aria-expanded={entry.folder ? isOpen : undefined}
        aria-owns={isOpen ? group : undefined}
        aria-selected={isCurrent}
        data-current={isCurrent}
        onClick={act}
        onKeyDown={press}
        {...row(isFirst)}
      >
        <Icon className="muted" />
        <span className="grow truncate">{entry.name}</span>
        {state &&
          (entry.folder ? (
            <span className={styles.letter}>
              <Dot tone={STATES[state].tone} />
            </span>
          ) : (
            <StateLetter state={state} />
          ))}
      </button>
      {isOpen && (
        // biome-ignore lint/a11y/useSemanticElements: a tree's group is no fieldset
        <div id={group} role="group" className={styles.branch}>
          <Branch path={path} isIgnored={ignored} />
        </div>
      )}
    </>
  );
}

function Branch({ path, isIgnored }: { path: string; isIgnored: boolean }): ReactNode {
  const { data, error } = useFolder(path);
  if (!data) return <Note>{error ? <FormError error={error} /> : "Loading…"}</Note>;
  if (data.entries.length === 0) return <Note>Empty</Note>;
  return <Entries folder={data} prefix={`${path}/`} isIgnored={isIgnored} />;
}

function Note({ children }: { children: ReactNode }): ReactNode {
  return (
    <div role="treeitem" aria-disabled tabIndex={-1} className={`small muted ${styles.note}`}>
      {children}
    </div>
  );
}
