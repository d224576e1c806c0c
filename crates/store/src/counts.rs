//! How much a project holds of what has a limit. Each count reads only an index.

use loompad_protocol::ChatId;

use crate::sql::Sql;
use crate::{Result, Store};

impl Store {
    /// The hidden ones too.
    pub fn count_chats(&self) -> Result<u32> {
        Ok(self.db.value("SELECT count(*) FROM chats", [])?.unwrap_or(0))
    }

    /// Entries of the ledger that were pinned together are one pin.
    pub fn count_pins(&self, chat: ChatId) -> Result<u32> {
        let sql = "SELECT (SELECT count(*) FROM pins WHERE chat = ?1 AND unpinned IS NULL)
            + (SELECT count(DISTINCT pinned) FROM statements INDEXED BY pinned_statements
               WHERE chat = ?1 AND pinned IS NOT NULL AND unpinned IS NULL)";
        Ok(self.db.value(sql, [chat.0])?.unwrap_or(0))
    }

    /// As of the last commit. FTS5 keeps one short row in this table for each that it indexes.
    pub fn count_active_memories(&self) -> Result<u32> {
        Ok(self.db.value("SELECT count(*) FROM memory_terms_docsize", [])?.unwrap_or(0))
    }
}
