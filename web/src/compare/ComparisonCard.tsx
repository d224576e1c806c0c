import { useQuery } from "@tanstack/react-query";
import { Columns2 } from "lucide-react";
import type { ReactNode } from "react";
import { answer, api } from "../api/client";
import { liveKey } from "../api/queries";
import type { Candidate, Progress } from "../api/schema";
import { ChangedFiles } from "../diff/ChangedFiles";
import { LongMarkdown } from "../markdown/LongMarkdown";

import { Link } from "../navigation/Link";
import { useWorkplace } from "../shell/workplace";
import { usage } from "../thread/wording";
import { Waiting } from "../tray/Waiting";
import { AgentMark } from "../ui/AgentMark";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Loaded, ProblemText } from "../ui/States";
import { askToDiscard, askToPick, askToTell, type ComparisonPath } from "./actions";
import styles from "./Comparison.module.css";

const TONES: Record<Progress, Tone> = {
  working: "thread",
  waiting: "warn",
  completed: "ok",
  interrupted: "warn",
  failed: "err",
};

export function ComparisonCard({ id }: { id: number }): ReactNode {
  const path = { project: useWorkplace().project.id, comparison: id };
  const comparison = useQuery({
    queryKey: liveKey(path.project, "comparison", id),
    queryFn: () =>
      answer(api.GET("/v1/projects/{project}/comparisons/{comparison}", { params: { path } })),
  });
  const isOpen = comparison.data?.candidates.some((candidate) => candidate.path);
  return (
    <section aria-label="Comparison" className={`stack ${styles.comparison}`}>
      <div className="row small">
        <h2 className="row grow toned" data-tone="shuttle">
          <Columns2 /> Side by side
        </h2>
        {isOpen && (
          <>
            <Button size="xs" onClick={() => askToTell(path)}>
              Tell them all
            </Button>
            <Button size="xs" onClick={() => askToDiscard(path)}>
              Discard
            </Button>
          </>
        )}
      </div>
      <Loaded query={comparison}>
        {({ candidates }) => (
          <div className={styles.columns}>
            {candidates.map((candidate) => (
              <Proposal key={candidate.chat} path={path} candidate={candidate} />
            ))}
          </div>
        )}
      </Loaded>
    </section>
  );
}

function Proposal({ path, candidate }: { path: ComparisonPath; candidate: Candidate }): ReactNode {
  const { chat, agent, model, state, problem, picked, stale } = candidate;

  return (
    <article aria-label={agent} className={`card ${styles.proposal}`}>
      <h3 className="row">
        <AgentMark agent={agent} /> {agent}
        <span className="grow truncate small muted">{model}</span>
        {stale && <Badge tone="warn">stale</Badge>}
        {picked ? <Badge tone="shuttle">picked</Badge> : <Badge tone={TONES[state]}>{state}</Badge>}
      </h3>
      <div className="stack grow">
        <LongMarkdown text={candidate.answer} most={2} />
        {problem && (
          <p className="small toned" data-tone="err">
            <ProblemText problem={problem} />
          </p>
        )}
        {candidate.waiting.map((event) => (
          <Waiting key={event.id} event={event} />
        ))}
      </div>
      <div className={styles.files}>
        <ChangedFiles
          {...candidate}
          dock={(file) => ({ kind: "candidate", comparison: path.comparison, chat, path: file })}
        />
      </div>
      <div className="row small muted">
        <span className="grow truncate">{usage(candidate.usage)}</span>
        {/* A candidate's chat is closed with its tree. */}
        {candidate.path && (
          <Link to={{ chat }} className="list-row small">
            Its chat
          </Link>
        )}
        {!picked && (
          <Button
            size="xs"
            variant="primary"
            disabled={state === "working" || state === "waiting"}
            onClick={() => askToPick(path, candidate)}
          >
            Pick
          </Button>
        )}
      </div>
    </article>
  );
}
