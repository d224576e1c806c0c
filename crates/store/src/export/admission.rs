//! What an event from a file may say. The file can come from anyone, checksums and all.

use std::path::{Component, Path};

use loompad_protocol::{Attachment, Body, Event, EventQuery, HelperResult, Usage, limits};

use crate::{Error, Result, Store};

/// Whether it tells of this machine, so that it is neither exported nor imported.
pub(super) fn is_local(body: &Body) -> bool {
    matches!(
        body,
        Body::TreeLocated { .. }
            | Body::BridgeSeen { .. }
            | Body::WorktreeAdded(_)
            | Body::WorktreeRemoved { .. }
    )
}

/// Checks a renumbered event against those before it, and fits it to the tree at `top`.
pub(super) fn admit(store: &Store, top: &Path, event: &mut Event) -> Result<()> {
    event.ts = event.ts.clamp(limits::TIMES.start, limits::TIMES.end);
    let agent = event.agent.as_ref().map_or("", |agent| agent.as_str());
    require(agent.len() <= limits::NAME_BYTES, "its agent's name is too long")?;
    if let Some(chat) = event.chat {
        // A deleted chat has no other event.
        let is_first = matches!(event.body, Body::ChatCreated { .. } | Body::ChatDeleted);
        let fits = if is_first {
            let first = EventQuery { chat: Some(chat), limit: Some(1), ..EventQuery::default() };
            chat.0 > 0 && store.events(&first)?.is_empty()
        } else {
            store.chat(chat)?.is_some()
        };
        require(fits, "it is not where its chat has a place for it")?;
    }

    // A kind goes in the last arm only if it names no path, command or request that Loom would act
    // on, and all that it sets going is in a table that `history_restored` clears.
    match &mut event.body {
        Body::ChatCreated { folder, .. } => {
            let is_inside = folder.components().all(|part| matches!(part, Component::Normal(_)));
            if !is_inside || !top.join(&folder).is_dir() {
                folder.clear();
            }
        }
        Body::Message { attachments, .. } => {
            for Attachment { hash, name, .. } in attachments {
                check_attachment(hash, name)?;
            }
        }
        Body::RequestQueued { message, .. } => {
            let is_said = store.event(*message)?.is_some_and(|said| {
                said.chat == event.chat
                    && matches!(
                        said.body,
                        Body::Message { .. } | Body::Command { .. } | Body::NativeUiAsked
                    )
            });
            require(is_said, "its chat has no such message")?;
        }
        Body::RunStarted { request, .. } | Body::Steered { request, .. } => {
            let chat = store.request(request)?.map(|request| request.chat);
            require(chat.is_some() && chat == event.chat, "its chat has no such request")?;
        }
        Body::RunEnded { usage, .. } | Body::HelperReturned(HelperResult { usage, .. }) => {
            deny_refund(usage);
        }
        Body::SpendingKept { runs } => {
            runs.iter_mut().for_each(|(_, run)| deny_refund(&mut run.usage));
        }
        Body::TreeLocated { .. }
        | Body::BridgeSeen { .. }
        | Body::WorktreeAdded(_)
        | Body::WorktreeRemoved { .. } => {
            return require(false, "it tells of another machine");
        }
        Body::ChatForked { .. }
        | Body::ImportStarted { .. }
        | Body::ImportFinished
        | Body::SessionRead { .. }
        | Body::Compared { .. }
        | Body::ChatRenamed { .. }
        | Body::ChatTitled { .. }
        | Body::ChatSelected
        | Body::ChatDeleted
        | Body::HistoryRestored { .. }
        | Body::BudgetSet { .. }
        | Body::Pinned { .. }
        | Body::Unpinned { .. }
        | Body::LedgerEdited(_)
        | Body::MemoryAdded { .. }
        | Body::MemoryUpdated { .. }
        | Body::MemoryForgotten { .. }
        | Body::MemoriesRecalled { .. }
        | Body::Handoff
        | Body::Command { .. }
        | Body::NativeUiAsked
        | Body::RequestHeld { .. }
        | Body::RequestInDoubt { .. }
        | Body::RequestMoved { .. }
        | Body::RequestCancelled { .. }
        | Body::RouteStarted { .. }
        | Body::RouteStepped { .. }
        | Body::RouteStepEnded { .. }
        | Body::RouteChanged { .. }
        | Body::BatonTaken { .. }
        | Body::CommandsEnded { .. }
        | Body::SessionStarted { .. }
        | Body::PacketPrepared { .. }
        | Body::Delivery { .. }
        | Body::Reasoning { .. }
        | Body::Plan { .. }
        | Body::ToolCall(_)
        | Body::ToolResult(_)
        | Body::FileEdit(_)
        | Body::TreeChanged(_)
        | Body::SnapshotFailed { .. }
        | Body::ApprovalAsked { .. }
        | Body::QuestionAsked(_)
        | Body::AskSettled { .. }
        | Body::Stalled { .. }
        | Body::LimitReset
        | Body::HelperCalled { .. }
        | Body::Summarized { .. }
        | Body::Compacted
        | Body::Notice { .. } => {}
    }
    Ok(())
}

/// The two make the path of its file.
pub(super) fn check_attachment(hash: &str, name: &str) -> Result<()> {
    let is_hash = hash.len() == 64 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    require(
        is_hash && Attachment::is_name(name),
        "an attachment needs a SHA-256, and a name without folders",
    )
}

/// A cost below zero would lift the daily cap.
fn deny_refund(usage: &mut Usage) {
    usage.cost_usd = usage.cost_usd.map(|cost| cost.max(0.0));
}

pub(super) fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::BadExport(otherwise.to_owned())) }
}
