import type { ReactNode } from "react";
import { create } from "zustand";

/** A short question before something is done. */
export interface Prompt {
  title: string;
  body?: ReactNode;
  /** Text to ask for. */
  field?: { label: string; initial?: string; multiline?: boolean; optional?: boolean };
  submit: string;
  destructive?: boolean;
  /** If it throws, the prompt stays and says why. */
  run: (text: string) => Promise<unknown>;
}

export const usePrompt = create<{ prompt?: Prompt }>(() => ({}));

export function prompt(prompt: Prompt): void {
  usePrompt.setState({ prompt });
}
