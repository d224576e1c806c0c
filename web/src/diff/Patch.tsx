import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { VList, type VListHandle } from "virtua";
import { classes } from "../lib/classes";
import { Code } from "./Code";
import { languageOf } from "./highlight";
import { LineCounts } from "./LineCounts";
import styles from "./Patch.module.css";
import { type DiffLine, type FileDiff, readPatch } from "./readPatch";

interface Row {
  file: FileDiff;
  /** Without one, the row is the file's header. */
  line?: DiffLine;
}

const SIGNS: Partial<Record<DiffLine["kind"], string>> = { added: "+", removed: "−" };

/** A unified diff as a card for each file. It fills its parent, and draws only what is in view. */
export function Patch({ patch, show }: { patch: string; show?: string }): ReactNode {
  const files = useMemo(() => readPatch(patch), [patch]);
  const [folded, setFolded] = useState<readonly string[]>([]);
  const rows = useMemo(
    () =>
      files.flatMap((file): Row[] => [
        { file },
        ...(folded.includes(file.path) ? [] : file.lines.map((line) => ({ file, line }))),
      ]),
    [files, folded],
  );
  const list = useRef<VListHandle>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: folding a file must not scroll
  useEffect(() => {
    const index = rows.findIndex((row) => row.file.path === show);
    if (index >= 0) list.current?.scrollToIndex(index);
  }, [show]);

  function fold(path: string): void {
    setFolded(folded.includes(path) ? folded.filter((it) => it !== path) : [...folded, path]);
  }

  return (
    <VList
      ref={list}
      data={rows}
      className={styles.list}
      tabIndex={0}
      role="group"
      aria-label="Diff"
    >
      {({ file, line }, index) => (
        <div
          className={classes(
            styles.row,
            !line && styles.first,
            !rows[index + 1]?.line && styles.last,
          )}
        >
          {line ? (
            <Line line={line} path={file.path} />
          ) : (
            <Header
              file={file}
              isOpen={!folded.includes(file.path)}
              onClick={() => fold(file.path)}
            />
          )}
        </div>
      )}
    </VList>
  );
}

function Header({
  file,
  isOpen,
  onClick,
}: {
  file: FileDiff;
  isOpen: boolean;
  onClick: () => void;
}): ReactNode {
  return (
    <button
      type="button"
      className={`row ${styles.header}`}
      aria-expanded={isOpen}
      onClick={onClick}
    >
      {isOpen ? <ChevronDown className="muted" /> : <ChevronRight className="muted" />}
      <code className="truncate" title={file.path}>
        {file.path}
      </code>
      <span className="small muted grow truncate">{file.remark}</span>
      <LineCounts added={file.added} removed={file.removed} />
    </button>
  );
}

function Line({ line, path }: { line: DiffLine; path: string }): ReactNode {
  const isCode = line.kind !== "hunk" && line.kind !== "note";
  return (
    <code className={styles.line} data-kind={line.kind}>
      <span className={styles.gutter}>{line.before}</span>
      <span className={styles.gutter}>{line.after}</span>
      <span className={styles.sign}>{SIGNS[line.kind]}</span>
      <span className="verbatim">
        <Code text={line.text} language={isCode ? languageOf(path) : undefined} />
      </span>
    </code>
  );
}
