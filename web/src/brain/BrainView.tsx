import type { ReactNode } from "react";
import { navigate, useRoute } from "../navigation/location";
import { Segmented } from "../ui/Segmented";
import styles from "./Brain.module.css";
import { HelperPanel } from "./HelperPanel";
import { LedgerPanel } from "./LedgerPanel";
import { Memories } from "./Memories";
import { SECTIONS } from "./sections";
import { UsagePanel } from "./UsagePanel";

const PANELS = { memories: Memories, ledger: LedgerPanel, usage: UsagePanel, helper: HelperPanel };

export default function BrainView(): ReactNode {
  const named = useRoute((route) => route.section) ?? "";
  const current = Object.hasOwn(PANELS, named) ? (named as keyof typeof PANELS) : "memories";
  const Panel = PANELS[current];
  return (
    <>
      <div className={`${styles.column} ${styles.head}`}>
        <Segmented
          label="Section"
          options={SECTIONS}
          value={current}
          onChange={(section) => navigate({ section })}
        />
      </div>
      <Panel />
    </>
  );
}
