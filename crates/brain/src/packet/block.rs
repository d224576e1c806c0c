//! How an event of an agent, a tool or Loom reads in a packet.

use std::borrow::Cow;

use loompad_protocol::{
    AgentId, Body, Cause, Change, ChangedFile, Event, Outcome, PlanStep, Role, StepStatus,
    ToolKind, ToolResult, ToolStatus, TreeChange,
};
use loompad_store::{abridge, digest, question_text};

use super::quote::{holds_packet, inline, quote, users_words};

/// How many bytes of an ordinary text to keep. Replies and errors get a multiple.
pub type Allowance = usize;

/// Keeps every text whole. It leaves room to be multiplied.
pub const WHOLE: Allowance = usize::MAX / 16;

#[derive(Clone, Default)]
pub struct Rendered {
    /// Empty for an event that no packet shows.
    pub text: String,
    pub shortened: bool,
}

pub fn render(event: &Event, allowance: Allowance) -> Rendered {
    let mut block = Rendered::default();
    let Some(label) = label(event) else { return block };
    block.text = format!("[#{} {label}]\n", event.id);
    match &event.body {
        Body::Pinned { text } => block.text += &(users_words(text) + "\n"),
        Body::Message { text, .. } => block.quote(text, allowance * 3),
        Body::QuestionAsked(question) => block.quote(&question_text(question), allowance * 3),
        Body::ApprovalAsked { approval, .. } => block.quote(&approval.subject, allowance),
        Body::Plan { steps } => block.quote(&plan_text(steps), allowance * 3),
        Body::ToolResult(result) => {
            block.quote(&call_text(result), allowance);
            match result.status {
                ToolStatus::Failed => {
                    block.keep(&result.output, digest(&result.output, allowance * 2));
                }
                _ => block.quote(&result.output, allowance),
            }
        }
        Body::FileEdit(edit) => {
            block.quote(&edit.path, allowance);
            block.quote(&edit.diff, allowance);
        }
        Body::TreeChanged(change) => block.quote(&files_text(change), allowance),
        Body::CommandsEnded { commands } => block.quote(&commands.join("\n"), allowance),
        Body::RunEnded { error: Some(problem), .. } => block.quote(&problem.message, allowance),
        _ => {}
    }
    block.text.push('\n');
    block
}

/// Only `excerpt` of an event, with what is needed to place it.
pub fn render_excerpt(event: &Event, excerpt: &str) -> Rendered {
    const SUBJECT_BYTES: usize = 120;
    let label = label(event).unwrap_or_default();
    let mut block =
        Rendered { text: format!("[#{} {label}, in part]\n", event.id), shortened: true };
    match &event.body {
        Body::ToolResult(result) => block.quote(&call_text(result), SUBJECT_BYTES),
        Body::FileEdit(edit) => block.quote(&edit.path, SUBJECT_BYTES),
        _ => {}
    }
    block.text += &(quote(excerpt) + "\n");
    block
}

pub fn verb(change: Change) -> &'static str {
    match change {
        Change::Added => "added",
        Change::Modified => "modified",
        Change::Deleted => "deleted",
    }
}

impl Rendered {
    fn quote(&mut self, text: &str, bytes: usize) {
        self.keep(text, abridge(text, bytes));
    }

    fn keep(&mut self, text: &str, kept: Cow<str>) {
        self.shortened |= matches!(kept, Cow::Owned(_)) || holds_packet(text);
        self.text += &quote(&kept);
    }
}

fn label(event: &Event) -> Option<String> {
    let author = inline(event.agent.as_ref().map_or("an agent", |agent| agent.as_str()));
    let agent = format!("assistant ({author})");
    Some(match &event.body {
        Body::Pinned { .. } => "pin".to_owned(),
        Body::Message { role: Role::Assistant, partial: false, .. } => agent,
        Body::Message { role: Role::Assistant, partial: true, .. } => agent + ", cut off",
        Body::QuestionAsked(_) => agent + " asked",
        Body::ApprovalAsked { .. } => agent + " asked for approval",
        Body::Plan { .. } => format!("the plan of {agent}"),
        Body::ToolResult(result) => {
            let status = match result.status {
                ToolStatus::Succeeded => "ok",
                ToolStatus::Failed => "FAILED",
                ToolStatus::Denied => "refused, not run",
                ToolStatus::Cancelled => "cut off, effect unknown",
            };
            let code = result.exit_code.map(|code| format!(", exit code {code}"));
            format!("tool call by {author}: {status}{}", code.unwrap_or_default())
        }
        Body::FileEdit(edit) => format!("{agent} {} a file", verb(edit.change)),
        Body::TreeChanged(change) => match change.cause {
            Cause::Run => format!("files that changed in the turn of {agent}"),
            Cause::Outside => "files that changed outside this chat's turns".to_owned(),
            Cause::Undo { of, .. } => {
                format!("the changes of #{of} were undone, at the user's wish")
            }
            Cause::Pick { .. } => format!(
                "the user picked the work of {agent}, and Loom applied it here. Any tests that it \
                 ran were in its own copy, and do not count for this tree"
            ),
        },
        Body::Compared { agents, .. } => format!(
            "the message before this went to {}, side by side in copies of the tree. None of \
             their work is here, unless the user picked it",
            inline(&agents.iter().map(AgentId::as_str).collect::<Vec<_>>().join(" and "))
        ),
        Body::WorktreeAdded(_) => "this chat has moved to a copy of the tree, without its ignored \
            files. Work only in the working directory: earlier absolute paths lead to the original"
            .to_owned(),
        Body::CommandsEnded { .. } => format!("Loom ended these commands of {author}"),
        Body::RunEnded { outcome: Outcome::Failed, .. } => {
            format!("the turn of {agent} failed here")
        }
        Body::RunEnded { outcome: Outcome::Interrupted, .. } => {
            format!("the turn of {agent} was interrupted here")
        }
        _ => return None,
    })
}

fn call_text(ToolResult { call, .. }: &ToolResult) -> String {
    format!("{} {}", if call.tool == ToolKind::Shell { "$" } else { &call.name }, call.input)
}

fn plan_text(steps: &[PlanStep]) -> String {
    let line = |step: &PlanStep| match step.status {
        StepStatus::Completed => format!("(done) {}\n", step.text),
        StepStatus::InProgress => format!("(in progress) {}\n", step.text),
        StepStatus::Pending => format!("(to do) {}\n", step.text),
    };
    steps.iter().map(line).collect()
}

fn files_text(change: &TreeChange) -> String {
    let line = |file: &ChangedFile| format!("{} ({})\n", file.path, verb(file.change));
    let more = (change.more > 0).then(|| format!("and {} more\n", change.more));
    change.files.iter().map(line).chain(more).collect()
}
