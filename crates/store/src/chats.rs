//! Reading trees, chats, pins and bindings.

use std::path::PathBuf;

use loompad_protocol::{AgentId, Body, Chat, ChatId, EventId, InstructionFile, Pin, TreeId, Usage};
use rusqlite::{Row, params};

use crate::sql::{Sql, json};
use crate::{Result, Store};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub path: PathBuf,
    pub current_chat: Option<ChatId>,
    pub baton: Option<(ChatId, AgentId)>,
}

/// An agent's native session in one chat, and what it has been supplied.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    pub agent: AgentId,
    pub epoch: u32,
    pub session: String,
    /// The boundary of the last packet that it retained.
    pub covered: EventId,
    /// It has compacted its history since then.
    pub compacted: bool,
    pub instructions: Vec<InstructionFile>,
    pub spent: Usage,
    /// The model and effort of its last completed run.
    pub model: Option<String>,
    pub effort: Option<String>,
}

const CHATS: &str = "
    SELECT *, selected = (SELECT max(selected) FROM chats WHERE tree = chat.tree) AS current
    FROM chats AS chat";

impl Store {
    pub fn tree(&self, id: &TreeId) -> Result<Option<Tree>> {
        let id = [id.as_str()];
        let Some(path) = self.db.value::<String>("SELECT path FROM trees WHERE id = ?", id)? else {
            return Ok(None);
        };
        let current_chat = self
            .db
            .value("SELECT id FROM chats WHERE tree = ? AND selected ORDER BY selected DESC", id)?;
        let baton = self.db.first(
            "SELECT id, baton_agent FROM chats WHERE tree = ? AND baton_taken
             ORDER BY baton_taken DESC LIMIT 1",
            id,
            |row| Ok((ChatId(row.get(0)?), AgentId(row.get(1)?))),
        )?;
        Ok(Some(Tree { path: path.into(), current_chat: current_chat.map(ChatId), baton }))
    }

    pub fn chat(&self, id: ChatId) -> Result<Option<Chat>> {
        self.db.first(&format!("{CHATS} WHERE id = ?"), [id.0], read_chat)
    }

    /// The most recently used first.
    pub fn chats(&self) -> Result<Vec<Chat>> {
        self.db.all(
            &format!("{CHATS} WHERE NOT importing ORDER BY updated DESC, id DESC"),
            [],
            read_chat,
        )
    }

    /// A deleted chat leaves one event behind, so its number is not given out again.
    pub fn next_chat_id(&self) -> Result<ChatId> {
        Ok(ChatId(self.db.value("SELECT max(chat) FROM events", [])?.unwrap_or(0) + 1))
    }

    pub fn pins(&self, chat: ChatId) -> Result<Vec<Pin>> {
        self.read_pins("SELECT id FROM pins WHERE chat = ? AND unpinned IS NULL", params![chat.0])
    }

    /// Pins that were in force at `then`, and no longer are.
    pub fn pins_removed_since(&self, chat: ChatId, then: EventId) -> Result<Vec<Pin>> {
        let sql = "SELECT id FROM pins WHERE chat = ?1 AND id <= ?2 AND unpinned > ?2";
        self.read_pins(sql, params![chat.0, then.0])
    }

    fn read_pins(&self, sql: &str, params: impl rusqlite::Params) -> Result<Vec<Pin>> {
        let mut pins = Vec::new();
        for id in self.db.all(sql, params, |row| row.get(0).map(EventId))? {
            if let Some(Body::Pinned { text }) = self.event(id)?.map(|event| event.body) {
                pins.push(Pin { id, text });
            }
        }
        Ok(pins)
    }

    pub fn binding(&self, chat: ChatId, agent: &AgentId) -> Result<Option<Binding>> {
        let sql = "SELECT * FROM bindings WHERE chat = ? AND agent = ?";
        self.db.first(sql, params![chat.0, agent.as_str()], |row| {
            Ok(Binding {
                agent: agent.clone(),
                epoch: row.get("epoch")?,
                session: row.get("session")?,
                covered: EventId(row.get("covered")?),
                compacted: row.get::<_, Option<i64>>("compacted")?.is_some(),
                instructions: json(row, "instructions")?,
                spent: json(row, "spent")?,
                model: row.get("model")?,
                effort: row.get("effort")?,
            })
        })
    }

    /// The context window that this agent last reported with this model, in any chat.
    pub fn context_window(&self, agent: &AgentId, model: Option<&str>) -> Result<Option<u32>> {
        self.db.value(
            "SELECT spent ->> 'context_window' AS tokens FROM bindings
             WHERE agent = ? AND model IS ? AND tokens ORDER BY covered DESC LIMIT 1",
            params![agent.as_str(), model],
        )
    }
}

fn read_chat(row: &Row) -> rusqlite::Result<Chat> {
    Ok(Chat {
        id: ChatId(row.get("id")?),
        tree: TreeId(row.get("tree")?),
        folder: row.get::<_, String>("folder")?.into(),
        title: row.get::<_, Option<_>>("title")?.unwrap_or_default(),
        agent: row.get::<_, Option<_>>("agent")?.map(AgentId),
        budget: row.get("budget")?,
        current: row.get("current")?,
        turns: row.get("turns")?,
        updated: row.get("updated")?,
    })
}
