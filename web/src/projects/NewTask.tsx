import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use, useRef, useState } from "react";
import { agentsQuery, installed, MODES } from "../agents/agents";
import { useLive } from "../api/live";
import { useAction } from "../api/queries";
import { newRequestId } from "../api/requestId";
import type { Mode, Project } from "../api/schema";
import { useTerminalGrant } from "../api/session";
import { AttachmentChip } from "../composer/AttachmentChip";
import { routeOffersQuery } from "../routes/offers";
import { castOf } from "../routes/routes";
import { closeDialog, routeObstacle, type TaskSeed } from "../shell/dialogs";
import { WorkplaceContext } from "../shell/workplace";
import { AgentMark } from "../ui/AgentMark";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Field, FieldRow, Input, Select, TextArea } from "../ui/Field";
import { Segmented } from "../ui/Segmented";
import { FormError, ProblemText } from "../ui/States";
import { openChat } from "./chats";
import { NewProject } from "./NewProject";
import { type Choices, createChat, crewOf, start } from "./task";

const SUBMIT = { agent: "Start", route: "Start the route", compare: "Compare" };

export function NewTask(seed: TaskSeed): ReactNode {
  const projects = useLive((live) => live.projects)?.map((it) => it.project) ?? [];
  const [chosen, choose] = useState(use(WorkplaceContext)?.project.id ?? seed.project);
  const project = projects.find((it) => it.id === chosen) ?? projects[0];
  if (!project) return <NewProject />;
  return (
    <TaskForm seed={seed} project={project}>
      {!seed.here && !seed.attachments && projects.length > 1 && (
        <Field label="Project">
          {(id) => (
            <Select id={id} value={project.id} onChange={(event) => choose(event.target.value)}>
              {projects.map((it) => (
                <option key={it.id} value={it.id}>
                  {it.name}
                </option>
              ))}
            </Select>
          )}
        </Field>
      )}
    </TaskForm>
  );
}

function TaskForm({
  seed,
  project,
  children,
}: {
  seed: TaskSeed;
  project: Project;
  children: ReactNode;
}): ReactNode {
  const workplace = use(WorkplaceContext);
  const obstacle = routeObstacle(seed);
  const [task, setTask] = useState(seed.task ?? "");
  const [choices, setChoices] = useState<Choices>({
    route: "",
    agents: [],
    compare: !!(seed.compare || obstacle),
    check: "",
  });
  const [mode, setMode] = useState(seed.mode);
  const [inWorktree, setInWorktree] = useState(false);
  const crew = crewOf(choices);
  const change = (changed: Partial<Choices>): void => setChoices({ ...choices, ...changed });

  // After a refusal, the next try takes the chat that this one made.
  const made = useRef(new Map<string, number>());
  // The same request goes again under its id, and runs once. An edited one is another.
  const ids = useRef(new Map<string, string>());
  const begin = useAction(
    async () => {
      const key = `${project.id} ${inWorktree}`;
      const known = seed.here ? workplace?.chat.id : made.current.get(key);
      const chat = known ?? (await createChat(project, seed.title, inWorktree));
      made.current.set(key, chat);
      const request = JSON.stringify([key, task, crew, mode]);
      const id = ids.current.get(request) ?? newRequestId();
      ids.current.set(request, id);
      await start({ project: project.id, chat }, id, task, crew, { ...seed, mode });
      seed.onStarted?.();
      await openChat(project.id, chat);
      closeDialog();
    },
    { showsItsError: true },
  );

  return (
    <FormDialog
      title={seed.here ? "Give this to several agents" : "New task"}
      submit={SUBMIT[crew.kind]}
      action={begin}
      incomplete={!task.trim()}
      onSubmit={begin.mutate}
      onClose={closeDialog}
    >
      <Field label="Task">
        {(id) => (
          <TextArea
            id={id}
            rows={4}
            placeholder="What should be done?"
            value={task}
            onChange={(event) => setTask(event.target.value)}
          />
        )}
      </Field>
      {seed.attachments && (
        <div className="row wrap">
          {seed.attachments.map((file) => (
            <AttachmentChip key={file.hash} file={file} />
          ))}
        </div>
      )}
      {children}
      {!choices.route && (
        <AgentChoice project={project} choices={choices} canRoute={!obstacle} onChange={change} />
      )}
      <FieldRow>
        {!obstacle && (
          <RouteChoice
            project={project}
            route={choices.route}
            onChange={(route) => change({ route })}
          />
        )}
        <ModeChoice mode={mode} onChange={setMode} />
      </FieldRow>
      {obstacle && <p className="small muted">{obstacle}.</p>}
      {crew.kind === "route" && (
        <Field
          label="Check"
          hint="Optional. A command that has to pass after each step that does the work."
        >
          {(id) => (
            <Input
              id={id}
              placeholder="npm test"
              value={choices.check}
              onChange={(event) => change({ check: event.target.value })}
            />
          )}
        </Field>
      )}
      {!seed.here && (
        <label className="row">
          <input
            type="checkbox"
            checked={inWorktree}
            onChange={(event) => setInWorktree(event.target.checked)}
          />
          Work in a worktree of its own, on a new branch
        </label>
      )}
    </FormDialog>
  );
}

