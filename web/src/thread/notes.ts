// The events that take one line of the thread.

import {
  Bell,
  Brain,
  CircleCheck,
  CornerDownRight,
  FoldVertical,
  Gauge,
  GitBranch,
  GitFork,
  Import,
  type LucideIcon,
  Pin,
  PinOff,
  Route,
  SquareTerminal,
  TriangleAlert,
} from "lucide-react";
import type { Event } from "../api/schema";
import { count, sentence } from "../lib/format";
import { PHRASES, say } from "../lib/phrases";
import { dotted } from "../lib/text";
import { CHECKER, castOf, stateOf, verdictOf } from "../routes/routes";
import type { Tone } from "../ui/Badge";
import { outage } from "./wording";

export interface Note {
  icon: LucideIcon;
  text: string;
  tone?: Tone;
}

const TOLD = PHRASES.events;

const warning = (text: string): Note => ({ icon: TriangleAlert, text, tone: "warn" });

export function noteOf(event: Event): Note | undefined {
  const agent = event.agent ?? "The agent";
  switch (event.kind) {
    case "chat_forked":
      return { icon: GitFork, text: "Forked from another chat" };
    case "import_started":
      return event.source
        ? { icon: Import, text: say(TOLD.import_started, { source: event.source }) }
        : undefined;
    case "session_read":
      return event.events > 0
        ? { icon: Import, text: say(TOLD.session_read, { agent }) }
        : undefined;
    case "worktree_added":
      return {
        icon: GitBranch,
        text: say(event.branch ? TOLD.worktree_added : TOLD.worktree_copied, {
          branch: event.branch,
        }),
      };
    case "worktree_removed":
      return { icon: GitBranch, text: say(TOLD.worktree_removed) };
    case "native_ui_asked":
      return { icon: SquareTerminal, text: `Opened in ${agent}'s own terminal UI` };
    case "budget_set":
      return { icon: Gauge, text: `Packets may take ${count(event.tokens, "token")}` };
    case "pinned":
      return { icon: Pin, text: say(TOLD.pinned, { text: event.text }) };
    case "unpinned":
      return { icon: PinOff, text: "A pin was removed" };
    case "ledger_edited":
      return event.action === "correct"
        ? { icon: Brain, text: `Corrected to: ${event.text}` }
        : undefined;
    case "memory_added":
      return event.contradicts
        ? warning(`A new memory disputes an older one: ${event.note.text}`)
        : { icon: Brain, text: `Remembered: ${event.note.text}` };
    case "compacted":
      return { icon: FoldVertical, text: say(TOLD.compacted, { agent }) };
    case "request_moved":
      return { icon: Route, text: `Falling back to ${agent}`, tone: "shuttle" };
    case "limit_reset":
      return { icon: CircleCheck, text: `${agent}'s limit has reset`, tone: "ok" };
    case "stalled":
      return warning(`${agent} ${outage(event.problem)}: ${event.problem.message}`);
    case "commands_ended":
      return warning(say(TOLD.commands_ended, { agent, command: event.commands.join(", ") }));
    case "snapshot_failed":
      return warning(
        say(TOLD.snapshot_failed, { message: event.problem.message, hint: event.problem.hint }),
      );
    case "delivery":
      return event.state === "unknown" ? warning(say(TOLD.delivery_unknown, { agent })) : undefined;
    case "steered":
      if (event.state === "failed") return { icon: CornerDownRight, text: say(TOLD.steer_failed) };
      return event.state === "retained"
        ? { icon: CornerDownRight, text: say(TOLD.steer_retained, { agent }) }
        : undefined;
    case "notice":
      return { icon: Bell, text: sentence(event.text) };
    default:
      return routeNote(event);
  }
}

function routeNote(event: Event): Note | undefined {
  switch (event.kind) {
    case "route_started":
      return { icon: Route, text: `Route: ${castOf(event.plan)}`, tone: "shuttle" };
    case "route_stepped": {
      const step = event.of ? `Step ${event.step + 1} of ${event.of}: ${event.role}` : event.role;
      return { icon: Route, text: dotted(step, event.reason), tone: "shuttle" };
    }
    case "route_step_ended": {
      const { text, tone } = verdictOf(event.result, event.agent === CHECKER);
      const isVerdict = ["accepted", "rejected", "undecided"].includes(event.result);
      return isVerdict ? { icon: Route, text: say(text), tone } : undefined;
    }
    case "route_changed": {
      const { text, tone } = stateOf(event.state);
      return { icon: Route, text: dotted(`Route ${text}`, event.reason), tone };
    }
    default:
      return undefined;
  }
}
