//! Chats that are being imported, and how far native sessions have been read.

use std::ops::RangeInclusive;

use loompad_protocol::{AgentId, Body, ChatId, Mark, Millis};
use rusqlite::{Row, params};

use crate::derive::Change;
use crate::sql::{Json, Sql};
use crate::{Result, Store};

/// A native session that a chat is or was bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KnownSession {
    pub chat: ChatId,
    pub agent: AgentId,
    /// It began outside Loom.
    pub is_adopted: bool,
}

impl Store {
    /// The chats that nobody sees yet.
    pub fn unfinished_imports(&self) -> Result<Vec<ChatId>> {
        self.db.all("SELECT id FROM chats WHERE importing", [], |row| row.get(0).map(ChatId))
    }

    /// The chats that have the session with this id, the newest first. Copies from a file come last.
    pub fn known_sessions(&self, session: &str) -> Result<Vec<KnownSession>> {
        let read = |row: &Row| {
            Ok(KnownSession {
                chat: ChatId(row.get("chat")?),
                agent: AgentId(row.get("agent")?),
                is_adopted: row.get("adopted")?,
            })
        };
        // A file must not keep a session that it only names off the list of those to adopt.
        let sql = "SELECT * FROM native_sessions WHERE session = ? AND (epoch OR adopted)
                   ORDER BY epoch = 0, chat DESC";
        self.db.all(sql, [session], read)
    }

    /// How far Loom has read a session. `None` if it never has.
    pub fn mark(&self, chat: ChatId, agent: &AgentId, session: &str) -> Result<Option<Mark>> {
        let sql = "SELECT mark FROM native_sessions WHERE session = ? AND chat = ? AND agent = ?";
        Ok(self.db.value(sql, params![session, chat.0, agent.as_str()])?.map(|Json(mark)| mark))
    }

    /// When Loom ran the agent's own commands in a session.
    pub fn command_runs(
        &self,
        chat: ChatId,
        agent: &AgentId,
        session: &str,
    ) -> Result<Vec<RangeInclusive<Millis>>> {
        let sql = "
            SELECT started, ended FROM native_sessions JOIN runs USING (chat, agent, epoch)
            JOIN events AS start ON start.id = runs.id
            JOIN requests ON requests.id = start.body ->> 'request'
            JOIN events AS said ON said.id = message
            WHERE session = ? AND runs.chat = ? AND runs.agent = ? AND said.body ->> 'kind' = 'command'";
        self.db.all(sql, params![session, chat.0, agent.as_str()], |row| {
            Ok(row.get(0)?..=row.get::<_, Option<_>>(1)?.unwrap_or(Millis::MAX))
        })
    }
}

pub(crate) fn apply(&Change { db, event, id, chat, agent, .. }: &Change) -> Result<()> {
    match &event.body {
        Body::ImportStarted { .. } => {
            db.run("UPDATE chats SET importing = true, selected = 0 WHERE id = ?", [chat])
        }
        Body::ImportFinished => {
            db.run(
                "UPDATE chats SET importing = false, selected = ?, updated = ? WHERE id = ?",
                [id, event.ts, chat],
            )?;
            // An adopted session has all that came from it.
            db.run(
                "UPDATE bindings SET covered = ? WHERE chat = ? AND agent = ?",
                params![id, chat, agent],
            )
        }
        Body::SessionStarted { epoch, session } => db.run(
            "INSERT INTO native_sessions (session, chat, agent, epoch, adopted)
             SELECT ?1, ?2, ?3, ?4, importing FROM chats WHERE id = ?2
             ON CONFLICT DO UPDATE SET epoch = ?4",
            params![session, chat, agent, epoch],
        ),
        Body::SessionRead { session, mark, events } => {
            db.run(
                "UPDATE native_sessions SET mark = ? WHERE session = ? AND chat = ? AND agent = ?",
                params![Json(mark), session, chat, agent],
            )?;
            db.run(
                "INSERT INTO readings (id, first, chat, agent, epoch)
                 SELECT ?1, ?1 - ?2, chat, agent, epoch FROM native_sessions
                 WHERE session = ?3 AND chat = ?4 AND agent = ?5",
                params![id, events, session, chat, agent],
            )
        }
        _ => Ok(()),
    }
}
