//! One project's log, the tables derived from it, and its artifacts. No other crate sees its SQL.
//!
//! The log is the only truth. Each event updates the derived tables in its own transaction, so
//! opening a project reads no history, and [`Store::rebuild`] can make them again from the log.

mod artifacts;
mod attachments;
mod backup;
mod changes;
mod chats;
mod counts;
mod deletion;
mod derive;
mod drafts;
mod error;
mod export;
mod files;
mod helpers;
mod imports;
mod integrity;
mod log;
mod memory;
mod prose;
mod readers;
mod recall;
mod requests;
mod routes;
mod schema;
mod secrets;
mod spending;
mod sql;
mod worktrees;

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::artifacts::Artifacts;
pub use crate::backup::{Replacement, copy_store};
pub use crate::chats::{Binding, Tree};
pub use crate::deletion::Deletion;
pub use crate::drafts::Draft;
pub use crate::error::{Error, Result};
pub use crate::export::{Destination, EXPORT_KEY, Export, ExportReader, Loaded};
pub use crate::imports::KnownSession;
pub use crate::log::{Durability, Load, NewEvent, Transaction};
pub use crate::memory::{entity_name, memory_terms, wording};
pub use crate::prose::{abridge, excerpt};
pub use crate::recall::*;
pub use crate::requests::{Ask, Request, Run, Stage};
pub use crate::secrets::mask_secrets;
pub use crate::worktrees::Sibling;

const LOG: &str = "log.db";
const ARTIFACTS: &str = "artifacts";
const ATTACHMENTS: &str = "attachments";

/// Blocking, and meant to be owned by one thread.
pub struct Store {
    folder: PathBuf,
    db: Connection,
    artifacts: Artifacts,
    attachments: PathBuf,
    /// A second connection, for [`Self::read_beside`].
    twin: Cell<Option<Box<Self>>>,
}

impl Store {
    /// Opens the store in `folder`, creating or migrating it as needed.
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let db = schema::open(&folder.join(LOG))?;
        Ok(Self {
            folder: folder.to_owned(),
            db,
            artifacts: Artifacts::open(folder.join(ARTIFACTS))?,
            attachments: folder.join(ATTACHMENTS),
            twin: Cell::new(None),
        })
    }
}
