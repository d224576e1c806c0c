import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { classes } from "../lib/classes";
import styles from "./Button.module.css";

interface Props extends ComponentProps<"button"> {
  variant?: "primary" | "secondary" | "outline" | "ghost" | "destructive";
  size?: "md" | "sm" | "xs";
  icon?: LucideIcon;
}

export function Button({
  variant = "outline",
  size = "sm",
  icon: Icon,
  className,
  children,
  ...props
}: Props): ReactNode {
  const all = classes(styles.button, styles[variant], styles[size], className);
  return (
    <button type="button" className={all} {...props}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, className, ...props }: Props & { label: string }): ReactNode {
  const all = classes(styles.square, className);
  return <Button variant="ghost" aria-label={label} title={label} className={all} {...props} />;
}
