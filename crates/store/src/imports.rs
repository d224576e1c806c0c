//! Chats that are being imported, and how far native sessions have been read.

use loompad_protocol::{AgentId, Body, ChatId, Mark};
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
    /// `None` if Loom has never read it.
    pub mark: Option<Mark>,
}

impl Store {
    /// The chats that nobody sees yet.
    pub fn unfinished_imports(&self) -> Result<Vec<ChatId>> {
        self.db.all("SELECT id FROM chats WHERE importing", [], |row| row.get(0).map(ChatId))
    }

    /// The chats that have the session with this id, the newest first.
    pub fn known_sessions(&self, session: &str) -> Result<Vec<KnownSession>> {
        let read = |row: &Row| {
            Ok(KnownSession {
                chat: ChatId(row.get("chat")?),
                agent: AgentId(row.get("agent")?),
                is_adopted: row.get("adopted")?,
                mark: row.get::<_, Option<Json<_>>>("mark")?.map(|Json(mark)| mark),
            })
        };
        let sql = "SELECT * FROM native_sessions WHERE session = ? ORDER BY chat DESC";
        self.db.all(sql, [session], read)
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
            let (covered, adopted) = (
                "UPDATE bindings SET covered = ?3 WHERE chat = ?1 AND agent = ?2",
                "UPDATE native_sessions SET adopted = true WHERE chat = ? AND agent = ?",
            );
            db.run(covered, params![chat, agent, id])?;
            db.run(adopted, params![chat, agent])
        }
        Body::SessionStarted { epoch, session } => db.run(
            "INSERT INTO native_sessions (session, chat, agent, epoch) VALUES (?1, ?2, ?3, ?4)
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
