//! The project's memories: a fold over their events, with an index.

mod fold;
mod index;
mod sessions;

use loompad_protocol::{
    AgentId, Author, Body, ChatId, Event, EventId, Memory, MemoryId, MemoryState,
};
use rusqlite::Row;

pub use self::index::{entity_name, memory_terms};
use crate::sql::{Sql, json};
use crate::{NewEvent, Result, Store};

impl Store {
    pub fn memory(&self, id: MemoryId) -> Result<Option<Memory>> {
        self.db.first("SELECT * FROM memories WHERE id = ?", [id.0], read_memory)
    }

    /// In every state, oldest first.
    pub fn memories(&self) -> Result<Vec<Memory>> {
        self.db.all("SELECT * FROM memories ORDER BY id", [], read_memory)
    }

    /// The newest active constraints that the user wrote.
    pub fn users_constraints(&self, limit: u32) -> Result<Vec<Memory>> {
        let sql = "SELECT * FROM memories
            WHERE active AND note ->> 'kind' = 'constraint' AND note ->> 'author' = 'user'
            ORDER BY id DESC LIMIT ?";
        self.db.all(sql, [limit], read_memory)
    }

    /// Those in any state whose [`wording`] is that of `text`.
    pub fn memories_saying(&self, text: &str) -> Result<Vec<Memory>> {
        self.db.all("SELECT * FROM memories WHERE wording = ?", [wording(text)], read_memory)
    }

    /// The active memories that dispute this one.
    pub fn memories_against(&self, id: MemoryId) -> Result<Vec<Memory>> {
        self.db.all("SELECT * FROM memories WHERE contradicts = ?", [id.0], read_memory)
    }

    /// Those that an event of the chat has had to do with, wherever they were last written.
    pub(crate) fn memories_touched_in(&self, chat: ChatId) -> Result<Vec<Memory>> {
        let sql = "SELECT * FROM memories WHERE id IN (
            SELECT memory FROM memory_history CROSS JOIN events ON events.id = event WHERE events.chat = ?)";
        self.db.all(sql, [chat.0], read_memory)
    }

    /// The events that added, changed, disputed, superseded or forgot it, oldest first.
    pub fn memory_history(&self, id: MemoryId) -> Result<Vec<Event>> {
        let sql = "SELECT event FROM memory_history WHERE memory = ? ORDER BY event";
        let ids = self.db.all(sql, [id.0], |row| row.get(0).map(EventId))?;
        ids.into_iter().filter_map(|id| self.event(id).transpose()).collect()
    }
}

/// A text without its case, its spacing and its full stop.
pub fn wording(text: &str) -> String {
    let words: Vec<_> = text.trim_end().trim_end_matches(['.', '。']).split_whitespace().collect();
    words.join(" ").to_lowercase()
}

pub(crate) fn apply(store: &Store, event: &Event) -> Result<()> {
    fold::apply(store, event)?;
    sessions::apply(store, event)
}

/// Runs just before each commit.
pub(crate) fn settle(store: &Store) -> Result<()> {
    index::catch_up(store)
}

/// The events by which what a chat forgot or superseded stays so once that chat is deleted.
pub(crate) fn endings_to_keep(store: &Store, chat: ChatId) -> Result<Vec<NewEvent>> {
    let sql = "SELECT DISTINCT memory FROM memory_history
        JOIN memories ON memories.id = memory JOIN events ON events.id = event
        WHERE NOT active AND events.chat = ?1 AND memories.chat IS NOT ?1";
    store.db.all(sql, [chat.0], |row| {
        let body = Body::MemoryForgotten {
            memory: MemoryId(row.get(0)?),
            author: Author::User,
            evidence: None,
        };
        Ok(NewEvent { chat: None, agent: None, run: None, body })
    })
}

/// Runs once the chat's events have left the log. One chat's events can change another's
/// memories, so the rest are folded again.
pub(crate) fn forget(store: &Store, chat: ChatId) -> Result<()> {
    store.db.run("DELETE FROM shared_memories WHERE chat = ?", [chat.0])?;
    let history = store.db.all(
        "SELECT DISTINCT event, id FROM memory_history LEFT JOIN live_events ON id = event
         ORDER BY event",
        [],
        |row| row.get::<_, Option<_>>("id"),
    )?;
    if history.iter().all(Option::is_some) {
        return Ok(());
    }
    clear_fold(store)?;
    for id in history.into_iter().flatten() {
        store.event(EventId(id))?.map_or(Ok(()), |event| fold::apply(store, &event))?;
    }
    Ok(())
}

pub(crate) fn clear(store: &Store) -> Result<()> {
    store.db.run("DELETE FROM shared_memories", [])?;
    clear_fold(store)
}

fn clear_fold(store: &Store) -> Result<()> {
    Ok(store.db.execute_batch(
        "DELETE FROM memories;
         DELETE FROM memory_history;
         INSERT INTO memory_terms (memory_terms) VALUES ('delete-all')",
    )?)
}

fn read_memory(row: &Row) -> rusqlite::Result<Memory> {
    let superseded_by = row.get::<_, Option<_>>("superseded_by")?.map(MemoryId);
    Ok(Memory {
        id: MemoryId(row.get("id")?),
        note: json(row, "note")?,
        version: EventId(row.get("version")?),
        ts: row.get("ts")?,
        chat: row.get::<_, Option<_>>("chat")?.map(ChatId),
        agent: row.get::<_, Option<_>>("agent")?.map(AgentId),
        state: match (row.get("forgotten")?, superseded_by) {
            (true, _) => MemoryState::Forgotten,
            (false, Some(_)) => MemoryState::Superseded,
            (false, None) => MemoryState::Active,
        },
        superseded_by,
        contradicts: row.get::<_, Option<_>>("contradicts")?.map(MemoryId),
        stale: Vec::new(),
        score: None,
    })
}
