// Syntax colours. The grammars are loaded when they are first needed.

import type { ElementContent, RootContent } from "hast";
import { useEffect } from "react";
import { create } from "zustand";
import type { Lowlight } from "./grammars";
import "./highlight.css";

export interface Token {
  text: string;
  className?: string;
}

/** A longer text would hold the page up. */
const LONGEST = 8_000;

const useGrammars = create<{ lowlight?: Lowlight }>(() => ({}));

let isAskedFor = false;

async function load(): Promise<void> {
  if (isAskedFor) return;
  isAskedFor = true;
  try {
    useGrammars.setState({ lowlight: await (await import("./grammars")).build() });
  } catch {
    // The code stays plain, and the next piece of it asks again.
    isAskedFor = false;
  }
}

/** A function that splits code into tokens. A language is a name or a file extension. */
export function useHighlighter(language: string | undefined): (code: string) => Token[] {
  const lowlight = useGrammars((state) => state.lowlight);
  useEffect(() => {
    if (language) void load();
  }, [language]);
  return (code) =>
    language && lowlight?.registered(language) && code.length <= LONGEST
      ? lowlight.highlight(language, code).children.flatMap((node) => tokens(node))
      : [{ text: code }];
}

export function languageOf(path: string): string | undefined {
  return path.split(/[./]/).pop()?.toLowerCase();
}

function tokens(node: RootContent | ElementContent, className?: string): Token[] {
  if (node.type === "text") return [{ text: node.value, className }];
  if (node.type !== "element") return [];
  const own = String(node.properties.className).split(",")[0];
  return node.children.flatMap((child) => tokens(child, own));
}
