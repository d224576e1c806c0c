import type { GitFile, GitState } from "../api/schema";
import type { Tone } from "../ui/Badge";

export const STATES: Record<GitState, { letter: string; tone: Tone }> = {
  added: { letter: "A", tone: "ok" },
  untracked: { letter: "U", tone: "ok" },
  modified: { letter: "M", tone: "warn" },
  renamed: { letter: "R", tone: "warn" },
  deleted: { letter: "D", tone: "err" },
  conflicted: { letter: "!", tone: "err" },
};

/** The state of each changed file. A folder around one counts as modified. */
export function statesByPath(files: GitFile[]): Map<string, GitState> {
  const around = files.flatMap(({ path }) => foldersAround(path));
  return new Map([
    ...around.map((folder) => [folder, "modified"] as const),
    ...files.map(({ path, state }) => [path.replace(/\/$/, ""), state] as const),
  ]);
}

/** The outermost comes first. */
export function foldersAround(path: string): string[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

export function splitPath(path: string): { folder: string; name: string } {
  const slash = path.lastIndexOf("/", path.length - 2);
  return { folder: path.slice(0, Math.max(slash, 0)), name: path.slice(slash + 1) };
}

/** Those that have a file, by their title. */
export function inGroups(files: GitFile[]): [string, GitFile[]][] {
  const titleOf = ({ state, staged }: GitFile): string =>
    state === "conflicted" ? "Conflicts" : staged ? "Staged" : "Changes";
  return ["Conflicts", "Staged", "Changes"]
    .map((title): [string, GitFile[]] => [title, files.filter((file) => titleOf(file) === title)])
    .filter(([, files]) => files.length > 0);
}

/** A new file is all additions, so it reads better as itself. */
export function hasDiff({ state }: GitFile): boolean {
  return state !== "added" && state !== "untracked";
}
