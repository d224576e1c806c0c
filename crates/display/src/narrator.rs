//! Events as lines for a person to read.

use std::collections::HashMap;

use loompad_protocol::{
    Body, CHECKER, Delivery, Event, EventId, Millis, Mode, Outcome, Problem, Role, RunId, Usage,
};

use super::line::{Line, beside, hang, note};
use super::style::{BAD, BOLD, DIM, GOOD, PLAIN, SHUTTLE, Style, THREAD, WARN};
use super::text::revealed;
use super::{ask, changes, markdown, routes, words, work};

/// Tells a chat's events in order, and remembers the little that one needs of another.
#[derive(Default)]
pub struct Narrator {
    starts: HashMap<RunId, Millis>,
    /// The subjects of approvals that Loom is about to settle by itself.
    automatic: HashMap<EventId, String>,
    /// Who takes over from the run that is about to end.
    successor: Option<String>,
    reword: Option<fn(&str) -> String>,
}

impl Narrator {
    /// For a surface that has its own names for the commands in Loom's advice.
    pub fn rewording(reword: fn(&str) -> String) -> Self {
        Self { reword: Some(reword), ..Self::default() }
    }

    /// For a run whose `run_started` will not be told.
    pub fn join(&mut self, run: RunId, started: Millis) {
        self.starts.insert(run, started);
    }

