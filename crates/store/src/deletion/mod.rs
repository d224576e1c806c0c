//! Deleting a chat: out of sight in one short transaction, and then off the disk in steps.

mod erasure;
pub(crate) mod quotations;

use loompad_protocol::{Body, ChatId, Event, EventId, Millis, NativeRecord, Remains, TreeId};

use self::quotations::Quotations;
use crate::sql::Sql;
use crate::{Durability, NewEvent, Result, Store, memory};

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
        let written = quotations::memory_versions_in(self, chat)?;
        let sql = "SELECT hash FROM attachments WHERE chat = ?";
        let attachments = self.db.all(sql, [chat.0], |row| row.get(0))?;
        for kept in
            memory::endings_to_keep(self, chat)?.into_iter().chain(self.spending_to_keep(chat)?)
        {
            transaction.append(kept)?;
        }
        self.db.run("REPLACE INTO unerased VALUES (?, ?)", [chat.0, self.head()?.0])?;
        memory::forget(self, chat)?;
        let told = Quotations::of(self, written)?.erase(&mut transaction)?;
        let event = transaction.append(NewEvent::in_chat(chat, Body::ChatDeleted))?;
        transaction.commit()?;
        self.sweep_attachments(&attachments)?;
        Ok(Deletion { event, remains: Remains { forks, told, sessions, worktrees: Vec::new() } })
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

    /// The agents' sessions of a chat, or of every chat.
    pub fn native_records(&self, chat: Option<ChatId>) -> Result<Vec<NativeRecord>> {
        let sql = "SELECT DISTINCT agent, session FROM native_sessions
                   WHERE chat = coalesce(?, chat) ORDER BY 1, 2";
        self.db.all(sql, [chat.map(|chat| chat.0)], |row| {
            Ok(NativeRecord { agent: row.get::<_, String>(0)?.into(), session: row.get(1)? })
        })
    }

    pub fn has_deletions_after(&self, id: EventId) -> Result<bool> {
        let sql = "SELECT true FROM events WHERE id > ? AND body ->> 'kind' = 'chat_deleted'";
        Ok(self.db.value(sql, [id.0])?.unwrap_or(false))
    }

    fn forks_of(&self, chat: ChatId) -> Result<Vec<ChatId>> {
        self.db.all(
            "WITH RECURSIVE line (chat) AS (
                 SELECT ?1 UNION SELECT id FROM chats JOIN line ON forked_from = line.chat)
             SELECT chat FROM line WHERE chat != ?1 ORDER BY chat",
            [chat.0],
            |row| row.get(0).map(ChatId),
        )
    }
}
