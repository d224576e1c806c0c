//! Memories and the ledger.

use loompad_protocol::{Author, CONFIDENCE_FLOOR, LedgerEntry, Memory, MemoryState, Scope};

use crate::line::Line;
use crate::style::{DIM, PLAIN, SHUTTLE};
use crate::words;

/// Its id, kind, author and text.
pub fn memory(memory: &Memory) -> [Line; 4] {
    let Memory { id, note, stale, .. } = memory;
    let is_current = memory.is_current(words::now());
    let remarks = [
        (memory.state == MemoryState::Forgotten).then(|| "forgotten".to_owned()),
        memory.superseded_by.map(|new| format!("superseded by {new}")),
        memory.contradicts.map(|old| format!("contradicts {old}: keep one of them")),
        (note.confidence < CONFIDENCE_FLOOR).then(|| "unsure, so not sent".to_owned()),
        (!stale.is_empty()).then(|| format!("stale: {}", stale.join(", "))),
        (note.scope == Scope::Chat)
            .then(|| format!("only in chat {}", memory.chat.unwrap_or_default())),
        note.expires.map(|end| format!("until {}", words::clock(end))),
    ];
    [
        Line::new(DIM, id),
        Line::new(DIM, note.kind.as_str()),
        Line::new(SHUTTLE, author_of(memory)),
        Line::new(if is_current { PLAIN } else { DIM }, one_line(&note.text))
            .details(remarks.into_iter().flatten()),
    ]
}

/// Its id, kind, state and text.
pub fn ledger_entry(entry: &LedgerEntry) -> [Line; 4] {
    let (state, style) = match entry {
        LedgerEntry { retired: Some(_), .. } => ("retired", DIM),
        LedgerEntry { pinned: true, .. } => ("pinned", PLAIN),
        _ => ("", PLAIN),
    };
    let about = entry.about.as_ref().map(|about| format!("about: {}", one_line(&about.text)));
    [
        Line::new(DIM, entry.id()),
        Line::new(DIM, words::name(&entry.kind)),
        Line::new(SHUTTLE, state),
        Line::new(style, one_line(&entry.text)).details(about),
    ]
}

pub fn author_of(memory: &Memory) -> &str {
    author(memory.note.author, memory.agent.as_ref().map_or("an agent", |agent| agent.as_str()))
}

pub fn author(author: Author, agent: &str) -> &str {
    match author {
        Author::User => "you",
        Author::Agent => agent,
        Author::Helper => "helper",
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
