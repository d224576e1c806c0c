import { Lock, X } from "lucide-react";
import { type ReactNode, use } from "react";
import { useTerminalGrant } from "../api/session";
import { Link } from "../navigation/Link";
import { navigate } from "../navigation/location";
import { WorkplaceContext } from "../shell/workplace";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Prompter } from "../ui/Prompter";
import { Empty } from "../ui/States";
import { AgentsPage } from "./AgentsPage";
import { DevicesPage } from "./DevicesPage";
import { DiagnosticsPage } from "./DiagnosticsPage";
import { GeneralPage } from "./GeneralPage";
import { PAGES } from "./pages";
import { RoutesPage } from "./RoutesPage";
import styles from "./Settings.module.css";

const CONTENT = {
  general: GeneralPage,
  agents: AgentsPage,
  routes: RoutesPage,
  devices: DevicesPage,
  diagnostics: DiagnosticsPage,
};

export default function Settings({ page }: { page: string }): ReactNode {
  const current = Object.hasOwn(PAGES, page) ? (page as keyof typeof PAGES) : "general";
  const Content = CONTENT[current];
  const mayManage = useTerminalGrant();
  // Outside a project, the settings in force are the user's own.
  const origin = use(WorkplaceContext)?.origin ?? { cwd: "/" };
  const close = (): void => navigate({ settings: undefined });
  return (
    <Dialog title="Settings" bare wide onClose={close}>
      <div className={styles.settings}>
        <nav aria-label="Settings" className={styles.pages}>
          {Object.entries(PAGES).map(([settings, name]) => (
            <Link
              key={settings}
              to={{ settings }}
              className="list-row"
              data-current={settings === current}
              aria-current={settings === current ? "page" : undefined}
            >
              {name}
            </Link>
          ))}
        </nav>
        <section aria-label={PAGES[current]} className={`scroll ${styles.page}`}>
          <div className="row">
            <h3 className={`grow ${styles.title}`}>{PAGES[current]}</h3>
            <IconButton icon={X} label="Close" onClick={close} />
          </div>
          {mayManage ? (
            <Content origin={origin} />
          ) : (
            <Empty icon={Lock} title="This device cannot change settings">
              It was signed in without the terminal grant.
            </Empty>
          )}
        </section>
      </div>
      <Prompter />
    </Dialog>
  );
}
