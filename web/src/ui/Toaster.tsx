import { Check, CircleAlert, X } from "lucide-react";
import type { ReactNode } from "react";
import { createPortal } from "react-dom";
import { IconButton } from "./Button";
import styles from "./Overlay.module.css";
import { ProblemText, Weave, Wording } from "./States";
import { dismiss, useToasts } from "./toasts";

export function Toaster(): ReactNode {
  const toasts = useToasts((state) => state.toasts);
  return createPortal(
    <section className={styles.toasts} aria-label="Notifications" aria-live="polite">
      {toasts.map(({ id, content, isPending }) => {
        const isNews = typeof content === "string";
        const Icon = isNews ? Check : CircleAlert;
        return (
          <div key={id} className={`floating ${styles.toast}`} data-tone={isNews ? "ok" : "err"}>
            {isPending ? <Weave /> : <Icon className="toned" />}
            <p className="grow verbatim">
              {isNews ? <Wording>{content}</Wording> : <ProblemText problem={content} />}
            </p>
            <IconButton icon={X} size="xs" label="Dismiss" onClick={() => dismiss(id)} />
          </div>
        );
      })}
    </section>,
    document.body,
  );
}
