//! Finding what runs and undos did to the tree.

use loompad_protocol::{ChatId, EventId, RunId, TreeId};

use crate::sql::Sql;
use crate::{Result, Store};

impl Store {
    /// The tree as this chat last saw it.
    pub fn last_snapshot(&self, chat: ChatId) -> Result<Option<String>> {
        self.db.value("SELECT snapshot FROM chats WHERE id = ?", [chat.0])
    }

    /// The run's `tree_changed` event.
    pub fn change_of(&self, chat: ChatId, run: RunId) -> Result<Option<EventId>> {
        let sql = "SELECT id FROM changes WHERE chat = ? AND run = ?";
        Ok(self.db.value(sql, [chat.0, run.0])?.map(EventId))
    }

    pub fn last_run_with_changes(&self, chat: ChatId) -> Result<Option<RunId>> {
        Ok(self.db.value("SELECT max(run) FROM changes WHERE chat = ?", [chat.0])?.map(RunId))
    }

    pub fn last_undo_of(&self, change: EventId) -> Result<Option<EventId>> {
        Ok(self.db.value("SELECT max(id) FROM changes WHERE undoes = ?", [change.0])?.map(EventId))
    }

    /// Every snapshot that the tree's chats can still need.
    pub fn snapshots_in_use(&self, tree: &TreeId) -> Result<Vec<String>> {
        self.db.all(
            "WITH here AS (SELECT id FROM chats WHERE tree = ?1)
             SELECT snapshot FROM runs WHERE chat IN here AND snapshot NOT NULL
             UNION SELECT before FROM changes WHERE chat IN here
             UNION SELECT after FROM changes WHERE chat IN here
             UNION SELECT roots ->> 'snapshot' FROM worktrees WHERE comparison NOT NULL
             UNION SELECT last FROM worktrees WHERE last NOT NULL",
            [tree.as_str()],
            |row| row.get(0),
        )
    }
}
