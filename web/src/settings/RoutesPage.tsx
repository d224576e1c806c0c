import { useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Route, Trash2 } from "lucide-react";
import { type ReactNode, use, useState } from "react";
import { useAction } from "../api/queries";
import type { Origin } from "../api/schema";
import { routeOffersQuery } from "../routes/offers";
import { castOf } from "../routes/routes";
import { useWorkplace, WorkplaceContext } from "../shell/workplace";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Field, Input } from "../ui/Field";
import { prompt } from "../ui/prompts";
import { Empty, Loaded, ProblemText } from "../ui/States";
import { listSetting, setSetting } from "./config";
import { Entry } from "./Entry";
import { useSettings } from "./useSettings";

export function RoutesPage({ origin }: { origin: Origin }): ReactNode {
  return use(WorkplaceContext) ? (
    <Routes origin={origin} />
  ) : (
    <Empty icon={Route} title="Open a project to see its routes" />
  );
}

function Routes({ origin }: { origin: Origin }): ReactNode {
  const { project, chat } = useWorkplace();
  const offers = useQuery(routeOffersQuery(project.id, chat.tree));
  const settings = useSettings(origin).data ?? [];
  const [isAdding, setAdding] = useState(false);

  function askForCheck(name: string): void {
    const key = `routes.${name}.check`;
    prompt({
      title: `The check of ${name}`,
      body: "A command that has to pass after each step that does the work. If it fails, the work goes back.",
      field: {
        label: "Command",
        initial: settings.find((it) => it.key === key)?.value,
        optional: true,
      },
      submit: "Save",
      run: (text) => setSetting(key, text),
    });
  }

  function askToRemove(name: string): void {
    prompt({
      title: `Remove ${name} from your config?`,
      submit: "Remove",
      destructive: true,
      run: () => setSetting(`routes.${name}`, ""),
    });
  }

  return (
    <>
      <p className="small muted">
        A route takes one task through several agents in turn. Start one from New task.
      </p>
      <Loaded query={offers}>
        {(all) => (
          <ul>
            {all.map((offer) => (
              <Entry
                key={offer.name}
                name={offer.name}
                detail={offer.problem ? <ProblemText problem={offer.problem} /> : castOf(offer)}
              >
                {settings.some(({ key }) => key.startsWith(`routes.${offer.name}.`)) && (
                  <IconButton
                    icon={Trash2}
                    label={`Remove ${offer.name}`}
                    onClick={() => askToRemove(offer.name)}
                  />
                )}
                <Button
                  icon={Pencil}
                  aria-label={`Check of ${offer.name}`}
                  onClick={() => askForCheck(offer.name)}
                >
                  Check
                </Button>
              </Entry>
            ))}
          </ul>
        )}
      </Loaded>
      <div>
        <Button icon={Plus} onClick={() => setAdding(true)}>
          Add a route
        </Button>
      </div>
      {isAdding && <NewRoute onClose={() => setAdding(false)} />}
    </>
  );
}

function NewRoute({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState("");
  const [steps, setSteps] = useState("");
  const add = useAction(
    () =>
      setSetting(`routes.${JSON.stringify(name.trim())}.steps`, listSetting(steps)).then(onClose),
    { showsItsError: true },
  );
  return (
    <FormDialog
      title="New route"
      submit="Add"
      action={add}
      incomplete={!name.trim() || !listSetting(steps)}
      onSubmit={add.mutate}
      onClose={onClose}
    >
      <Field label="Name">
        {(id) => (
          <Input
            id={id}
            placeholder="careful"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
        )}
      </Field>
      <Field label="Steps" hint="Each is a role, an agent, or role:agent, with commas between.">
        {(id) => (
          <Input
            id={id}
            placeholder="planner:claude, executor:codex, reviewer"
            value={steps}
            onChange={(event) => setSteps(event.target.value)}
          />
        )}
      </Field>
    </FormDialog>
  );
}
