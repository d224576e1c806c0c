import github from "@lobehub/icons-static-svg/icons/github.svg";
import { RefreshCw, SearchX } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import { problemOf } from "../api/client";
import { count } from "../lib/format";
import { navigate, useRoute } from "../navigation/location";
import { useTreeIds } from "../shell/workplace";
import { Button, IconButton } from "../ui/Button";
import { Input } from "../ui/Field";
import { Segmented } from "../ui/Segmented";
import { Empty, Failure, FormError, Loading, Weave, Wording } from "../ui/States";
import { GitHubLink } from "./GitHubLink";
import { MISSING } from "./remote";
import styles from "./Tasks.module.css";
import { TicketTable } from "./TicketTable";
import { hasTerm, toggleTerm } from "./terms";
import { type Pages, useSearch, useTickets } from "./tickets";

const CHIPS = { "is:open": "Open", "assignee:@me": "Assigned to me" };

export default function TasksView(): ReactNode {
  const ids = useTreeIds();
  const pulls = useRoute((route) => route.section === "pulls");
  const [search, setSearch] = useSearch(ids.project);
  const pages = useTickets(ids, pulls, search);
  const remote = pages.data?.pages[0]?.remote;

  if (remote && remote.state !== "found") {
    const { icon, title, remedy } = MISSING[remote.state];
    return (
      <Empty
        icon={icon}
        title={title}
        action={
          <Button onClick={() => pages.refetch()}>
            {pages.isFetching ? "Checking…" : "Check again"}
          </Button>
        }
      >
        <Wording>{remedy}</Wording>
      </Empty>
    );
  }
  return (
    <>
      <div className={`stack ${styles.bar}`}>
        <div className="row">
          <span
            role="img"
            aria-label="GitHub"
            className={styles.mark}
            style={{ maskImage: `url("${github}")` }}
          />
          <Segmented
            label="Kind"
            options={{ issues: "Issues", pulls: "PRs" }}
            value={pulls ? "pulls" : "issues"}
            onChange={(kind) => navigate({ section: kind === "pulls" ? kind : undefined })}
          />
          {remote && (
            <GitHubLink url={remote.url} className={`truncate ${styles.pill}`}>
              {remote.name}
            </GitHubLink>
          )}
          <span className="grow" />
          {pages.isFetching && <Weave />}
          <IconButton icon={RefreshCw} label="Read GitHub again" onClick={() => pages.refetch()} />
        </div>
        <SearchForm search={search} onSearch={setSearch} />
      </div>
      <Results pages={pages} noun={pulls ? "pull request" : "issue"} />
    </>
  );
}

function SearchForm({
  search,
  onSearch,
}: {
  search: string;
  onSearch: (search: string) => void;
}): ReactNode {
  // GitHub limits searches, so one is made on Enter and not on each key.
  const [typed, setTyped] = useState<string>();
  const text = typed ?? search;
  function submit(search: string, event?: FormEvent): void {
    event?.preventDefault();
    setTyped(undefined);
    onSearch(search);
  }
  return (
    <form className="row wrap" onSubmit={(event) => submit(text, event)}>
      {Object.entries(CHIPS).map(([term, label]) => (
        <Button
          key={term}
          className={styles.chip}
          aria-pressed={hasTerm(text, term)}
          onClick={() => submit(toggleTerm(text, term))}
        >
          {label}
        </Button>
      ))}
      <Input
        className={styles.query}
        aria-label="Search GitHub"
        placeholder="label:bug author:@me sort:created-desc"
        spellCheck={false}
        enterKeyHint="search"
        value={text}
        onChange={(event) => setTyped(event.target.value)}
      />
    </form>
  );
}

function Results({ pages, noun }: { pages: Pages; noun: string }): ReactNode {
  const { data, error } = pages;
  if (!data) return error ? <Failure error={error} retry={() => pages.refetch()} /> : <Loading />;
  if (pages.isPlaceholderData) return <Loading />;
  const tickets = data.pages.flatMap((page) => page.tickets);
  if (tickets.length === 0 && !pages.hasNextPage) {
    return (
      <Empty icon={SearchX} title={`No ${noun} matches`}>
        Take a term out of the search to see more.
      </Empty>
    );
  }
  return (
    <div className={`scroll stack ${styles.results}`}>
      {error && problemOf(error).code !== "unavailable" && <FormError error={error} />}
      <TicketTable tickets={tickets} />
      <div className="row">
        <p role="status" className="small muted">
          {tickets.length} of {count(data.pages[0]?.total ?? 0, noun)}
        </p>
        {pages.hasNextPage && (
          <Button size="xs" onClick={() => pages.fetchNextPage({ cancelRefetch: false })}>
            Show more
          </Button>
        )}
      </div>
    </div>
  );
}
