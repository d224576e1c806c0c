import type { ReactNode } from "react";
import { keepInView } from "../lib/keys";
import styles from "./Overlay.module.css";

interface Props<T> {
  id: string;
  label: string;
  options: T[];
  chosen: number;
  onPick: (option: T) => void;
  children: (option: T) => ReactNode;
}

export function optionId(list: string, index: number): string {
  return `${list}-${index}`;
}

/** The list that belongs to a text box, which keeps the focus and handles the keys. */
export function Options<T>({ id, label, options, chosen, onPick, children }: Props<T>): ReactNode {
  return (
    <div id={id} role="listbox" aria-label={label} className={styles.options}>
      {options.map((option, index) => (
        <button
          key={index}
          id={optionId(id, index)}
          ref={index === chosen ? keepInView : undefined}
          type="button"
          role="option"
          tabIndex={-1}
          className="list-row"
          aria-selected={index === chosen}
          data-current={index === chosen}
          onPointerDown={(event) => event.preventDefault()}
          onClick={() => onPick(option)}
        >
          {children(option)}
        </button>
      ))}
    </div>
  );
}
