import {
  type KeyboardEvent,
  type ReactNode,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { isPhone, isTouch } from "../lib/device";
import { isComposing, stepChoice } from "../lib/keys";
import { Options, optionId } from "../ui/Options";
import styles from "./Composer.module.css";
import { complete, fragmentAt } from "./completion";
import { useSuggestions } from "./useSuggestions";

const HINT = ". @ for files, / for commands";

interface Props {
  text: string;
  agent?: string;
  onChange: (text: string) => void;
  onSend: () => void;
  onFiles: (files: File[]) => void;
}

/** The composer's text, which grows with what is typed and completes `@file` and `/command`. */
export function Editor({ text, agent, onChange, onSend, onFiles }: Props): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const list = useId();
  /** Where the last key was typed. Unset once the suggestions are not wanted. */
  const [caret, setCaret] = useState<number>();
  const [wanted, choose] = useState(0);
  const fragment = caret === undefined ? undefined : fragmentAt(text, caret);
  const suggestions = useSuggestions(fragment, agent);
  const chosen = Math.min(wanted, suggestions.length - 1);
  const suggestion = suggestions[chosen];

  function pick({ name }: { name: string }): void {
    if (!fragment) return;
    const completed = complete(text, fragment, name);
    setCaret(completed.caret);
    choose(0);
    flushSync(() => onChange(completed.text));
    box.current?.setSelectionRange(completed.caret, completed.caret);
  }

  function press(event: KeyboardEvent): void {
    if (isComposing(event.nativeEvent) || event.shiftKey) return;
    const next = stepChoice(event.key, chosen, suggestions.length);
    if (suggestion && next !== undefined) choose(next);
    else if (suggestion && (event.key === "Enter" || event.key === "Tab")) pick(suggestion);
    else if (suggestion && event.key === "Escape") setCaret(undefined);
    else if (event.key === "Enter" && sends(event)) onSend();
    else return;
    event.preventDefault();
  }

  useLayoutEffect(() => {
    // Not on a touch screen, where it would bring up the keyboard, and not from under the user.
    if (!isTouch() && document.activeElement === document.body) box.current?.focus();
  }, []);

  return (
    <div className={styles.editor} data-text={text.slice(0, 4_000)}>
      {suggestion && (
        <div className={`floating ${styles.suggestions}`}>
          <Options
            id={list}
            label="Suggestions"
            options={suggestions}
            chosen={chosen}
            onPick={pick}
          >
            {({ name, description }) => (
              <>
                <code className="truncate">{fragment?.kind === "command" ? `/${name}` : name}</code>
                <span className="grow truncate small muted">{description}</span>
              </>
            )}
          </Options>
        </div>
      )}
      <textarea
        ref={box}
        rows={1}
        dir="auto"
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={suggestion && list}
        aria-activedescendant={suggestion && optionId(list, chosen)}
        placeholder={`Message ${agent ?? "an agent"}${isPhone() ? "" : HINT}`}
        value={text}
        onChange={({ target }) => {
          onChange(target.value);
          setCaret(target.selectionStart);
          choose(0);
        }}
        onSelect={({ currentTarget }) =>
          currentTarget.selectionStart !== caret && setCaret(undefined)
        }
        onBlur={() => setCaret(undefined)}
        onKeyDown={press}
        onPaste={(event) => {
          const { files, types } = event.clipboardData;
          // Cells from a spreadsheet come as text and as a picture of it.
          if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html")))
            return;
          event.preventDefault();
          onFiles([...files]);
        }}
      />
    </div>
  );
}

/** A touch screen's keyboard has no other way to make a new line. */
function sends({ ctrlKey, metaKey }: KeyboardEvent): boolean {
  return !isTouch() || ctrlKey || metaKey;
}
