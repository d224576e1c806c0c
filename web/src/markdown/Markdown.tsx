import type { Element } from "hast";
import { memo, type ReactNode, useEffect, useRef } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { Code } from "../diff/Code";
import { useInTime } from "../lib/useInTime";
import { Link } from "../navigation/Link";
import { useWorkplace } from "../shell/workplace";
import { CopyButton } from "../ui/CopyButton";
import { withMarksClosed } from "./drafts";
import { fileOf } from "./links";
import styles from "./Markdown.module.css";

const PLUGINS = [remarkGfm];

// HTML in the text stays text, and an image is only a link to itself.
const COMPONENTS: Components = {
  a: ({ href, children }) => <Reference href={href}>{children}</Reference>,
  img: ({ src, alt }) => <Reference href={src}>Image: {alt || src}</Reference>,
  pre: ({ node }) => <CodeBlock code={node?.children[0] as Element} />,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <div className={styles.table} tabIndex={0}>
      <table>{children}</table>
    </div>
  ),
  input: ({ checked }) => <input type="checkbox" aria-label="Done" checked={checked} disabled />,
};

/** By their text, the last used last. A reply that ends or comes back into view is not parsed again. */
const parsed = new Map<string, ReactNode>();
const KEPT = 200;

function parse(children: string): ReactNode {
  return ReactMarkdown({ children, remarkPlugins: PLUGINS, components: COMPONENTS });
}

function keep(text: string, content: ReactNode): void {
  parsed.delete(text);
  parsed.set(text, content);
  const [oldest = ""] = parsed.keys();
  if (parsed.size > KEPT) parsed.delete(oldest);
}

/** Parses a text that is about to be shown, so that it needs no stand-in. */
export function prepare(text: string): void {
  keep(text, parsed.get(text) ?? parse(text));
}

export const Markdown = memo(function Markdown({
  text,
  isDraft,
}: {
  text: string;
  isDraft?: boolean;
}): ReactNode {
  const fresh = useInTime(parsed.get(text), () => parse(isDraft ? withMarksClosed(text) : text));
  const last = useRef(fresh);
  useEffect(() => {
    last.current = fresh ?? last.current;
    if (fresh && !isDraft) keep(text, fresh);
  });
  return (
    <div className={styles.markdown} dir="auto" aria-busy={!fresh}>
      {fresh ?? last.current ?? <p className={styles.standIn}>{text}</p>}
    </div>
  );
});

function Reference({ href = "", children }: { href?: string; children: ReactNode }): ReactNode {
  const { origin, chat } = useWorkplace();
  if (/^(https?|mailto):/i.test(href)) {
    return (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    );
  }
  const path = fileOf(href, origin.cwd, chat.folder);
  return path ? (
    <Link to={{ dock: { kind: "file", path } }} title={path}>
      {children}
    </Link>
  ) : (
    children
  );
}

function CodeBlock({ code }: { code: Element }): ReactNode {
  const text = code.children
    .map((child) => (child.type === "text" ? child.value : ""))
    .join("")
    .replace(/\n$/, "");
  const language = /language-(\S+)/.exec(String(code.properties.className))?.[1];
  return (
    <div className={styles.block}>
      <pre className="verbatim">
        <Code text={text} language={language} />
      </pre>
      <CopyButton text={text} label="Copy the code" />
    </div>
  );
}
