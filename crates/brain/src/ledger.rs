//! The ledger as the user sees and corrects it.

use std::ops::ControlFlow;

use loompad_protocol::{
    ChatId, Code, EntryId, EntryKind, Ledger, LedgerAction, LedgerEdit, LedgerEntry, LedgerQuery,
    Problem, Topic, limits,
};
use loompad_store::{Coverage, Pick, Result, Store};

const DEFAULT_ENTRIES: usize = 500;
const MOST_ENTRIES: usize = 100_000;
const MOST_TOPICS: u32 = 200;

/// The user's sentences and pastes that are in the conversation. A queued message is not yet.
pub fn ledger(store: &Store, chat: ChatId, query: LedgerQuery) -> Result<Ledger> {
    let limit = query.limit.unwrap_or(DEFAULT_ENTRIES).min(MOST_ENTRIES);
    let (mut found, mut has_more) = (Vec::new(), false);
    store.visit_statements(Coverage::none(chat), Pick::Newest, |statement| {
        let LedgerEntry { kind, text, pinned, .. } = &statement.entry;
        let is_minor = *kind == EntryKind::Remark || kind.is_pasted();
        if *pinned || text.trim().is_empty() || (query.notable && is_minor) {
            return Ok(ControlFlow::Continue(()));
        }
        has_more = found.len() == limit;
        found.extend((!has_more).then_some(statement));
        Ok(if has_more { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    let once_pinned = store.pinned_statements(chat)?.into_iter().map(|(statement, ..)| statement);
    found.extend(once_pinned.filter(|it| it.entry.pinned && it.position.is_some()));
    found.sort_by_key(|statement| (statement.position, statement.number));
    let trimmed = |entry: LedgerEntry| LedgerEntry { text: entry.text.trim().to_owned(), ..entry };
    Ok(Ledger { entries: found.into_iter().map(|it| trimmed(it.entry)).collect(), has_more })
}

/// The longest topics, in the order of the conversation.
pub fn topics(store: &Store, chat: ChatId) -> Result<Vec<Topic>> {
    store.topics(chat, MOST_TOPICS)
}

/// Whether `edit` can be committed to `chat`, and would change something.
pub fn check_edit(
    store: &Store,
    chat: ChatId,
    edit: &LedgerEdit,
) -> std::result::Result<(), Problem> {
    let id = EntryId { source: edit.source, span: edit.span };
    let is_in_chat = store.event(edit.source)?.is_some_and(|event| event.chat == Some(chat));
    let mut targets = store.statements_under(edit.source, edit.span)?;
    targets.retain(|target| is_in_chat && target.position.is_some());
    if targets.is_empty() {
        return Err(Problem::new(Code::NotFound, format!("this chat's ledger has no entry {id}"))
            .hint("Take the id from the list of its entries."));
    }
    let entries = || targets.iter().map(|target| &target.entry);
    if let Some(event) = entries().find_map(|entry| entry.retired) {
        return Err(Problem::new(Code::Conflict, format!("entry {id} was retired by #{event}"))
            .hint("To bring it back, say it again or pin its text."));
    }
    let conflict = |state| Err(Problem::new(Code::Conflict, format!("entry {id} {state}")));
    let invalid = |cause: &str, hint| Err(Problem::new(Code::Invalid, cause).hint(hint));
    match &edit.action {
        LedgerAction::Pin if entries().all(|entry| entry.pinned) => conflict("is already pinned"),
        LedgerAction::Unpin if !entries().any(|entry| entry.pinned) => conflict("is not pinned"),
        LedgerAction::Correct { text } if text.trim().is_empty() => {
            invalid("the correction is empty", "To take an entry back, retire it.")
        }
        LedgerAction::Correct { text } if text.len() > limits::MESSAGE_BYTES => {
            invalid("the correction is longer than a message may be", "Shorten it.")
        }
        LedgerAction::Reclassify { to } if to.is_pasted() || *to == EntryKind::Attachments => {
            invalid("an entry can only be made one of the typed kinds", "To drop it, retire it.")
        }
        _ => Ok(()),
    }
}
