import { Menu as Base } from "@base-ui/react/menu";
import { Check } from "lucide-react";
import { type ReactElement, type ReactNode, useState } from "react";
import { isPhone } from "../lib/device";
import styles from "./Overlay.module.css";
import { useBackToClose } from "./useBackToClose";

/** Leaves a sheet free to take its place on the screen, and not beside its button. */
const LOOSE = { transform: "none", willChange: "auto" };

interface Props {
  /** The button that opens it. */
  trigger: ReactElement;
  side?: "top" | "bottom";
  align?: "start" | "end";
  /** Rendered only while it is open. */
  children: ReactNode;
}

export function Menu({ trigger, side, align = "start", children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useBackToClose(isOpen, () => setOpen(false));
  const isSheet = isPhone();
  return (
    <Base.Root open={isOpen} onOpenChange={setOpen}>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        {isSheet && <Base.Backdrop className={styles.scrim} />}
        <Base.Positioner side={side} align={align} sideOffset={6} style={isSheet ? LOOSE : {}}>
          <Base.Popup className={`floating ${styles.menu}`}>{children}</Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

interface ItemProps {
  onSelect: () => void;
  disabled?: boolean;
  /** Makes it one of a choice. */
  chosen?: boolean;
  children: ReactNode;
}

export function MenuItem({ onSelect, disabled, chosen, children }: ItemProps): ReactNode {
  const choice = chosen === undefined ? {} : { role: "menuitemradio", "aria-checked": chosen };
  return (
    <Base.Item
      className={`list-row ${styles.item}`}
      onClick={onSelect}
      disabled={disabled}
      {...choice}
    >
      {children}
      {chosen && <Check className={styles.tick} />}
    </Base.Item>
  );
}

export function MenuGroup({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <Base.Group>
      <Base.GroupLabel className={`eyebrow ${styles.group}`}>{label}</Base.GroupLabel>
      {children}
    </Base.Group>
  );
}
