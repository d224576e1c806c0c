import { createContext, use } from "react";
import type { Chat, Origin, Project } from "../api/schema";

/** What does not change with each turn, since every row of the thread is drawn again when it does. */
export type OpenChat = Pick<Chat, "id" | "title" | "tree" | "folder" | "agent">;

/** The project and chat that the window is on. The chat names its tree. */
export interface Workplace {
  project: Project;
  chat: OpenChat;
  /** As the API's paths take them. */
  ids: { project: string; chat: number };
  /** The top folder of the tree. */
  origin: Origin;
}

export const WorkplaceContext = createContext<Workplace | undefined>(undefined);

export function useWorkplace(): Workplace {
  const workplace = use(WorkplaceContext);
  if (!workplace) throw new Error("no chat is open");
  return workplace;
}

/** The window's tree, as the API's paths take it. */
export interface TreeIds {
  project: string;
  tree: string;
}

export function useTreeIds(): TreeIds {
  const { project, chat } = useWorkplace();
  return { project: project.id, tree: chat.tree };
}
