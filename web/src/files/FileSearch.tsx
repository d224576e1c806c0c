import { CaseSensitive, Regex, Search, SearchX, WholeWord } from "lucide-react";
import type { ReactNode } from "react";
import { create } from "zustand";
import type { LineMatch } from "../api/schema";
import { count } from "../lib/format";
import { useSettled } from "../lib/time";
import { Link } from "../navigation/Link";
import { IconButton } from "../ui/Button";
import { Input } from "../ui/Field";
import { Segmented } from "../ui/Segmented";
import { Empty, Loaded } from "../ui/States";
import { FileRow, useIsOpen } from "./FileRow";
import styles from "./Files.module.css";
import { type TextQuery, useMatches, useNames } from "./queries";
import { moveAmongRows, row } from "./rows";

const SWITCHES = [
  { name: "match_case", label: "Match case", icon: CaseSensitive },
  { name: "whole_word", label: "Whole word", icon: WholeWord },
  { name: "regex", label: "Regular expression", icon: Regex },
] as const;

/** It outlasts a look at another of the rail's views. */
const useSearch = create<TextQuery & { by: "text" | "name" }>(() => ({ by: "text", text: "" }));

export default function FileSearch(): ReactNode {
  const search = useSearch();
  const { by, ...query } = useSettled(search);
  return (
    <search className={styles.column} onKeyDown={moveAmongRows}>
      <div className={`stack ${styles.form}`}>
        <Input
          type="search"
          aria-label="Search the files"
          placeholder={search.by === "text" ? "Text in a file" : "Part of a path"}
          spellCheck={false}
          autoFocus={navigator.userActivation.isActive}
          value={search.text}
          onChange={(event) => useSearch.setState({ text: event.target.value })}
        />
        <div className={`row ${styles.switches}`}>
          <Segmented
            label="Search by"
            options={{ text: "Text", name: "Name" }}
            value={search.by}
            onChange={(by) => useSearch.setState({ by })}
          />
          <span className="grow" />
          {search.by === "text" &&
            SWITCHES.map(({ name, label, icon }) => (
              <IconButton
                key={name}
                icon={icon}
                label={label}
                aria-pressed={!!search[name]}
                onClick={() => useSearch.setState({ [name]: !search[name] })}
              />
            ))}
        </div>
      </div>
      {query.text === "" ? (
        <Empty icon={Search} title="Search this tree">
          Ignored files are left out, and so is the text of binary files and of those over 2 MB.
        </Empty>
      ) : by === "text" ? (
        <Matches query={query} />
      ) : (
        <Names text={query.text} />
      )}
    </search>
  );
}

function Names({ text }: { text: string }): ReactNode {
  return (
    <Loaded query={useNames(text)}>
      {(paths) => {
        const files = paths.filter((path) => !path.endsWith("/"));
        return (
          <Results
            summary={files.length > 0 && `${count(files.length, "file")}, the closest first`}
          >
            {files.map((path, index) => (
              <FileRow key={path} path={path} isFirst={index === 0} />
            ))}
          </Results>
        );
      }}
    </Loaded>
  );
}

function Matches({ query }: { query: TextQuery }): ReactNode {
  return (
    <Loaded query={useMatches(query)}>
      {({ files, truncated }) => {
        const lines = files.reduce((sum, file) => sum + file.lines.length, 0);
        const found = `${count(lines, "line")} in ${count(files.length, "file")}`;
        return (
          <Results
            summary={truncated ? `Stopped at ${found}. There may be more.` : lines > 0 && found}
          >
            {files.map(({ path, lines }, index) => (
              <div key={path}>
                <FileRow path={path} isFirst={index === 0} />
                {lines.map((match) => (
                  <Match key={match.line} path={path} match={match} />
                ))}
              </div>
            ))}
          </Results>
        );
      }}
    </Loaded>
  );
}

function Results({
  summary,
  children,
}: {
  summary: string | false;
  children: ReactNode;
}): ReactNode {
  if (!summary) return <Empty icon={SearchX} title="Nothing matches" />;
  return (
    <div className={`scroll ${styles.list}`}>
      <p role="status" className={`small muted ${styles.note}`}>
        {summary}
      </p>
      {children}
    </div>
  );
}

function Match({
  path,
  match: { line, before, found, after },
}: {
  path: string;
  match: LineMatch;
}): ReactNode {
  return (
    <Link
      to={{ dock: { kind: "file", path, line } }}
      className={`list-row ${styles.match}`}
      data-current={useIsOpen(path, line)}
      {...row(false)}
    >
      <code className="muted">{line}</code>
      <code className={styles.excerpt}>
        <span>
          <bdi>{before}</bdi>
        </span>
        <mark>{found}</mark>
        <span>{after}</span>
      </code>
    </Link>
  );
}
