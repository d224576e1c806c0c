import type { UseMutationResult } from "@tanstack/react-query";
import { CircleHelp, ShieldQuestion } from "lucide-react";
import type { MouseEvent, ReactNode } from "react";
import { answer, api } from "../api/client";
import { useAction } from "../api/queries";
import type { Reply, ToolKind } from "../api/schema";
import { Hunks } from "../diff/Hunks";
import { revealed } from "../lib/text";
import { useWorkplace } from "../shell/workplace";
import type { EventOf } from "../thread/rows";
import { Button } from "../ui/Button";
import { Input } from "../ui/Field";
import { Verbatim } from "../ui/Verbatim";
import { useAnswers } from "./answers";
import styles from "./Tray.module.css";

const VERBS: Record<ToolKind, string> = {
  shell: "run",
  read: "read",
  edit: "edit",
  search: "search",
  fetch: "fetch",
  other: "use",
};

function useReply(ask: number, onSent: () => void): UseMutationResult<unknown, Error, Reply> {
  const params = { path: { project: useWorkplace().project.id, ask } };
  return useAction((body: Reply) =>
    answer(api.POST("/v1/projects/{project}/asks/{ask}", { params, body })).then(onSent),
  );
}

/** The second half of a double click could land on the next approval, which nobody has read. */
function ignoreRepeat(click: MouseEvent): void {
  if (click.detail > 1) click.stopPropagation();
}

/** Nothing of it is clipped or hidden, since the user approves exactly this. */
export function ApprovalCard({ event }: { event: EventOf<"approval_asked"> }): ReactNode {
  const [[reason = ""], setAnswers] = useAnswers(event, 1);
  const reply = useReply(event.id, () => setAnswers([]));
  const detail = revealed(event.detail ?? "");
  return (
    <section aria-label="Approval" className={`card padded stack ${styles.ask}`} data-tone="warn">
      <h3 className="row">
        <ShieldQuestion className="toned" /> {event.agent} wants to {VERBS[event.tool]}
      </h3>
      <Verbatim text={revealed(event.subject)} whole />
      {detail &&
        (event.tool === "edit" ? (
          <Hunks diff={detail} whole />
        ) : (
          <p className="small muted verbatim">{detail}</p>
        ))}
      <fieldset className="row wrap" disabled={reply.isPending} onClickCapture={ignoreRepeat}>
        <Button variant="primary" onClick={() => reply.mutate({ reply: "approve" })}>
          Approve
        </Button>
        <Button onClick={() => reply.mutate({ reply: "approve", for_chat: true })}>
          Always in this chat
        </Button>
        <Button onClick={() => reply.mutate({ reply: "deny", reason: reason.trim() || undefined })}>
          Deny
        </Button>
        <Input
          className={styles.reason}
          aria-label="Why you deny it"
          placeholder="Why not? (optional)"
          value={reason}
          onChange={(typed) => setAnswers([typed.target.value])}
        />
      </fieldset>
    </section>
  );
}

export function QuestionCard({ event }: { event: EventOf<"question_asked"> }): ReactNode {
  const [answers, setAnswers] = useAnswers(event, event.parts.length);
  const reply = useReply(event.id, () => setAnswers([]));
  return (
    <form
      aria-label="Question"
      className={`card padded stack ${styles.ask}`}
      data-tone="warn"
      onSubmit={(submitted) => {
        submitted.preventDefault();
        reply.mutate({ reply: "answer", answers });
      }}
    >
      <h3 className="row">
        <CircleHelp className="toned" /> {event.agent} asks
      </h3>
      {event.parts.map(({ text, options }, index) => (
        <fieldset key={index} className="stack tight">
          <legend className="verbatim">{text}</legend>
          <div className="row wrap">
            {options.map((option) => (
              <Button
                key={option}
                className={styles.option}
                aria-pressed={answers[index] === option}
                onClick={() => setAnswers(answers.with(index, option))}
              >
                {option}
              </Button>
            ))}
          </div>
          <Input
            aria-label="Your answer"
            placeholder="Your answer"
            value={answers[index]}
            onChange={(typed) => setAnswers(answers.with(index, typed.target.value))}
          />
        </fieldset>
      ))}
      <fieldset className="row" disabled={reply.isPending}>
        <Button type="submit" variant="primary" disabled={answers.some((it) => !it.trim())}>
          Answer
        </Button>
        <Button onClick={() => reply.mutate({ reply: "deny" })}>Decline</Button>
      </fieldset>
    </form>
  );
}
