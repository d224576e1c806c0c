import { createContext, use } from "react";
import type { Chat, Project } from "../api/schema";

/** The project and chat that the window is on. The chat names its tree. */
export interface Workplace {
  project: Project;
  chat: Chat;
  /** As the API's paths take them. */
  ids: { project: string; chat: number };
}

export const WorkplaceContext = createContext<Workplace | undefined>(undefined);

export function useWorkplace(): Workplace {
  const workplace = use(WorkplaceContext);
  if (!workplace) throw new Error("no chat is open");
  return workplace;
}
