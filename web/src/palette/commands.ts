import {
  ArrowRightLeft,
  ArrowUpToLine,
  Download,
  Folder,
  FolderPlus,
  GitFork,
  type LucideIcon,
  MessageSquare,
  PanelLeft,
  PanelRight,
  Pencil,
  Plus,
  ReceiptText,
  Settings,
  SquarePen,
  SquareTerminal,
  SunMoon,
  Trash2,
} from "lucide-react";
import { handOff } from "../agents/agents";
import { answer, api } from "../api/client";
import type { Agent, Card, Project } from "../api/schema";
import { SECTIONS } from "../brain/sections";
import { MOD } from "../lib/keys";
import { save } from "../lib/save";
import { navigate } from "../navigation/location";
import { VIEWS } from "../navigation/route";
import { askToDelete, askToRename, forkChat, newChat, titleOf } from "../projects/chats";
import { PAGES } from "../settings/pages";
import { openDialog } from "../shell/dialogs";
import { type RailView, showRail, toggleSide, toggleTerminal } from "../shell/layout";
import { RAIL } from "../shell/Rail";
import { toggleTheme } from "../shell/theme";
import { TABS } from "../shell/views";
import type { Workplace } from "../shell/workplace";

export interface Command {
  name: string;
  icon: LucideIcon;
  /** Its keys, or what kind of thing it is. */
  aside?: string;
  /** A device without the terminal's grant would be refused. */
  needsGrant?: boolean;
  run: () => unknown;
}

export function generalCommands(projects: Project[]): Command[] {
  return [
    { name: "New task", icon: SquarePen, aside: "N", run: () => openDialog({ kind: "newTask" }) },
    {
      name: "New project",
      icon: FolderPlus,
      aside: "P",
      needsGrant: true,
      run: () => openDialog({ kind: "newProject" }),
    },
    { name: "Switch theme", icon: SunMoon, run: toggleTheme },
    {
      name: "Toggle the sidebar",
      icon: PanelLeft,
      aside: `${MOD}B`,
      run: () => toggleSide("sidebar"),
    },
    ...projects.map(({ id, name }) => ({
      name,
      icon: Folder,
      aside: "Project",
      run: () => navigate({ project: id }),
    })),
    ...Object.entries(PAGES).map(([settings, name]) => ({
      name: `Settings: ${name}`,
      icon: Settings,
      needsGrant: settings !== "device",
      run: () => navigate({ settings }),
    })),
  ];
}

export function chatCommands(workplace: Workplace, agents: Agent[], cards: Card[]): Command[] {
  const { project, chat } = workplace;
  return [
    { name: "New chat", icon: Plus, run: () => newChat(project) },
    ...agents.map(({ name }) => ({
      name: `Hand off to ${name}`,
      icon: ArrowRightLeft,
      run: () => handOff(workplace, name),
    })),
    {
      name: "Preview the next packet",
      icon: ReceiptText,
      run: () => navigate({ dock: { kind: "next" } }),
    },
    {
      name: "Go to the start of this chat",
      icon: ArrowUpToLine,
      run: () => navigate({ view: "thread", at: 1 }),
    },
    ...VIEWS.map((view) => ({
      name: `Go to ${TABS[view].name}`,
      icon: TABS[view].icon,
      run: () => navigate({ view }),
    })),
    ...Object.entries(SECTIONS).map(([section, name]) => ({
      name: `Brain: ${name}`,
      icon: TABS.brain.icon,
      run: () => navigate({ view: "brain", section }),
    })),
    ...Object.entries(RAIL).map(([view, { name, icon }]) => ({
      name: `Show ${name}`,
      icon,
      run: () => showRail(view as RailView),
    })),
    {
      name: "Toggle the terminal",
      icon: SquareTerminal,
      aside: "Ctrl `",
      needsGrant: true,
      run: toggleTerminal,
    },
    {
      name: "Toggle the right panel",
      icon: PanelRight,
      aside: `${MOD}.`,
      run: () => toggleSide("rail"),
    },
    { name: "Rename this chat", icon: Pencil, run: () => askToRename(project.id, chat) },
    { name: "Fork this chat", icon: GitFork, run: () => forkChat(project.id, chat.id) },
    { name: "Export this chat as Markdown", icon: Download, run: () => exportChat(workplace) },
    { name: "Delete this chat", icon: Trash2, run: () => askToDelete(project.id, chat) },
    ...cards.map(({ chat }) => ({
      name: titleOf(chat),
      icon: MessageSquare,
      aside: "Chat",
      run: () => navigate({ chat: chat.id }),
    })),
  ];
}

async function exportChat({ ids, project }: Workplace): Promise<void> {
  const params = { path: ids, query: { chat: ids.chat, markdown: true } };
  save(
    await answer(api.GET("/v1/projects/{project}/export", { params, parseAs: "blob" })),
    `${project.name}-chat-${ids.chat}.md`,
  );
}