    /// No lines, for bookkeeping that the user need not see.
    pub fn tell(&mut self, event: &Event, width: usize) -> Vec<Line> {
        let agent = words::agent(event);
        let marked = |style: Style, mark: &str, text: &str| {
            beside(&Line::new(style, mark), style, text, width)
        };
        let note = |text: &str| note(text, width);
        let warning = |text: &str| marked(WARN, "! ", text);
        let reword = self.reword.unwrap_or(str::to_owned);
        match &event.body {
            Body::ChatCreated { title: None, .. } => note("chat started"),
            Body::ChatCreated { title: Some(title), .. } => note(&format!("chat started: {title}")),
            Body::ChatForked { from, through } => {
                note(&format!("forked from chat {from} at {through}"))
            }
            Body::ImportStarted { source } if !source.is_empty() => note(&format!("from {source}")),
            Body::SessionRead { events: 1.., .. } => {
                note(&format!("read up to here from {agent}'s own session"))
            }
            Body::WorktreeAdded(roots) => note(&match &roots.branch {
                Some(branch) => format!("in a worktree of its own, on the branch {branch}"),
                None => "in a copy of the tree".to_owned(),
            }),
            Body::WorktreeRemoved { .. } => note("its copy of the tree was removed"),
            Body::Compared { comparison, agents } => {
                let agents: Vec<_> = agents.iter().map(ToString::to_string).collect();
                marked(SHUTTLE, "⇉ ", &format!("comparison {comparison}: {}", agents.join(", ")))
            }
            Body::ChatRenamed { title } => note(&format!("chat renamed: {title}")),
            Body::ChatTitled { title } => note(&format!("chat named by the helper: {title}")),
            Body::HelperReturned(result) => note(&words::helper_result(result)),
            Body::ChatDeleted => note("chat deleted"),
            Body::HistoryRestored { chats } => note(&format!(
                "{} read from an export or a backup",
                words::count(chats.len(), "chat")
            )),
            Body::BridgeSeen { bridge, presence: None } => note(&format!("{bridge} is away")),
            Body::BridgeSeen { bridge, presence: Some(presence) } => {
                let titles = presence.targets.iter().map(|target| target.title.as_str());
                note(
                    &[format!("{bridge} is here").as_str()]
                        .into_iter()
                        .chain(titles)
                        .collect::<Vec<_>>()
                        .join(" · "),
                )
            }
            Body::BudgetSet { tokens } => note(&format!("packet ceiling set to {tokens} tokens")),
            Body::Pinned { text } => note(&format!("pinned: {text}")),
            Body::Unpinned { pin } => note(&format!("pin {pin} removed")),
            Body::LedgerEdited(edit) => note(&words::ledger_edit(edit)),
            Body::MemoryAdded { note: added, contradicts: Some(old), .. } => warning(&format!(
                "memory {} contradicts memory {old}: {} {}",
                event.id,
                added.text,
                reword("Choose with `loom memory keep ID`.")
            )),
            Body::MemoryAdded { note: added, .. } => {
                note(&format!("memory {} added: {}", event.id, added.text))
            }
            Body::MemoryUpdated { memory, note: now, .. } => {
                note(&format!("memory {memory} now reads: {}", now.text))
            }
            Body::MemoryForgotten { memory, .. } => note(&format!("memory {memory} forgotten")),
            Body::Handoff => marked(SHUTTLE, "→ ", &format!("{agent} is next")),
            Body::Message { role: Role::User, text, attachments, .. } => {
                let files =
                    attachments.iter().flat_map(|file| note(&format!("attached {}", file.name)));
                marked(BOLD, "> ", text).into_iter().chain(files).collect()
            }
            Body::Command { text } => marked(BOLD, &format!("{agent}> "), text),
            Body::NativeUiAsked => marked(SHUTTLE, "→ ", &format!("to {agent}'s own terminal UI")),
            Body::RequestMoved { .. } => {
                self.successor = Some(agent.to_owned());
                Vec::new()
            }
            Body::Steered { state: Delivery::Retained, .. } => {
                note(&format!("{agent} took the message in mid-turn"))
            }
            Body::Steered { state: Delivery::Failed, .. } => {
                note("the message missed this run, and gets its own")
            }
            Body::Stalled { problem } => {
                warning(&format!("{agent} {}: {}", words::outage(problem), problem.message))
            }
            Body::SnapshotFailed { problem: Problem { message, hint, .. } } => warning(&format!(
                "This run has no diff or undo: {message}. {}",
                reword(hint.as_deref().unwrap_or_default())
            )),
            Body::LimitReset => marked(GOOD, "→ ", &reword(&words::limit_reset(agent))),
            Body::TreeChanged(change) => changes::summary(change, event.id, width),
            Body::Message { role: Role::Assistant, text, .. } => markdown::render(text, width),
            Body::RequestCancelled { request } => note(&format!("request {request} cancelled")),
            Body::CommandsEnded { commands } => {
                let ended = |command| warning(&format!("ended a command of {agent}: {command}"));
                commands.iter().flat_map(ended).collect()
            }
            Body::RunStarted { mode, model, .. } => {
                self.starts.extend(event.run.map(|run| (run, event.ts)));
                let mode = (*mode != Mode::default() && agent != CHECKER).then(|| mode.as_str());
                let head = Line::new(THREAD.bold(), agent).details(model.as_deref()).details(mode);
                hang(&Line::new(THREAD, "● "), head.wrap(width.saturating_sub(2)))
            }
            Body::PacketPrepared { receipt, .. } if receipt.estimated_tokens > 0 => {
                marked(SHUTTLE, "→ ", &format!("packet: {}", words::receipt(receipt)))
            }
            Body::Delivery { state: Delivery::Unknown } => {
                warning(&format!("it is not known whether {agent} got the message"))
            }
            Body::Reasoning { text } => work::reasoning(text, width),
            Body::Plan { steps } => work::plan(steps, width),
            Body::ToolResult(result) => work::result(result, width),
            Body::FileEdit(edit) => work::edit(edit, width),
            Body::ApprovalAsked { approval, automatic: true, .. } => {
                self.automatic.insert(event.id, revealed(&approval.subject));
                Vec::new()
            }
            Body::ApprovalAsked { .. } | Body::QuestionAsked(_) | Body::RequestHeld { .. } => {
                ask::describe(event, width)
            }
            Body::AskSettled { ask, settlement } => match self.automatic.remove(ask) {
                Some(subject) => {
                    let text = format!("· {}: {subject}", words::settlement(settlement));
                    vec![Line::new(DIM, text).clip(width)]
                }
                None => note(&words::settlement(settlement)),
            },
            Body::RouteStarted { .. }
            | Body::RouteStepped { .. }
            | Body::RouteStepEnded { .. }
            | Body::RouteChanged { .. } => routes::tell(event, width),
            Body::Compacted => note(&format!("{agent} compacted its history")),
            Body::Notice { text } => warning(&reword(text)),
            // Its verdict has just been told.
            Body::RunEnded { outcome: Outcome::Completed, .. } if agent == CHECKER => Vec::new(),
            Body::RunEnded { outcome, usage, error, .. } => {
                let start = event.run.and_then(|run| self.starts.remove(&run));
                let mut lines =
                    closing(*outcome, start.map(|start| event.ts - start), usage, width);
                if let Some((next, problem)) = self.successor.take().zip(error.as_ref()) {
                    let text =
                        format!("{agent} {}; falling back to {next}", words::outage(problem));
                    lines.extend(marked(SHUTTLE, "→ ", &text));
                }
                lines
            }
            Body::TreeLocated { .. }
            | Body::ChatSelected
            | Body::ImportStarted { .. }
            | Body::ImportFinished
            | Body::SessionRead { .. }
            | Body::SpendingKept { .. }
            | Body::MemoriesRecalled { .. }
            | Body::HelperCalled { .. }
            | Body::Summarized { .. }
            | Body::RequestInDoubt { .. }
            | Body::Steered { .. }
            | Body::RequestQueued { .. }
            | Body::BatonTaken { .. }
            | Body::SessionStarted { .. }
            | Body::PacketPrepared { .. }
            | Body::Delivery { .. }
            | Body::ToolCall(_) => Vec::new(),
        }
    }
}

