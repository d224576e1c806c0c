import { useQuery } from "@tanstack/react-query";
import { Ellipsis, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { agentsQuery, MODES } from "../agents/agents";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import type { Agent, Origin } from "../api/schema";
import { dotted } from "../lib/text";
import { AgentMark } from "../ui/AgentMark";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Field, Input, Select, TextArea } from "../ui/Field";
import { Menu, MenuGroup, MenuItem } from "../ui/Menu";
import { prompt } from "../ui/prompts";
import { Loaded } from "../ui/States";
import { askForRole, configChanged, setSetting } from "./config";
import { Entry } from "./Entry";
import { useSettings } from "./useSettings";

const KINDS = ["claude", "codex", "opencode", "gemini", "grok", "acp"];

export function AgentsPage({ origin }: { origin: Origin }): ReactNode {
  const agents = useQuery(agentsQuery(origin));
  const settings = useSettings(origin).data ?? [];
  const [isAdding, setAdding] = useState(false);
  const isConfigured = ({ name }: Agent): boolean =>
    settings.some(({ key }) => key.startsWith(`agents.${name}.`));
  return (
    <>
      <Loaded query={agents}>
        {(all) => (
          <ul>
            {all.map((agent) => (
              <AgentEntry key={agent.name} agent={agent} isConfigured={isConfigured(agent)} />
            ))}
          </ul>
        )}
      </Loaded>
      <div>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add an agent
        </Button>
      </div>
      {isAdding && <NewAgent onClose={() => setAdding(false)} />}
    </>
  );
}

function AgentEntry({ agent, isConfigured }: { agent: Agent; isConfigured: boolean }): ReactNode {
  const { name, kind, role, model, mode, program } = agent;
  const setMode = useAction((mode: string) => setSetting(`agents.${name}.mode`, mode));

  function askForModel(): void {
    prompt({
      title: `The model of ${name}`,
      body: "With none, it keeps what it last used in the chat, or its own default.",
      field: { label: "Model", initial: model ?? "", optional: true },
      submit: "Save",
      run: (text) => setSetting(`agents.${name}.model`, text),
    });
  }

  function askToRemove(): void {
    prompt({
      title: `Remove ${name} from your config?`,
      body: "Its program and its part in your chats stay.",
      submit: "Remove",
      destructive: true,
      run: () =>
        answer(api.DELETE("/v1/agents/{agent}", { params: { path: { agent: name } } })).then(
          configChanged,
        ),
    });
  }

  return (
    <Entry
      name={
        <>
          <AgentMark agent={name} /> {name} {!program && <Badge>not installed</Badge>}
        </>
      }
      detail={dotted(kind !== name && kind, `Mode: ${MODES[mode].name}`, model, role)}
    >
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label={`Change ${name}`} />}>
        <MenuItem onSelect={() => askForRole(agent)}>Role…</MenuItem>
        <MenuItem onSelect={askForModel}>Model…</MenuItem>
        {isConfigured && <MenuItem onSelect={askToRemove}>Remove from the config…</MenuItem>}
        <MenuGroup label="Mode">
          {Object.entries(MODES).map(([key, it]) => (
            <MenuItem key={key} chosen={key === mode} onSelect={() => setMode.mutate(key)}>
              {it.name}
            </MenuItem>
          ))}
        </MenuGroup>
      </Menu>
    </Entry>
  );
}

function NewAgent({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState("");
  const [kind, setKind] = useState("claude");
  const [command, setCommand] = useState("");
  const add = useAction(
    async () => {
      const body = { kind, command: command.split("\n").filter((line) => line.trim()) };
      await answer(
        api.PUT("/v1/agents/{agent}", { params: { path: { agent: name.trim() } }, body }),
      );
      await configChanged();
      onClose();
    },
    { showsItsError: true },
  );
  return (
    <FormDialog
      title="New agent"
      submit="Add"
      action={add}
      incomplete={!name.trim()}
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <Field label="Name">
        {(id) => (
          <Input
            id={id}
            placeholder="critic"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        )}
      </Field>
      <Field label="Kind">
        {(id) => (
          <Select id={id} value={kind} onChange={(event) => setKind(event.target.value)}>
            {KINDS.map((it) => (
              <option key={it}>{it}</option>
            ))}
          </Select>
        )}
      </Field>
      <Field
        label="Command"
        hint="The program and its first arguments, one to a line. Only the kind acp needs it."
      >
        {(id) => (
          <TextArea
            id={id}
            spellCheck={false}
            value={command}
            onChange={(event) => setCommand(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}
