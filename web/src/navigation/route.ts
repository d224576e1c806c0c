// Everything that a link says, so that a reload shows the same.

export const VIEWS = ["thread", "board", "tasks", "brain"] as const;
export type View = (typeof VIEWS)[number];

/** What is open beside the view. */
export type Dock =
  | { kind: "change"; of: number; path?: string }
  | { kind: "candidate"; comparison: number; chat: number; path?: string }
  | { kind: "file"; path: string; line?: number }
  | { kind: "receipt"; run: number }
  | { kind: "next" };

export interface Route {
  project?: string;
  chat?: number;
  view: View;
  /** A part of the view, where it has several. */
  section?: string;
  /** The event that the thread shows. */
  at?: number;
  dock?: Dock;
  /** The page of the settings that is open. */
  settings?: string;
}

export function parseRoute(url: URL): Route {
  const [project, chat, view, section] = url.pathname.split("/").slice(2);
  return {
    project: project || undefined,
    chat: id(chat),
    view: VIEWS.find((name) => name === view) ?? "thread",
    section: section || undefined,
    at: id(url.searchParams.get("at")),
    dock: parseDock(url.searchParams),
    settings: url.searchParams.get("settings") ?? undefined,
  };
}

export function formatRoute({ project, chat, view, section, at, dock, settings }: Route): string {
  const parts = [project, chat, view === "thread" ? undefined : view, section];
  const end = parts.indexOf(undefined);
  const fields = Object.entries({ at, ...dockFields(dock), settings });
  const query = new URLSearchParams(
    fields.flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
  ).toString();
  return `/app/${(end < 0 ? parts : parts.slice(0, end)).join("/")}${query && `?${query}`}`;
}

function parseDock(query: URLSearchParams): Dock | undefined {
  const [of, run] = [id(query.get("change")), id(query.get("receipt"))];
  const path = query.get("file") ?? undefined;
  if (of) return { kind: "change", of, path };
  const [comparison, chat] = (query.get("candidate") ?? "").split("-").map(id);
  if (comparison && chat) return { kind: "candidate", comparison, chat, path };
  if (path) return { kind: "file", path, line: id(query.get("line")) };
  if (run) return { kind: "receipt", run };
  return query.get("receipt") === "next" ? { kind: "next" } : undefined;
}

function dockFields(dock: Dock | undefined): Record<string, string | number | undefined> {
  switch (dock?.kind) {
    case "change":
      return { change: dock.of, file: dock.path };
    case "candidate":
      return { candidate: `${dock.comparison}-${dock.chat}`, file: dock.path };
    case "file":
      return { file: dock.path, line: dock.line };
    case "receipt":
      return { receipt: dock.run };
    case "next":
      return { receipt: "next" };
    case undefined:
      return {};
  }
}

function id(text: string | null | undefined): number | undefined {
  return text && /^\d{1,15}$/.test(text) ? Number(text) : undefined;
}