fn closing(outcome: Outcome, took: Option<Millis>, usage: &Usage, width: usize) -> Vec<Line> {
    let (style, word) = match outcome {
        Outcome::Completed => (GOOD, "done"),
        Outcome::Interrupted => (WARN, "interrupted"),
        Outcome::Failed => (BAD, "failed"),
    };
    let line =
        Line::new(style, word).details(took.map(words::duration)).details(words::usage(usage));
    hang(&Line::new(style, "●").and(PLAIN, " "), line.wrap(width.saturating_sub(2)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::plain;

    #[test]
    fn a_turn_reads_from_top_to_bottom() {
        let receipt = json!({
            "since": 0, "through": 9, "estimated_tokens": 1240, "target": 8000, "ceiling": 32000,
            "has_tools": true, "exact": [2, 3], "shortened": [4], "left_out": { "count": 5, "first": 5, "last": 9 },
        });
        let bodies = [
            json!({ "kind": "message", "role": "user", "text": "go **on**" }),
            json!({ "kind": "commands_ended", "commands": ["npm run dev"] }),
            json!({ "kind": "run_started", "request": "r", "mode": "full", "model": "m-1" }),
            json!({ "kind": "packet_prepared", "packet": "…", "receipt": receipt }),
            json!({ "kind": "delivery", "state": "accepted" }),
            json!({ "kind": "reasoning", "text": "**Checking** the tests" }),
            json!({ "kind": "plan", "steps": [
                { "text": "Read", "status": "completed" },
                { "text": "Mend", "status": "in_progress" },
            ] }),
            json!({ "kind": "approval_asked", "tool": "shell", "subject": "ls", "grant": "g", "automatic": true }),
            json!({ "kind": "ask_settled", "ask": 7, "settlement": { "by": "full_mode" } }),
            json!({ "kind": "message", "role": "assistant", "text": "All **good**." }),
            json!({ "kind": "run_ended", "request": "r", "outcome": "completed", "usage": {} }),
        ];
        let mut narrator = Narrator::default();
        let lines = bodies.into_iter().zip(0..).flat_map(|(body, id)| {
            let body = serde_json::from_value(body).unwrap();
            let (agent, run) = (Some("codex".into()), Some(RunId(1)));
            narrator
                .tell(&Event { id: EventId(id), ts: id * 300, chat: None, agent, run, body }, 60)
        });
        insta::assert_snapshot!(plain(&lines.collect::<Vec<_>>()), @r"
        > go **on**
        ! ended a command of codex: npm run dev
        ● codex · m-1 · full
        → packet: ~1.2k tokens, 2 exact, 1 shortened, 5 left out
        ~ Checking the tests
        ≡ plan
          [x] Read
          [>] Mend
        · approved by full mode: ls
        All good.
        ● done · 2.4s · usage not reported
        ");
    }
}
