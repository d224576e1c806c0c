//! Which text of an event can be found again.

use loompad_protocol::{
    Body, HitKind, LedgerAction, LedgerEdit, Reply, Role, Settlement, ToolResult,
};

use crate::{mask_secrets, without_packets};

const OWN_TOOLS: [&str; 8] = [
    "search",
    "read_events",
    "read_event",
    "read_pins",
    "read_attachment",
    "read_diff",
    "recall",
    "remember",
];

/// The text by which an event is found, without secrets or packets. `None` if it is never a hit.
pub fn searchable(body: &Body) -> Option<(HitKind, String)> {
    let (kind, parts): (_, Vec<&String>) = match body {
        Body::Message { role, text, attachments, .. } => {
            let kind = if *role == Role::User { HitKind::User } else { HitKind::Assistant };
            (kind, [text].into_iter().chain(attachments.iter().map(|file| &file.name)).collect())
        }
        Body::Command { text }
        | Body::Pinned { text }
        | Body::LedgerEdited(LedgerEdit { action: LedgerAction::Correct { text }, .. }) => {
            (HitKind::User, vec![text])
        }
        Body::AskSettled { settlement: Settlement::User(reply), .. } => match reply {
            Reply::Answer { answers } => (HitKind::User, answers.iter().collect()),
            Reply::Deny { reason } => (HitKind::User, vec![reason.as_ref()?]),
            Reply::Approve { .. } => return None,
        },
        Body::QuestionAsked(question) => {
            let parts = question.parts.iter();
            let texts = parts.flat_map(|part| [&part.text].into_iter().chain(&part.options));
            (HitKind::Assistant, texts.collect())
        }
        Body::Plan { steps } => (HitKind::Assistant, steps.iter().map(|step| &step.text).collect()),
        Body::ToolResult(result) if !is_recalled(result) => {
            (HitKind::Tool, vec![&result.call.input, &result.output])
        }
        Body::FileEdit(edit) => (HitKind::Edit, vec![&edit.path, &edit.diff]),
        Body::TreeChanged(change) => {
            (HitKind::Edit, change.files.iter().map(|file| &file.path).collect())
        }
        _ => return None,
    };
    let text = parts.into_iter().map(|part| without_packets(part)).collect::<Vec<_>>().join("\n");
    // All other text was masked when it was captured.
    Some((kind, if kind == HitKind::User { mask_secrets(&text).into_owned() } else { text }))
}

/// Whether this is what one of Loom's own tools read from the log. It would be found twice.
pub(crate) fn is_recalled(result: &ToolResult) -> bool {
    // Each agent joins the names of the server and the tool in a way of its own.
    let name = result.call.name.as_str();
    let joint = ['_', '.', ':', '/'];
    let unprefixed = name.strip_prefix("mcp").unwrap_or(name).trim_start_matches(joint);
    let tool = unprefixed.strip_prefix("loom").map(|tool| tool.trim_start_matches(joint));
    tool.or(name.strip_suffix(" (loom MCP Server)")).is_some_and(|tool| OWN_TOOLS.contains(&tool))
}