interface AgentChoiceProps {
  project: Project;
  choices: Choices;
  canRoute: boolean;
  onChange: (changed: Partial<Choices>) => void;
}

function AgentChoice({
  project,
  choices: { agents, compare },
  canRoute,
  onChange,
}: AgentChoiceProps): ReactNode {
  const offered = useQuery(agentsQuery({ cwd: project.root }));
  const toggle = (name: string): void =>
    onChange({
      agents: agents.includes(name) ? agents.filter((it) => it !== name) : [...agents, name],
    });
  return (
    <fieldset className="stack">
      <legend>Agents</legend>
      <div className="row wrap">
        {installed(offered.data).map(({ name }) => (
          <Button
            key={name}
            aria-label={name}
            aria-pressed={agents.includes(name)}
            onClick={() => toggle(name)}
          >
            <AgentMark agent={name} /> {name}
            {agents.length > 1 && !compare && agents.includes(name) && (
              <Badge>{agents.indexOf(name) + 1}</Badge>
            )}
          </Button>
        ))}
      </div>
      <FormError error={offered.error} />
      {agents.length > 1 && canRoute && (
        <Segmented
          label="How they work"
          options={{ turns: "In turn", compare: "Side by side" }}
          value={compare ? "compare" : "turns"}
          onChange={(way) => onChange({ compare: way === "compare" })}
        />
      )}
      <p className="small muted">
        {agents.length < 2
          ? "Pick one or several. With none, your usual agent takes it."
          : compare
            ? "Each works in its own copy of the tree, and you pick one result."
            : "Each takes over from the one before, in the order that you picked."}
      </p>
    </fieldset>
  );
}

function ModeChoice({
  mode,
  onChange,
}: {
  mode?: Mode;
  onChange: (mode?: Mode) => void;
}): ReactNode {
  const mayWiden = useTerminalGrant() || mode === "full";
  return (
    <Field label="Mode" hint={mode && `${MODES[mode].detail}.`}>
      {(id) => (
        <Select
          id={id}
          value={mode ?? ""}
          onChange={({ target }) => onChange((target.value || undefined) as Mode | undefined)}
        >
          <option value="">Each agent's own</option>
          {Object.entries(MODES).map(([key, { name }]) => (
            <option key={key} value={key} disabled={key === "full" && !mayWiden}>
              {name}
            </option>
          ))}
        </Select>
      )}
    </Field>
  );
}

function RouteChoice({
  project,
  route,
  onChange,
}: {
  project: Project;
  route: string;
  onChange: (route: string) => void;
}): ReactNode {
  const offers = useQuery(routeOffersQuery(project.id, "main")).data ?? [];
  const offer = offers.find((it) => it.name === route);
  return (
    <Field
      label="Named route"
      hint={offer?.problem ? <ProblemText problem={offer.problem} /> : offer && castOf(offer)}
    >
      {(id) => (
        <Select id={id} value={route} onChange={(event) => onChange(event.target.value)}>
          <option value="">None</option>
          {offers.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </Select>
      )}
    </Field>
  );
}
