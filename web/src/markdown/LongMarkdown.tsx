import { type ReactNode, useState } from "react";
import { Button } from "../ui/Button";
import { Markdown } from "./Markdown";
import { sections } from "./sections";

/** A text of any length within one row. Beyond `most` parts, the rest waits to be asked for. */
export function LongMarkdown({ text, most }: { text: string; most?: number }): ReactNode {
  const [shown, setShown] = useState(most);
  const parts = sections(text);
  return (
    <div className="stack">
      {parts.slice(0, shown).map((part, index) => (
        <Markdown key={index} text={part} />
      ))}
      {shown !== undefined && parts.length > shown && (
        <div>
          <Button size="xs" onClick={() => setShown(undefined)}>
            Show all
          </Button>
        </div>
      )}
    </div>
  );
}
