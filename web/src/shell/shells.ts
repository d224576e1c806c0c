// The workspace and the phone app. A page loads only the one that fits its window.

import type { ComponentType } from "react";
import { create } from "zustand";
import { isPhone, PHONE } from "../lib/device";

export interface Shell {
  /** What a browser that is signed in shows. */
  View: ComponentType;
  /** Sets the page up for it, until the function that it returns is called. */
  enter?: () => () => void;
}

export const useShell = create<Partial<Shell>>(() => ({}));

let leave: (() => void) | undefined;

/** Resolves once the first is there, so that nothing else is ever drawn in its place. */
export function followWindow(): Promise<void> {
  matchMedia(PHONE).addEventListener("change", choose);
  return choose();
}

async function choose(): Promise<void> {
  const wantsPhone = isPhone();
  const loading: Promise<Shell> = wantsPhone ? import("../phone/shell") : import("./Window");
  const { View, enter } = await loading.catch(failed);
  if (wantsPhone !== isPhone() && useShell.getState().View) return;
  leave?.();
  leave = enter?.();
  useShell.setState({ View });
}

/** The app's boundary shows the error, and offers a reload. */
function failed(error: unknown): Shell {
  return {
    View(): never {
      throw error;
    },
  };
}
