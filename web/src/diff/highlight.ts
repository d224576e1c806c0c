// Syntax colours. The grammars are loaded when they are first needed.

import type { ElementContent, RootContent } from "hast";
import { useEffect } from "react";
import { create } from "zustand";
import "./highlight.css";

export interface Token {
  text: string;
  className?: string;
}

type Lowlight = typeof import("./grammars").lowlight;

/** A longer text would hold the page up. */
const LONGEST = 8_000;

const useGrammars = create<{ lowlight?: Lowlight }>(() => ({}));

/** A function that splits code into tokens. A language is a name or a file extension. */
export function useHighlighter(language: string | undefined): (code: string) => Token[] {
  const lowlight = useGrammars((state) => state.lowlight);
  useEffect(() => {
    if (language && !lowlight) {
      import("./grammars").then(
        ({ lowlight }) => useGrammars.setState({ lowlight }),
        () => {},
      );
    }
  }, [language, lowlight]);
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
