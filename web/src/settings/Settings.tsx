import { X } from "lucide-react";
import { type ReactNode, use } from "react";
import { useTerminalGrant } from "../api/session";
import { keepInView } from "../lib/keys";
import { Link } from "../navigation/Link";
import { navigate } from "../navigation/location";
import { WorkplaceContext } from "../shell/workplace";
import { IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Prompter } from "../ui/Prompter";
import { AgentsPage } from "./AgentsPage";
import { DevicesPage } from "./DevicesPage";
import { DiagnosticsPage } from "./DiagnosticsPage";
import { GeneralPage } from "./GeneralPage";
import { PAGES } from "./pages";
import { RoutesPage } from "./RoutesPage";
import styles from "./Settings.module.css";
import { ThisDevicePage } from "./ThisDevicePage";

const CONTENT = {
  general: GeneralPage,
  agents: AgentsPage,
  routes: RoutesPage,
  devices: DevicesPage,
  device: ThisDevicePage,
  diagnostics: DiagnosticsPage,
};

export default function Settings({ page }: { page: string }): ReactNode {
  const mayManage = useTerminalGrant();
  const asked = Object.hasOwn(PAGES, page) ? (page as keyof typeof PAGES) : "general";
  const current = mayManage ? asked : "device";
  const Content = CONTENT[current];
  // Outside a project, the settings in force are the user's own.
  const origin = use(WorkplaceContext)?.origin ?? { cwd: "/" };
  const close = (): void => navigate({ settings: undefined });
  return (
    <Dialog title="Settings" bare wide onClose={close}>
      <div className={styles.settings}>
        {mayManage && (
          <nav aria-label="Settings" className={styles.pages}>
            {Object.entries(PAGES).map(([settings, name]) => (
              <Link
                key={settings}
                ref={settings === current ? keepInView : undefined}
                to={{ settings }}
                className="list-row"
                data-current={settings === current}
                aria-current={settings === current ? "page" : undefined}
              >
                {name}
              </Link>
            ))}
          </nav>
        )}
        <section aria-label={PAGES[current]} className={`scroll ${styles.page}`}>
          <div className="row">
            <h3 className={`grow ${styles.title}`}>{PAGES[current]}</h3>
            <IconButton icon={X} label="Close" onClick={close} />
          </div>
          <Content origin={origin} />
        </section>
      </div>
      <Prompter />
    </Dialog>
  );
}
