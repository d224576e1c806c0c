import { Ellipsis, GitFork, Pencil, Plus, ReceiptText, Trash2 } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { useAction } from "../api/queries";
import { dismissNotifications } from "../install/push";
import { navigate, useRoute } from "../navigation/location";
import { VIEWS } from "../navigation/route";
import { askToDelete, askToRename, forkChat, newChat, titleOf } from "../projects/chats";
import { DockContent } from "../shell/DockContent";
import { PANES, TABS } from "../shell/views";
import { useWorkplace } from "../shell/workplace";
import { ThreadView } from "../thread/ThreadView";
import { Boundary } from "../ui/Boundary";
import { IconButton } from "../ui/Button";
import { Menu, MenuItem } from "../ui/Menu";
import { Failure, Loading } from "../ui/States";
import { Bar } from "./Bar";
import { keptLog } from "./lastState";
import styles from "./Phone.module.css";

export function ChatScreen(): ReactNode {
  const { project, chat } = useWorkplace();
  const { view, dock } = useRoute();
  const Pane = PANES[view];

  useEffect(() => {
    const dismiss = (): void =>
      void (document.hidden || dismissNotifications(`${project.id}/${chat.id}`));
    dismiss();
    document.addEventListener("visibilitychange", dismiss);
    return () => document.removeEventListener("visibilitychange", dismiss);
  }, [project.id, chat.id]);

  return (
    <div className={styles.screen}>
      {/* It stays under the dock, and so keeps its place. */}
      <div className={styles.screen} inert={dock !== undefined}>
        <Bar title={view === "thread" ? titleOf(chat) : TABS[view].name} detail={project.name}>
          {view === "thread" && <ChatMenu />}
        </Bar>
        <main className={`${styles.screen} ${styles.view}`} data-view={view}>
          <Boundary key={view}>
            {view === "thread" ? <ThreadView createLog={keptLog} /> : <Pane />}
          </Boundary>
        </main>
      </div>
      {dock && (
        <div className={`${styles.screen} ${styles.dock}`}>
          <Boundary key={dock.kind}>
            <DockContent dock={dock} />
          </Boundary>
        </div>
      )}
    </div>
  );
}

export function MissingChat({ error }: { error: unknown }): ReactNode {
  return (
    <>
      <Bar title="Chat" />
      <main className={styles.screen}>{error ? <Failure error={error} /> : <Loading />}</main>
    </>
  );
}

function ChatMenu(): ReactNode {
  const { project, chat } = useWorkplace();
  const create = useAction(() => newChat(project));
  const fork = useAction(() => forkChat(project.id, chat.id));
  return (
    <Menu align="end" trigger={<IconButton icon={Ellipsis} label="More for this chat" />}>
      <MenuItem onSelect={() => navigate({ dock: { kind: "next" } })}>
        <ReceiptText /> Preview the next packet
      </MenuItem>
      {VIEWS.map((view) => {
        const { name, icon: Icon } = TABS[view];
        return (
          view !== "thread" && (
            <MenuItem key={view} onSelect={() => navigate({ view })}>
              <Icon /> {name}
            </MenuItem>
          )
        );
      })}
      <MenuItem onSelect={create.mutate}>
        <Plus /> New chat
      </MenuItem>
      <MenuItem onSelect={fork.mutate}>
        <GitFork /> Fork this chat
      </MenuItem>
      <MenuItem onSelect={() => askToRename(project.id, chat)}>
        <Pencil /> Rename…
      </MenuItem>
      <MenuItem onSelect={() => askToDelete(project.id, chat)}>
        <Trash2 /> Delete…
      </MenuItem>
    </Menu>
  );
}
