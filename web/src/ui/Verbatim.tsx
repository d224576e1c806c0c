import { type ReactNode, useState } from "react";
import { abridged } from "../lib/text";
import { Button } from "./Button";
import styles from "./Verbatim.module.css";

const MOST = 12_000;

/** Literal text in a box. A very long one shows its ends, until all of it is asked for. */
export function Verbatim({ text, whole = false }: { text: string; whole?: boolean }): ReactNode {
  const [isWhole, setWhole] = useState(whole);
  return (
    <div className={styles.box}>
      <pre className="verbatim">{isWhole ? text : abridged(text, MOST)}</pre>
      {!isWhole && text.length > MOST && (
        <Button size="xs" onClick={() => setWhole(true)}>
          Show all
        </Button>
      )}
    </div>
  );
}
