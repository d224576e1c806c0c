import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";
import { type Pane, SIZES } from "./arrange";
import { resize } from "./layout";
import styles from "./Workspace.module.css";

const STEP = 16;
const STEPS: Record<string, number> = {
  ArrowLeft: -STEP,
  ArrowUp: -STEP,
  ArrowRight: STEP,
  ArrowDown: STEP,
};

/** The edge of a pane. Dragging or the arrow keys move it; a double click or Enter resets it. */
export function Splitter({ pane, size }: { pane: Pane; size: number }): ReactNode {
  const grip = useRef({ at: 0, size });
  const isLevel = pane === "terminal";
  const sign = pane === "sidebar" ? 1 : -1;
  const position = (event: PointerEvent): number => (isLevel ? event.clientY : event.clientX);
  const reset = (): void => resize(pane, SIZES[pane].initial);

  function grab(event: PointerEvent): void {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    grip.current = { at: position(event), size };
  }

  function drag(event: PointerEvent): void {
    if (!event.currentTarget.hasPointerCapture(event.pointerId)) return;
    resize(pane, grip.current.size + sign * (position(event) - grip.current.at));
  }

  function press({ key }: KeyboardEvent): void {
    if (key === "Enter") reset();
    else if (STEPS[key]) resize(pane, size + sign * STEPS[key]);
  }

  return (
    <hr
      className={styles.splitter}
      tabIndex={0}
      aria-label={`Resize the ${pane}`}
      aria-orientation={isLevel ? "horizontal" : "vertical"}
      aria-valuenow={size}
      aria-valuemin={SIZES[pane].min}
      aria-valuemax={SIZES[pane].max}
      onPointerDown={grab}
      onPointerMove={drag}
      onDoubleClick={reset}
      onKeyDown={press}
    />
  );
}
