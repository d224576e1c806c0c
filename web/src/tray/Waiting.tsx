import type { ReactNode } from "react";
import type { Event } from "../api/schema";
import { ApprovalCard, QuestionCard } from "./asks";
import { HeldCard } from "./HeldCard";

/** An event that waits for the user, with the ways to settle it. */
export function Waiting({ event }: { event: Event }): ReactNode {
  if (event.kind === "approval_asked") return <ApprovalCard event={event} />;
  if (event.kind === "question_asked") return <QuestionCard event={event} />;
  return event.kind === "request_held" && <HeldCard event={event} />;
}
