import { Moon, PanelLeft, PanelRight, SquareTerminal, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { useTerminalGrant } from "../api/session";
import { TITLE_STRIP } from "../desktop/native";
import { Link } from "../navigation/Link";
import { useRoute } from "../navigation/location";
import { VIEWS } from "../navigation/route";
import { titleOf } from "../projects/chats";
import { IconButton } from "../ui/Button";
import { toggleSide, toggleTerminal, useArrangement, useLayout } from "./layout";
import styles from "./Strip.module.css";
import { toggleTheme, useTheme } from "./theme";
import { TABS } from "./views";
import { useWorkplace } from "./workplace";

export function TabStrip(): ReactNode {
  const { project, chat } = useWorkplace();
  const current = useRoute((route) => route.view);
  const { sides, dock } = useArrangement();
  const hasDock = useRoute((route) => route.dock !== undefined);
  const hasTerminal = useTerminalGrant();
  const isTerminalOpen = useLayout((layout) => layout.open.terminal);
  const isDark = useTheme(({ theme }) => theme === "dark");
  return (
    <header className={`${styles.strip} ${styles.chrome}`} {...TITLE_STRIP}>
      <IconButton
        icon={PanelLeft}
        label="Sidebar"
        aria-pressed={sides.includes("sidebar")}
        onClick={() => toggleSide("sidebar")}
      />
      <div className={styles.overView}>
        <h1 className={`row ${styles.context}`}>
          <span className={`muted ${styles.project}`}>{project.name}&nbsp;/</span>
          <span className="truncate">{titleOf(chat)}</span>
        </h1>
        <nav aria-label="Views" className={styles.tabs}>
          {VIEWS.map((view) => {
            const { name, icon: Icon } = TABS[view];
            return (
              <Link
                key={view}
                to={{ view }}
                className={styles.tab}
                aria-current={view === current ? "page" : undefined}
              >
                <Icon />
                {name}
              </Link>
            );
          })}
        </nav>
      </div>
      <div className={styles.end} style={{ flexBasis: hasDock ? dock - 6 : undefined }}>
        {hasTerminal && (
          <IconButton
            icon={SquareTerminal}
            label="Terminal"
            aria-pressed={isTerminalOpen}
            onClick={toggleTerminal}
          />
        )}
        <IconButton
          icon={isDark ? Sun : Moon}
          label={isDark ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
        <IconButton
          icon={PanelRight}
          label="Right panel"
          aria-pressed={sides.includes("rail")}
          onClick={() => toggleSide("rail")}
        />
      </div>
    </header>
  );
}
