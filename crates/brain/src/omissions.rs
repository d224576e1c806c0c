//! What a packet shortened or left out, by name, and how to pin it for the next one.

use std::collections::HashSet;

use loompad_protocol::{
    ChatId, EntryId, Event, EventId, Fate, HitKind, LedgerAction, LedgerEdit, Omission,
    OmissionQuery, Span, limits,
};
use loompad_store::{Result, Store, Strand, excerpt, searchable};

use crate::packet::{describe, tokens};

const DEFAULT_LIMIT: usize = 30;

/// What it takes to put an event in every packet, whole.
pub enum Pinning {
    /// The user's own words are pinned where they stand, so they can still be retired.
    Entries(LedgerEdit),
    /// Anything else is pinned as a packet shows it, so it cannot pass for the user's words.
    Text(String),
}

/// The shortened events, the user's that were left out, and the agents'. The newest of each come first.
pub fn omissions(store: &Store, chat: ChatId, query: &OmissionQuery) -> Result<Vec<Omission>> {
    let OmissionQuery { receipt, agent, limit } = query;
    let limit = limit.unwrap_or(DEFAULT_LIMIT).min(limits::PAGE_EVENTS);
    let shown: HashSet<_> = receipt.exact.iter().chain(&receipt.shortened).collect();
    let shortened = receipt.shortened.iter().rev().take(limit);
    let mut found: Vec<_> = shortened.map(|&event| (event, Fate::Shortened)).collect();

    // A returning session has its own work already.
    let author = agent.as_ref().filter(|_| receipt.since > EventId(0));
    let gaps =
        [(Strand::Words, receipt.words_left_out, None), (Strand::Work, receipt.left_out, author)];
    for (strand, gap, author) in gaps {
        let Some(gap) = gap else { continue };
        let inside = store.entries_within(chat, strand, gap, author, limit + shown.len())?;
        let missing = inside.into_iter().filter(|event| !shown.contains(event));
        found.extend(
            missing.take(limit.min(gap.count as usize)).map(|event| (event, Fate::LeftOut)),
        );
    }

    let pins = store.pins(chat)?;
    let mut omissions = Vec::new();
    for (id, fate) in found {
        let Some(event) = store.event(id)?.filter(|event| event.chat == Some(chat)) else {
            continue;
        };
        let (whole, statements) = (describe(store, &event)?, store.statements(id)?);
        let (kind, text) =
            searchable(&event.body).unwrap_or_else(|| (HitKind::Tool, whole.clone()));
        let pinned = match statements.is_empty() {
            true => pins.iter().any(|pin| pin.text == whole.trim_end()),
            false => statements.iter().all(|statement| statement.entry.pinned),
        };
        let (agent, excerpt, tokens) = (event.agent, excerpt(&text), tokens(whole.len()));
        omissions.push(Omission { event: id, fate, kind, agent, excerpt, tokens, pinned });
    }
    Ok(omissions)
}

/// `None` for an event that no packet shows.
pub fn pinning(store: &Store, event: &Event) -> Result<Option<Pinning>> {
    let statements = store.statements(event.id)?;
    if let Some((first, last)) = statements.first().zip(statements.last()) {
        let span = Span { start: first.entry.span.start, end: last.entry.span.end };
        return Ok(Some(Pinning::Entries(
            EntryId { source: event.id, span }.edit(LedgerAction::Pin),
        )));
    }
    let text = describe(store, event)?;
    Ok((!text.is_empty()).then(|| Pinning::Text(text.trim_end().to_owned())))
}
