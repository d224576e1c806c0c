//! Taking what was deleted off the disk.

use std::fs;

use loompad_protocol::ChatId;

use crate::sql::Sql;
use crate::{Durability, Error, Load, Result, Store, files, recall, schema};

/// How many rows one step deletes, or how many free pages it gives back.
const STEP_ROWS: u32 = 500;
const STEP_PAGES: u32 = 250;

impl Store {
    pub fn has_unerased_chats(&self) -> Result<bool> {
        Ok(self.db.value("SELECT true FROM unerased", [])?.unwrap_or(false))
    }

    /// Takes one short step of [`Self::purge`]. Returns whether there may be more.
    pub fn erase_some(&self) -> Result<bool> {
        let transaction = self.begin(0, Durability::Crash)?;
        let has_more = self.erase_rows()? || recall::drop_deleted_terms(self)? || self.shrink()?;
        transaction.commit_as(Load::Bulk).map(|()| has_more)
    }

    /// Erases from the disk all that the log no longer has, and gives its space back.
    pub fn purge(&self) -> Result<()> {
        while self.erase_some()? {}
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

    /// Returns whether a deleted chat was left.
    fn erase_rows(&self) -> Result<bool> {
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?));
        let Some((chat, through)) = self.db.first("SELECT * FROM unerased", [], read)? else {
            return Ok(false);
        };
        self.db.run(
            "DELETE FROM events
             WHERE id IN (SELECT id FROM events WHERE chat = ? AND id <= ? LIMIT ?)",
            [chat, through, STEP_ROWS.into()],
        )?;
        if self.db.changes() == 0 && !recall::forget_some(self, ChatId(chat), STEP_ROWS)? {
            self.db.run("DELETE FROM unerased WHERE chat = ?", [chat])?;
        }
        Ok(true)
    }

    /// Returns whether free pages are left. `secure_delete` has zeroed them all.
    fn shrink(&self) -> Result<bool> {
        // It frees a page for each of its rows that is read.
        self.db.all(&format!("PRAGMA incremental_vacuum({STEP_PAGES})"), [], |_| Ok(()))?;
        Ok(self.db.value("PRAGMA freelist_count", [])?.unwrap_or(false))
    }
}
