import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { Search, TextSearch } from "lucide-react";
import { type KeyboardEvent, type ReactNode, use, useId, useState } from "react";
import { installed, useAgents } from "../agents/agents";
import { answer, api, problemOf } from "../api/client";
import { useLive } from "../api/live";
import { useTerminalGrant } from "../api/session";
import { ago } from "../lib/format";
import { isComposing, stepChoice } from "../lib/keys";
import { dotted, matches } from "../lib/text";
import { navigate } from "../navigation/location";
import { cardsQuery } from "../projects/chats";
import { closeDialog } from "../shell/dialogs";
import { WorkplaceContext } from "../shell/workplace";
import { Dialog } from "../ui/Dialog";
import { Options, optionId } from "../ui/Options";
import { toastProblem } from "../ui/toasts";
import { type Command, chatCommands, generalCommands } from "./commands";
import styles from "./Palette.module.css";

const MOST = 60;

export function Palette(): ReactNode {
  const [text, setText] = useState("");
  const [wanted, choose] = useState(0);
  const list = useId();
  const commands = useCommands().filter((command) => matches(command.name, text));
  const found = [...commands.slice(0, MOST), ...useHits(text.trim())];
  const chosen = Math.min(wanted, found.length - 1);

  function press(event: KeyboardEvent): void {
    const next = stepChoice(event.key, chosen, found.length);
    if (isComposing(event.nativeEvent) || !found[chosen]) return;
    if (next !== undefined) choose(next);
    else if (event.key === "Enter") void run(found[chosen]);
    else return;
    event.preventDefault();
  }

  return (
    <Dialog title="Search and commands" bare onClose={closeDialog}>
      <div className={`row ${styles.box}`}>
        <Search className="muted" />
        <input
          role="combobox"
          aria-label="Search and commands"
          aria-expanded
          aria-controls={list}
          aria-activedescendant={found[chosen] && optionId(list, chosen)}
          placeholder="Run a command, or search all that was said and done"
          className="grow"
          value={text}
          onChange={(event) => {
            setText(event.target.value);
            choose(0);
          }}
          onKeyDown={press}
        />
      </div>
      <Options id={list} label="Results" options={found} chosen={chosen} onPick={run}>
        {({ name, icon: Icon, aside }) => (
          <>
            <Icon className="muted" />
            <span className="grow truncate">{name}</span>
            <span className="small muted">{aside}</span>
          </>
        )}
      </Options>
      {found.length === 0 && <p className={`muted ${styles.nothing}`}>Nothing matches.</p>}
    </Dialog>
  );
}

async function run(command: Command): Promise<void> {
  closeDialog();
  try {
    await command.run();
  } catch (error) {
    toastProblem(problemOf(error));
  }
}

function useCommands(): Command[] {
  const workplace = use(WorkplaceContext);
  const projects = useLive((live) => live.projects)?.map((it) => it.project) ?? [];
  const agents = installed(useAgents().data);
  const cards = useQuery(cardsQuery(workplace?.project.id)).data ?? [];
  const hasGrant = useTerminalGrant();
  return [
    ...(workplace ? chatCommands(workplace, agents, cards) : []),
    ...generalCommands(projects),
  ].filter((command) => hasGrant || !command.needsGrant);
}

/** What the project's log has on a text. */
function useHits(text: string): Command[] {
  const path = use(WorkplaceContext)?.ids;
  const { data: hits = [] } = useQuery({
    queryKey: ["search", path?.project, text],
    queryFn:
      path && text
        ? ({ signal }) =>
            answer(
              api.GET("/v1/projects/{project}/search", {
                params: { path, query: { text } },
                signal,
              }),
            )
        : skipToken,
    placeholderData: keepPreviousData,
    staleTime: 0,
  });
  return (text ? hits : []).map(({ id, chat, snippet, kind, agent, lapse, ts }) => ({
    name: snippet,
    icon: TextSearch,
    aside: dotted(kind === "user" ? "you" : agent, lapse?.replace("_", " "), ago(ts)),
    run: () => navigate({ chat, view: "thread", at: id }),
  }));
}
