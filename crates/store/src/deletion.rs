//! Deleting a chat, down to the bytes on the disk.

use std::collections::{BTreeSet, HashSet};
use std::{fs, io};

use aho_corasick::{AhoCorasick, MatchKind};
use loompad_protocol::{
    Body, ChatId, Event, EventId, MemoryId, Millis, NativeRecord, Receipt, Remains, TreeId,
};

use crate::recall::is_recalled;
use crate::secrets::replace_parts;
use crate::sql::Sql;
use crate::{Durability, Error, NewEvent, Result, Store, files, memory, prose, recall, schema};

const ERASED: &str = "(a memory that went with its chat)";

pub struct Deletion {
    /// The `chat_deleted` event.
    pub event: Event,
    pub remains: Remains,
}

impl Store {
    /// Takes a chat out of the log. Its bytes are on the disk until [`Self::purge`].
    pub fn delete_chat(&self, ts: Millis, chat: ChatId) -> Result<Deletion> {
        let mut transaction = self.begin(ts, Durability::PowerLoss)?;
        let (forks, sessions) = (self.forks_of(chat)?, self.native_records(Some(chat))?);
        let written = self.memory_versions_in(chat)?;
        let sql = "SELECT hash FROM attachments WHERE chat = ?";
        let attachments = self.db.all(sql, [chat.0], |row| row.get(0))?;
        for kept in
            memory::endings_to_keep(self, chat)?.into_iter().chain(self.spending_to_keep(chat)?)
        {
            transaction.append(kept)?;
        }
        recall::forget(self, chat)?;
        self.db.run("DELETE FROM events WHERE chat = ?", [chat.0])?;
        memory::forget(self, chat)?;

        let mut told = BTreeSet::new();
        let quotations = Quotations::of(self, written)?;
        for id in quotations.candidates(self)? {
            if let Some(event) = self.event(id)?.and_then(|event| quotations.erase_from(event)) {
                told.extend(event.chat);
                transaction.rewrite(&event)?;
            }
        }
        let event = transaction.append(NewEvent::in_chat(chat, Body::ChatDeleted))?;
        transaction.commit()?;
        self.sweep_attachments(&attachments)?;
        Ok(Deletion {
            event,
            remains: Remains { forks, told: Vec::from_iter(told), sessions, worktrees: Vec::new() },
        })
    }

    /// Takes out of the log that there ever was such a tree. No chat may be in it.
    pub fn forget_tree(&self, tree: &TreeId) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        self.db.run(
            "DELETE FROM events
             WHERE chat IS NULL AND body ->> 'kind' = 'tree_located' AND body ->> 'tree' = ?",
            [tree.as_str()],
        )?;
        self.db.run("DELETE FROM trees WHERE id = ?", [tree.as_str()])?;
        Ok(transaction.commit()?)
    }

    /// Erases from the disk all that the log no longer has, and gives its space back.
    pub fn purge(&self) -> Result<()> {
        self.sweep_artifacts()?;
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if schema::is_migration_backup(&name) {
                fs::remove_file(entry.path())?;
            } else if name.starts_with(files::SCRATCH) {
                fs::remove_dir_all(entry.path())?;
            }
        }
        // It works a step at a time, as its rows are read. `secure_delete` has zeroed the rest.
        self.db.all("PRAGMA incremental_vacuum", [], |_| Ok(()))?;
        // SQLite tells of a reader in the way by a row, and not by an error.
        let is_busy = self.db.value("PRAGMA wal_checkpoint(TRUNCATE)", [])?;
        if is_busy == Some(true) { Err(Error::Busy) } else { Ok(()) }
    }

    /// Removes the artifacts that no event names.
    pub fn sweep_artifacts(&self) -> Result<()> {
        self.artifacts.retain(|hash| {
            Ok(self.db.value::<i64>("SELECT id FROM events WHERE artifact = ?", [hash])?.is_some())
        })
    }

    /// The agents' sessions of a chat, or of every chat.
    pub fn native_records(&self, chat: Option<ChatId>) -> Result<Vec<NativeRecord>> {
        let scope = if chat.is_some() { "chat = ?" } else { "? IS NULL" };
        let sql = format!(
            "SELECT DISTINCT agent, body ->> 'session' FROM events
             WHERE {scope} AND body ->> 'kind' = 'session_started' ORDER BY 1, 2"
        );
        self.db.all(&sql, [chat.map(|chat| chat.0)], |row| {
            Ok(NativeRecord { agent: row.get::<_, String>(0)?.into(), session: row.get(1)? })
        })
    }

    pub fn has_deletions_after(&self, id: EventId) -> Result<bool> {
        let sql = "SELECT true FROM events WHERE id > ? AND body ->> 'kind' = 'chat_deleted'";
        Ok(self.db.value(sql, [id.0])?.unwrap_or(false))
    }

    fn forks_of(&self, chat: ChatId) -> Result<Vec<ChatId>> {
        self.db.all(
            "WITH RECURSIVE
             forks AS MATERIALIZED (
                 SELECT chat, body ->> 'from' AS source FROM events
                 WHERE chat > ?1 AND body ->> 'kind' = 'chat_forked'),
             line (chat) AS (
                 SELECT ?1 UNION SELECT forks.chat FROM forks JOIN line ON source = line.chat)
             SELECT chat FROM line WHERE chat != ?1 ORDER BY chat",
            [chat.0],
            |row| row.get(0).map(ChatId),
        )
    }

    /// Each text that the chat gave a memory.
    fn memory_versions_in(&self, chat: ChatId) -> Result<Vec<(MemoryId, String)>> {
        let mut versions = Vec::new();
        for memory in self.memories_touched_in(chat)? {
            for event in self.memory_history(memory.id)? {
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
}

/// The deleted memories, which Loom itself has copied into other chats' packets and look-ups.
struct Quotations {
    memories: HashSet<MemoryId>,
    /// A quotation marks each line, so each is looked for alone.
    lines: AhoCorasick,
}

impl Quotations {
    fn of(store: &Store, versions: Vec<(MemoryId, String)>) -> Result<Self> {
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

    fn candidates(&self, store: &Store) -> Result<Vec<EventId>> {
        let Some(first) = self.memories.iter().min() else { return Ok(Vec::new()) };
        store.db.all(
            "SELECT id FROM events WHERE id > ? AND (body ->> 'kind' = 'packet_prepared'
             OR body ->> 'kind' = 'tool_result' AND body ->> 'name' LIKE '%loom%')",
            [first.0],
            |row| row.get(0).map(EventId),
        )
    }

    /// `None` if it quotes none of them.
    fn erase_from(&self, mut event: Event) -> Option<Event> {
        let may_quote = match &event.body {
            Body::PacketPrepared { receipt: Receipt { memories, withdrawn, .. }, .. } => {
                memories.iter().chain(withdrawn).any(|id| self.memories.contains(id))
            }
            Body::ToolResult(result) => is_recalled(result),
            _ => false,
        };
        let mut has_changed = false;
        for text in prose::texts(&mut event.body).into_iter().filter(|_| may_quote) {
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
