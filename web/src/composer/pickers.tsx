import { useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { installed, MODES, useAgents } from "../agents/agents";
import { answer, api } from "../api/client";
import type { Agent, Mode } from "../api/schema";
import { useTerminalGrant } from "../api/session";
import { dotted, titled } from "../lib/text";
import { useWorkplace } from "../shell/workplace";
import { AgentMark } from "../ui/AgentMark";
import { Button } from "../ui/Button";
import { Menu, MenuGroup, MenuItem } from "../ui/Menu";
import { Loaded } from "../ui/States";
import styles from "./Composer.module.css";
import type { Choice } from "./draft";

interface Props {
  agent: string;
  choice: Choice;
  onChange: (change: Choice) => void;
}

function Trigger({ children, ...props }: ComponentProps<typeof Button>): ReactNode {
  return (
    <Button variant="ghost" {...props} className={styles.picker}>
      {children} <ChevronDown />
    </Button>
  );
}

function useAgent(name: string): Agent | undefined {
  return useAgents().data?.find((agent) => agent.name === name);
}

export function AgentPicker({
  agent,
  onChange,
}: {
  agent?: string;
  onChange: (agent: string) => void;
}): ReactNode {
  const agents = installed(useAgents().data);
  const trigger = (
    <Trigger aria-label={`Agent: ${agent ?? "none"}`} disabled={agents.length === 0}>
      {agent && <AgentMark agent={agent} />} <b>{agent ?? "No agent"}</b>
    </Trigger>
  );
  return (
    <Menu side="top" trigger={trigger}>
      <MenuGroup label="Hand the chat to">
        {agents.map(({ name, role }) => (
          <MenuItem key={name} chosen={name === agent} onSelect={() => onChange(name)}>
            <AgentMark agent={name} /> {name} <span className="small muted truncate">{role}</span>
          </MenuItem>
        ))}
      </MenuGroup>
    </Menu>
  );
}

export function ModelPicker(props: Props): ReactNode {
  const configured = useAgent(props.agent)?.model;
  const name = dotted(props.choice.model ?? configured, props.choice.effort);
  const trigger = (
    <Trigger aria-label={`Model: ${name || "the usual one"}`}>
      <span className="truncate">{name || "Model"}</span>
    </Trigger>
  );
  return (
    <Menu side="top" trigger={trigger}>
      <Models {...props} />
    </Menu>
  );
}

/** Asking starts the agent, so it waits until the menu opens. */
function Models({ agent, choice, onChange }: Props): ReactNode {
  const body = useWorkplace().origin;
  const models = useQuery({
    queryKey: ["models", agent, body],
    queryFn: () =>
      answer(api.POST("/v1/agents/{agent}/models", { params: { path: { agent } }, body })),
    staleTime: 300_000,
  });
  const { efforts = [] } =
    models.data?.find((it) => (choice.model ? it.id === choice.model : it.default)) ?? {};
  return (
    <Loaded query={models}>
      {(all) => (
        <>
          <MenuGroup label="Model">
            <MenuItem
              chosen={!choice.model}
              onSelect={() => onChange({ model: undefined, effort: undefined })}
            >
              As configured, or as last used
            </MenuItem>
            {all.map(({ id, name }) => (
              <MenuItem
                key={id}
                chosen={id === choice.model}
                onSelect={() => onChange({ model: id, effort: undefined })}
              >
                {name}
              </MenuItem>
            ))}
          </MenuGroup>
          {efforts.length > 0 && (
            <MenuGroup label="Effort">
              {efforts.map((effort) => (
                <MenuItem
                  key={effort}
                  chosen={effort === choice.effort}
                  onSelect={() => onChange({ effort })}
                >
                  {titled(effort)}
                </MenuItem>
              ))}
            </MenuGroup>
          )}
        </>
      )}
    </Loaded>
  );
}

export function ModePicker({ agent, choice, onChange }: Props): ReactNode {
  const configured = useAgent(agent)?.mode ?? "edit";
  const mayWiden = useTerminalGrant() || configured === "full";
  const current = choice.mode ?? configured;
  const trigger = (
    <Trigger aria-label={`Mode: ${MODES[current].name}`}>
      <span className={current === "full" ? "truncate toned" : "truncate"} data-tone="warn">
        {MODES[current].name}
      </span>
    </Trigger>
  );
  return (
    <Menu side="top" trigger={trigger}>
      {(Object.keys(MODES) as Mode[]).map((mode) => (
        <MenuItem
          key={mode}
          chosen={mode === current}
          disabled={mode === "full" && !mayWiden}
          onSelect={() => onChange({ mode })}
        >
          <div>
            {MODES[mode].name}
            <p className="small muted">{MODES[mode].detail}</p>
          </div>
        </MenuItem>
      ))}
    </Menu>
  );
}
