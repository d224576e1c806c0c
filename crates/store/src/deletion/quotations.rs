//! A deleted chat's memories, which Loom itself has copied into other chats' packets and look-ups.

use std::collections::{BTreeSet, HashSet};
use std::io;

use aho_corasick::{AhoCorasick, MatchKind};
use loompad_protocol::{Body, ChatId, Event, EventId, MemoryId, Receipt};

use crate::derive::Change;
use crate::recall::is_recalled;
use crate::secrets::replace_parts;
use crate::sql::Sql;
use crate::{Result, Store, Transaction, prose};

const ERASED: &str = "(a memory that went with its chat)";

pub(super) struct Quotations {
    memories: HashSet<MemoryId>,
    /// A quotation marks each line, so each is looked for alone.
    lines: AhoCorasick,
}

impl Quotations {
    pub fn of(store: &Store, versions: Vec<(MemoryId, String)>) -> Result<Self> {
        let (mut memories, mut lines) = (HashSet::new(), Vec::new());
        for (id, text) in versions {
            if store.memories_saying(&text)?.is_empty() {
                memories.insert(id);
                let of_text = text.lines().map(str::trim).filter(|line| !line.is_empty());
                // Some agents report a tool's result as JSON.
                lines.extend(of_text.flat_map(|line| [line.to_owned(), escaped(line)]));
            }
        }
        let lines = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(lines);
        Ok(Self { memories, lines: lines.map_err(io::Error::other)? })
    }

    /// Returns the chats that had any.
    pub fn erase(&self, transaction: &mut Transaction) -> Result<Vec<ChatId>> {
        let Some(first) = self.memories.iter().min() else { return Ok(Vec::new()) };
        let (store, mut told) = (transaction.store, BTreeSet::new());
        let sql = "SELECT id FROM quoting_events WHERE id > ?";
        for id in store.db.all(sql, [first.0], |row| row.get(0).map(EventId))? {
            if let Some(event) = store.event(id)?.and_then(|event| self.erase_from(event)) {
                told.extend(event.chat);
                transaction.rewrite(&event)?;
            }
        }
        Ok(Vec::from_iter(told))
    }

    /// `None` if it quotes none of them.
    fn erase_from(&self, mut event: Event) -> Option<Event> {
        if !may_quote(&event.body, |id| self.memories.contains(id)) {
            return None;
        }
        let mut has_changed = false;
        for text in prose::texts(&mut event.body) {
            let found: Vec<_> = self.lines.find_iter(text.as_str()).map(|it| it.range()).collect();
            has_changed |= !found.is_empty();
            *text = replace_parts(text, found.into_iter(), ERASED).into_owned();
        }
        has_changed.then_some(event)
    }
}

fn escaped(text: &str) -> String {
    let json = serde_json::Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}

/// Each text that the chat gave a memory.
pub(super) fn memory_versions_in(store: &Store, chat: ChatId) -> Result<Vec<(MemoryId, String)>> {
    let mut versions = Vec::new();
    for memory in store.memories_touched_in(chat)? {
        for event in store.memory_history(memory.id)? {
            let (id, note) = match event.body {
                Body::MemoryAdded { note, .. } => (MemoryId(event.id.0), note),
                Body::MemoryUpdated { memory, note, .. } => (memory, note),
                _ => continue,
            };
            if event.chat == Some(chat) && id == memory.id {
                versions.push((id, note.text));
            }
        }
    }
    Ok(versions)
}

pub(crate) fn apply(&Change { db, event, id, chat, .. }: &Change) -> Result<()> {
    if may_quote(&event.body, |_| true) {
        db.run("INSERT INTO quoting_events VALUES (?, ?)", [id, chat])?;
    }
    Ok(())
}

fn may_quote(body: &Body, is_sought: impl Fn(&MemoryId) -> bool) -> bool {
    match body {
        Body::PacketPrepared { receipt: Receipt { memories, withdrawn, .. }, .. } => {
            memories.iter().chain(withdrawn).any(is_sought)
        }
        Body::ToolResult(result) => is_recalled(result),
        _ => false,
    }
}
