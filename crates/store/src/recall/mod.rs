//! The derived tables that packets and searches are made from.

mod entries;
mod files;
mod hidden;
mod history;
mod index;
mod ledger;
mod reading;
mod revisions;
mod searchable;
mod sessions;
mod statements;
mod terms;
mod topics;

use loompad_protocol::ChatId;
use rusqlite::types::Value;
use rusqlite::{Row, params_from_iter};

pub use self::files::FileState;
pub use self::hidden::{PACKET_CLOSING, PACKET_OPENING, without_packets};
pub use self::history::{Coverage, Entry, Strand, Tail};
pub use self::index::{INDEXED_BYTES, PassageId, Shelf};
pub(crate) use self::index::{catch_up as index, drop_deleted_terms};
pub use self::ledger::{Reading, question_text};
pub use self::reading::{digest, subjects};
pub(crate) use self::searchable::is_recalled;
pub use self::searchable::searchable;
pub use self::sessions::Retention;
pub use self::statements::{Pick, Statement, Voice};
pub use self::terms::{Shape, Term, is_filler, visit_terms, visit_terms_starting};
use crate::derive::Change;
use crate::sql::Sql;
use crate::{Result, Store};

/// Those with a `chat` column, and their keys.
const TABLES: [(&str, &[&str]); 8] = [
    ("entries", &["chat", "strand", "position"]),
    ("statements", &["rowid"]),
    ("subjects", &["chat", "term", "event", "number"]),
    ("revisions", &["chat", "event", "number", "likelihood", "by_event", "by_number"]),
    ("topics", &["chat", "event"]),
    ("files", &["chat", "path", "author"]),
    ("sessions", &["chat", "agent"]),
    ("supplied", &["chat", "agent", "event", "start", "end"]),
];

pub(crate) fn apply(change: &Change) -> Result<()> {
    // The ledger reads a message against what came before it, and entries then give it its place.
    ledger::apply(change)?;
    entries::apply(change)?;
    sessions::apply(change)
}

/// Deletes up to so many of the chat's rows. Returns whether it had any.
pub(crate) fn forget_some(store: &Store, chat: ChatId, rows: u32) -> Result<bool> {
    for (table, columns) in TABLES {
        let (key, values) = (columns.join(", "), vec!["?"; columns.len()].join(", "));
        let read = |row: &Row| (0..columns.len()).map(|column| row.get(column)).collect();
        let some = format!("SELECT {key} FROM {table} WHERE chat = ? LIMIT ?");
        let keys: Vec<Vec<Value>> = store.db.all(&some, [chat.0, rows.into()], read)?;
        // One by one. Given a list of keys, SQLite may go through all of the chat's rows.
        let delete = format!("DELETE FROM {table} WHERE ({key}) = ({values})");
        keys.iter().try_for_each(|key| store.db.run(&delete, params_from_iter(key)))?;
        if !keys.is_empty() {
            return Ok(true);
        }
    }
    index::forget_some(store, chat, rows)
}

pub(crate) fn clear(store: &Store) -> Result<()> {
    index::clear(store)?;
    TABLES.iter().try_for_each(|(table, _)| store.db.run(&format!("DELETE FROM {table}"), []))
}
