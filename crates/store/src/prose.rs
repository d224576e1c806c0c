//! The free text in events: who wrote it, and how to cut it down.

use std::borrow::Cow;

use loompad_protocol::{Body, HelperResult, Role, ToolResult};

/// Keeps the head and tail of `text`, about `bytes` in all, and marks the gap.
pub fn abridge(text: &str, bytes: usize) -> Cow<'_, str> {
    // Below this, the note about the gap would be longer than the gap.
    const WORTH_CUTTING: usize = 40;
    if text.len() <= bytes + WORTH_CUTTING {
        return text.into();
    }
    let head = &text[..text.floor_char_boundary(bytes / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - bytes / 2)..];
    format!("{head}\n[… cut …]\n{tail}").into()
}

/// The start of `text` on one line, for a list.
pub fn excerpt(text: &str) -> String {
    const CHARACTERS: usize = 60;
    let mut line = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars())).skip(1);
    let start: String = line.by_ref().take(CHARACTERS).collect();
    if line.next().is_some() { format!("{}…", start.trim_end()) } else { start }
}

/// The user's own text is stored as typed. All other text is captured output.
pub(crate) fn is_the_users(body: &Body) -> bool {
    matches!(
        body,
        Body::Message { role: Role::User, .. }
            | Body::Command { .. }
            | Body::Pinned { .. }
            | Body::LedgerEdited(_)
    )
}

/// The parts of an event that can be long or can hold a secret.
pub(crate) fn texts(body: &mut Body) -> Vec<&mut String> {
    match body {
        Body::Message { text, .. }
        | Body::Command { text }
        | Body::Pinned { text }
        | Body::Reasoning { text }
        | Body::Notice { text }
        | Body::RouteStepped { reason: text, .. }
        | Body::RouteChanged { reason: text, .. }
        | Body::ChatTitled { title: text }
        | Body::PacketPrepared { packet: text, .. } => vec![text],
        Body::MemoryAdded { note, .. } | Body::MemoryUpdated { note, .. } => {
            note.entities.iter_mut().chain([&mut note.text]).collect()
        }
        Body::BridgeSeen { presence, .. } => (presence.iter_mut().flat_map(|it| &mut it.targets))
            .flat_map(|target| [&mut target.title, &mut target.url])
            .collect(),
        Body::CommandsEnded { commands } => commands.iter_mut().collect(),
        Body::Plan { steps } => steps.iter_mut().map(|step| &mut step.text).collect(),
        Body::ToolCall(call) => vec![&mut call.name, &mut call.input],
        Body::ToolResult(ToolResult { call, output, .. }) => {
            vec![&mut call.name, &mut call.input, output]
        }
        Body::FileEdit(edit) => vec![&mut edit.diff],
        Body::ApprovalAsked { approval, .. } => {
            approval.detail.iter_mut().chain([&mut approval.subject]).collect()
        }
        Body::QuestionAsked(question) => (question.parts.iter_mut())
            .flat_map(|part| part.options.iter_mut().chain([&mut part.text]))
            .collect(),
        Body::Summarized { summary, .. } => summary
            .claims
            .iter_mut()
            .flat_map(|claim| [&mut claim.text, &mut claim.quote])
            .collect(),
        Body::Stalled { problem }
        | Body::HelperReturned(HelperResult { error: Some(problem), .. })
        | Body::SnapshotFailed { problem }
        | Body::RunEnded { error: Some(problem), .. } => {
            problem.hint.iter_mut().chain([&mut problem.message]).collect()
        }
        Body::TreeLocated { .. }
        | Body::ChatCreated { .. }
        | Body::ChatForked { .. }
        | Body::WorktreeAdded(_)
        | Body::WorktreeRemoved { .. }
        | Body::Compared { .. }
        | Body::ImportStarted { .. }
        | Body::ImportFinished
        | Body::SessionRead { .. }
        | Body::ChatRenamed { .. }
        | Body::ChatSelected
        | Body::ChatDeleted
        | Body::HistoryRestored { .. }
        | Body::SpendingKept { .. }
        | Body::BudgetSet { .. }
        | Body::Unpinned { .. }
        | Body::LedgerEdited(_)
        | Body::MemoryForgotten { .. }
        | Body::MemoriesRecalled { .. }
        | Body::Handoff
        | Body::NativeUiAsked
        | Body::Steered { .. }
        | Body::TreeChanged(_)
        | Body::RequestQueued { .. }
        | Body::RequestHeld { .. }
        | Body::RequestInDoubt { .. }
        | Body::RequestMoved { .. }
        | Body::RequestCancelled { .. }
        | Body::RouteStarted { .. }
        | Body::RouteStepEnded { .. }
        | Body::LimitReset
        | Body::HelperCalled { .. }
        | Body::HelperReturned(_)
        | Body::RunEnded { error: None, .. }
        | Body::BatonTaken { .. }
        | Body::SessionStarted { .. }
        | Body::RunStarted { .. }
        | Body::Delivery { .. }
        | Body::AskSettled { .. }
        | Body::Compacted => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn abridging_keeps_both_ends_and_whole_characters() {
        assert_eq!(abridge(&"日本語".repeat(30), 14), "日本\n[… cut …]\n本語");
        assert_eq!(abridge("short", 2), "short");
    }

    #[test]
    fn an_excerpt_is_one_line() {
        assert_eq!(excerpt("  Fix\r\nthe\ttests\n"), "Fix the tests");
        assert_eq!(excerpt(&"é".repeat(61)), format!("{}…", "é".repeat(60)));
    }
}
