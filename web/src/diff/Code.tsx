import { memo, type ReactNode } from "react";
import { useHighlighter } from "./highlight";

/** Code in its syntax colours. It sets no font and no box. */
export const Code = memo(function Code({
  text,
  language,
}: {
  text: string;
  language?: string;
}): ReactNode {
  return useHighlighter(language)(text).map(({ text, className }, index) =>
    className ? (
      <span key={index} className={className}>
        {text}
      </span>
    ) : (
      text
    ),
  );
});
