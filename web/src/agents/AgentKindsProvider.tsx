import { type ReactNode, useMemo } from "react";
import { AgentKinds } from "../ui/AgentMark";
import { useAgents } from "./agents";

export function AgentKindsProvider({ children }: { children: ReactNode }): ReactNode {
  const agents = useAgents().data;
  const kinds = useMemo(() => new Map(agents?.map(({ name, kind }) => [name, kind])), [agents]);
  return <AgentKinds value={kinds}>{children}</AgentKinds>;
}
