//! The `worktrees` table: the trees that Loom made, for a chat of their own or for a comparison.

use loompad_protocol::{
    AgentId, Body, Cause, ChatId, EventId, Roots, TreeChange, TreeId, Worktree,
};
use rusqlite::{Row, params};

use crate::derive::Change;
use crate::sql::{Json, Sql, json};
use crate::{Result, Store, Strand};

/// A candidate of a comparison.
#[derive(Clone, Debug)]
pub struct Sibling {
    pub worktree: Worktree,
    pub agent: AgentId,
    /// All of its chat before this event is a copy.
    pub began: EventId,
    /// The snapshot of its tree as it was made.
    pub base: String,
    pub picked: Option<EventId>,
    pub is_removed: bool,
    /// The snapshot of its tree as it was removed.
    pub last: Option<String>,
}

const WORKTREES: &str = "SELECT worktrees.*, tree, path FROM worktrees
    JOIN chats ON chats.id = chat JOIN trees ON trees.id = tree";

impl Store {
    /// Those that have not been removed.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        self.db.all(&format!("{WORKTREES} WHERE NOT removed ORDER BY chat"), [], read_worktree)
    }

    /// The comparison that this is the tree of a candidate of.
    pub fn comparison_in(&self, tree: &TreeId) -> Result<Option<EventId>> {
        let sql = "SELECT comparison FROM chats JOIN worktrees ON chat = chats.id WHERE tree = ?";
        Ok(self.db.value(sql, [tree.as_str()])?.map(EventId))
    }

    /// The latest first.
    pub fn comparisons(&self, chat: ChatId) -> Result<Vec<EventId>> {
        let sql = "SELECT DISTINCT comparison FROM worktrees CROSS JOIN events
                   ON events.id = comparison WHERE events.chat = ? ORDER BY comparison DESC";
        self.db.all(sql, [chat.0], |row| row.get(0).map(EventId))
    }

    pub fn siblings(&self, comparison: EventId) -> Result<Vec<Sibling>> {
        let sql = format!("{WORKTREES} WHERE comparison = ? ORDER BY chat");
        self.db.all(&sql, [comparison.0], |row| {
            let worktree = read_worktree(row)?;
            Ok(Sibling {
                agent: AgentId(row.get("agent")?),
                began: EventId(row.get("id")?),
                base: worktree.roots.snapshot.clone().unwrap_or_default(),
                picked: row.get::<_, Option<_>>("picked")?.map(EventId),
                is_removed: row.get("removed")?,
                last: row.get("last")?,
                worktree,
            })
        })
    }

    /// The chats of candidates whose trees are gone.
    pub fn closed_candidates(&self) -> Result<Vec<ChatId>> {
        let sql = "SELECT chat FROM worktrees WHERE removed AND comparison NOT NULL";
        self.db.all(sql, [], |row| row.get(0).map(ChatId))
    }

    /// The chat's last pick, as its `tree_changed` event.
    pub fn last_pick(&self, chat: ChatId) -> Result<Option<EventId>> {
        let sql = "SELECT max(picked) FROM worktrees CROSS JOIN changes ON changes.id = picked
                   WHERE changes.chat = ?";
        Ok(self.db.value(sql, [chat.0])?.map(EventId))
    }

    /// The messages and pins that entered the chat after `then`, or are waiting to, with their text.
    pub fn said_since(&self, chat: ChatId, then: EventId) -> Result<Vec<(EventId, String)>> {
        let ids = self.db.all(
            "SELECT event FROM entries WHERE chat = ?1 AND strand = ?3 AND position > ?2
             UNION SELECT message FROM requests WHERE open AND +chat = ?1
             UNION SELECT id FROM pins WHERE chat = ?1 AND id > ?2 AND unpinned IS NULL",
            [chat.0, then.0, Strand::Words as i64],
            |row| row.get(0).map(EventId),
        )?;
        let mut said = Vec::new();
        for id in ids {
            if let Some(Body::Message { text, .. } | Body::Pinned { text }) =
                self.event(id)?.map(|event| event.body)
            {
                said.push((id, text));
            }
        }
        Ok(said)
    }
}

pub(crate) fn apply(&Change { db, event, id, chat, agent, .. }: &Change) -> Result<()> {
    match &event.body {
        Body::WorktreeAdded(roots) => {
            db.run("UPDATE chats SET snapshot = ? WHERE id = ?", params![roots.snapshot, chat])?;
            db.run(
                "REPLACE INTO worktrees (chat, id, agent, roots, comparison) VALUES (?, ?, ?, ?, ?)",
                params![chat, id, agent, Json(roots), roots.comparison.map(|id| id.0)],
            )
        }
        Body::WorktreeRemoved { snapshot } => db.run(
            "UPDATE worktrees SET removed = true, last = ? WHERE chat = ?",
            params![snapshot, chat],
        ),
        // A fork has a copy of this event, and no part in the comparison.
        Body::TreeChanged(TreeChange { cause: Cause::Pick { candidate, .. }, .. }) => db.run(
            "UPDATE worktrees SET picked = ? WHERE chat = ?
             AND (SELECT chat FROM events WHERE events.id = comparison) = ?",
            [id, candidate.0, chat],
        ),
        _ => Ok(()),
    }
}

fn read_worktree(row: &Row) -> rusqlite::Result<Worktree> {
    Ok(Worktree {
        tree: TreeId(row.get("tree")?),
        chat: ChatId(row.get("chat")?),
        path: row.get::<_, String>("path")?.into(),
        roots: json::<Roots>(row, "roots")?,
    })
}
