import type { ReactNode } from "react";
import styles from "./Segmented.module.css";

interface Props<T extends string> {
  label: string;
  options: Readonly<Record<T, ReactNode>>;
  value: T;
  onChange: (value: T) => void;
}

/** A choice of one among a few. */
export function Segmented<T extends string>({
  label,
  options,
  value,
  onChange,
}: Props<T>): ReactNode {
  return (
    <fieldset aria-label={label} className={styles.group}>
      {(Object.keys(options) as T[]).map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {options[option]}
        </button>
      ))}
    </fieldset>
  );
}
