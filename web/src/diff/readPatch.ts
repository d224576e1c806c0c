// A unified diff, as lines to show.

import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from "diff";

export interface DiffLine {
  kind: "added" | "removed" | "same" | "hunk" | "note";
  text: string;
  before?: number;
  after?: number;
}

export interface FileDiff {
  path: string;
  /** Why there are no lines, or what else happened to it. */
  remark?: string;
  added: number;
  removed: number;
  lines: DiffLine[];
}

/** A file whose part is malformed or cut short gets a remark, and costs the others nothing. */
export function readPatch(patch: string): FileDiff[] {
  return patch.split(/^(?=diff --git )/m).flatMap((part) => {
    try {
      return part.trim() ? parsePatch(part).map(fileDiff) : [];
    } catch {
      const header = parsePatch(part.split(/^@@/m, 1)[0] ?? "").map(fileDiff);
      return header.map((file) => ({ ...file, remark: "Its diff is incomplete" }));
    }
  });
}

function fileDiff(file: StructuredPatch): FileDiff {
  const name = file.newFileName === "/dev/null" ? file.oldFileName : file.newFileName;
  const lines = file.hunks.flatMap(hunkLines);
  const total = (kind: DiffLine["kind"]): number =>
    lines.filter((line) => line.kind === kind).length;
  return {
    path: bare(name),
    remark: remark(file),
    added: total("added"),
    removed: total("removed"),
    lines,
  };
}

function bare(name = ""): string {
  return name.replace(/^[ab]\//, "");
}

function remark(file: StructuredPatch): string | undefined {
  if (file.isBinary) return "Binary file";
  if (file.isCreate) return "New file";
  if (file.isDelete) return "Deleted";
  if (file.isRename) return `Renamed from ${bare(file.oldFileName)}`;
  return file.oldMode === file.newMode ? undefined : `Mode ${file.oldMode} → ${file.newMode}`;
}

function hunkLines({
  oldStart,
  oldLines,
  newStart,
  newLines,
  lines,
}: StructuredPatchHunk): DiffLine[] {
  let [before, after] = [oldStart, newStart];
  const range = (start: number, length: number): string =>
    `${length ? start : start - 1},${length}`;
  const header = `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`;
  const body = lines.map((line): DiffLine => {
    const text = line.slice(1).replace(/\r$/, "");
    if (line.startsWith("+")) return { kind: "added", text, after: after++ };
    if (line.startsWith("-")) return { kind: "removed", text, before: before++ };
    if (line.startsWith("\\")) return { kind: "note", text: text.trim() };
    return { kind: "same", text, before: before++, after: after++ };
  });
  return [{ kind: "hunk", text: header }, ...body];
}
