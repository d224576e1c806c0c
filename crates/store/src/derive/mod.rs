//! How each event changes the derived tables. Nothing else writes to them.

mod chats;
mod requests;
mod runs;

use loompad_protocol::{AgentId, Body, ChatId, Event};
use rusqlite::{Connection, params};

use crate::sql::{Json, Sql};
use crate::{Reading, Result, Store, memory, recall};

/// The derived tables that have a `chat` column.
const CHAT_TABLES: &[&str] = &[
    "pins",
    "requests",
    "queued_messages",
    "runs",
    "bindings",
    "asks",
    "grants",
    "changes",
    "outages",
    "routes",
    "helper_calls",
    "titled_chats",
    "attachments",
    "native_sessions",
    "readings",
    "quoting_events",
    "worktrees",
];

/// Those of them that only tell of the past. A chat from an export or a backup loses its rows in
/// all the others, so that nothing in such a file can set work going or grant anything.
const HISTORY_TABLES: &[&str] = &[
    "pins",
    "queued_messages",
    "runs",
    "changes",
    "helper_calls",
    "titled_chats",
    "attachments",
    "quoting_events",
    // Without a binding, a session is read only by `loom adopt`, which then adds what is new.
    "native_sessions",
    // Its events are never imported, and after a restore those trees are still Loom's.
    "worktrees",
];

/// An event of a chat, with its tags in the form that SQL takes.
pub(crate) struct Change<'a> {
    pub store: &'a Store,
    pub db: &'a Connection,
    pub event: &'a Event,
    pub id: i64,
    pub chat: i64,
    pub agent: Option<&'a str>,
    pub run: Option<i64>,
    /// Of a user's message, if that was made ahead.
    pub reading: Option<&'a Reading>,
}

pub(crate) fn apply(store: &Store, event: &Event, reading: Option<&Reading>) -> Result<()> {
    let db = &store.db;
    memory::apply(store, event)?;
    match (&event.body, event.chat) {
        (Body::TreeLocated { tree, path }, _) => db.run(
            "REPLACE INTO trees (id, path) VALUES (?, ?)",
            params![tree.as_str(), path.to_string_lossy()],
        ),
        (Body::SpendingKept { runs }, _) => runs.iter().try_for_each(|(ended, spending)| {
            db.run("INSERT INTO kept_spending VALUES (?, ?)", params![ended, Json(spending)])
        }),
        (Body::HistoryRestored { chats }, _) => chats.iter().try_for_each(|chat| detach(db, *chat)),
        (Body::ChatDeleted, Some(ChatId(chat))) => {
            for table in CHAT_TABLES {
                db.run(&format!("DELETE FROM {table} WHERE chat = ?"), [chat])?;
            }
            db.run("DELETE FROM chats WHERE id = ?", [chat])
        }
        (_, Some(ChatId(chat))) => {
            let agent = event.agent.as_ref().map(AgentId::as_str);
            let run = event.run.map(|run| run.0);
            let change = Change { store, db, event, id: event.id.0, chat, agent, run, reading };
            chats::apply(&change)?;
            requests::apply(&change)?;
            runs::apply(&change)?;
            crate::helpers::apply(&change)?;
            crate::routes::apply(&change)?;
            crate::imports::apply(&change)?;
            crate::worktrees::apply(&change)?;
            crate::deletion::quotations::apply(&change)?;
            recall::apply(&change)
        }
        (_, None) => Ok(()),
    }
}

fn detach(db: &Connection, ChatId(chat): ChatId) -> Result<()> {
    for table in CHAT_TABLES.iter().filter(|table| !HISTORY_TABLES.contains(table)) {
        db.run(&format!("DELETE FROM {table} WHERE chat = ?"), [chat])?;
    }
    // Epochs start again at 1, and the new session must not pass for the one that had these runs.
    db.run("UPDATE runs SET delivery = NULL WHERE chat = ?", [chat])?;
    db.run("UPDATE native_sessions SET epoch = 0 WHERE chat = ?", [chat])?;
    db.run("UPDATE chats SET baton_taken = NULL WHERE id = ?", [chat])
}

pub(crate) fn clear(store: &Store) -> Result<()> {
    recall::clear(store)?;
    memory::clear(store)?;
    (CHAT_TABLES.iter().chain(&["chats", "trees", "kept_spending"]))
        .try_for_each(|table| store.db.run(&format!("DELETE FROM {table}"), []))
}
