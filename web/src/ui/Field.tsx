import { type ComponentProps, type ReactNode, useId } from "react";
import { classes } from "../lib/classes";
import styles from "./Field.module.css";

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** Renders the control, with the id that the label names. */
  children: (id: string) => ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="stack tight">
      <label htmlFor={id} className={styles.label}>
        {label}
      </label>
      {children(id)}
      {hint && <p className="small muted">{hint}</p>}
    </div>
  );
}

/** Fields side by side, where there is room. */
export function FieldRow({ children }: { children: ReactNode }): ReactNode {
  return <div className={styles.row}>{children}</div>;
}

export function Input({ className, ...props }: ComponentProps<"input">): ReactNode {
  return <input autoComplete="off" className={classes(styles.control, className)} {...props} />;
}

export function TextArea({ className, ...props }: ComponentProps<"textarea">): ReactNode {
  return <textarea rows={3} className={classes(styles.control, className)} {...props} />;
}

export function Select({ className, ...props }: ComponentProps<"select">): ReactNode {
  return <select className={classes(styles.control, className)} {...props} />;
}
