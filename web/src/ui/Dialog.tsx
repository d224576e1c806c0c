import { Dialog as Base } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { classes } from "../lib/classes";
import { Button, IconButton } from "./Button";
import styles from "./Overlay.module.css";
import { FormError } from "./States";
import { useBackToClose } from "./useBackToClose";

interface Props {
  title: string;
  onClose: () => void;
  /** The content fills it to its edges, and the title is only read aloud. */
  bare?: boolean;
  wide?: boolean;
  children: ReactNode;
}

/** It is open for as long as it is rendered. */
export function Dialog({ title, onClose, bare, wide, children }: Props): ReactNode {
  useBackToClose(true, onClose);
  return (
    <Base.Root open onOpenChange={onClose} disablePointerDismissal={!bare}>
      <Base.Portal>
        <Base.Backdrop forceRender className={styles.scrim} />
        <Base.Popup className={classes("floating", styles.dialog, wide && styles.wide)}>
          <Base.Title className={bare ? "unseen" : styles.title}>{title}</Base.Title>
          {children}
          {!bare && (
            <IconButton icon={X} label="Close" className={styles.close} onClick={onClose} />
          )}
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}

interface FormProps extends Omit<Props, "bare"> {
  submit: string;
  onSubmit: () => void;
  /** The state of what `onSubmit` began. */
  action?: { isPending: boolean; error: unknown };
  incomplete?: boolean;
  destructive?: boolean;
}

export function FormDialog(props: FormProps): ReactNode {
  const { submit, onSubmit, action, incomplete, destructive, children, ...dialog } = props;
  const isBlocked = incomplete || action?.isPending;
  function submitOnModEnter(event: KeyboardEvent<HTMLFormElement>): void {
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  }
  return (
    <Dialog {...dialog}>
      <form
        className={`stack ${styles.form}`}
        onKeyDown={submitOnModEnter}
        onSubmit={(event) => {
          event.preventDefault();
          if (!isBlocked) onSubmit();
        }}
      >
        {children}
        <FormError error={action?.error} />
        <div className={`row ${styles.buttons}`}>
          <Button variant="ghost" onClick={dialog.onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            variant={destructive ? "destructive" : "primary"}
            disabled={isBlocked}
          >
            {submit}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
