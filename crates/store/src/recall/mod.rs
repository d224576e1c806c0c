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

pub use self::files::FileState;
pub use self::hidden::{PACKET_CLOSING, PACKET_OPENING, without_packets};
pub use self::history::{Coverage, Entry, Strand, Tail};
pub(crate) use self::index::catch_up as index;
pub use self::index::{INDEXED_BYTES, PassageId, Shelf};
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

/// Those with a `chat` column.
const TABLES: [&str; 8] =
    ["entries", "statements", "subjects", "revisions", "topics", "files", "sessions", "supplied"];

pub(crate) fn apply(change: &Change) -> Result<()> {
    // The ledger reads a message against what came before it, and entries then give it its place.
    ledger::apply(change)?;
    entries::apply(change)?;
    sessions::apply(change)
}

/// Runs while the chat's events are still in the log.
pub(crate) fn forget(store: &Store, chat: ChatId) -> Result<()> {
    index::forget(store, chat)?;
    (TABLES.iter()).try_for_each(|table| {
        store.db.run(&format!("DELETE FROM {table} WHERE chat = ?"), [chat.0])
    })
}

pub(crate) fn clear(store: &Store) -> Result<()> {
    index::clear(store)?;
    TABLES.iter().try_for_each(|table| store.db.run(&format!("DELETE FROM {table}"), []))
}
