//! Finds the rows that a rewind left behind.
//!
//! Rows name their parents, and the file keeps every branch. Parallel tool calls branch too, so the
//! unit here is the turn: all of one is kept if the conversation, as it stands, goes through it.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::{Result, Rows, Source};

/// An index into [`Branches::parents`].
type Turn = u32;

/// Holds what comes before any prompt, and the rows that are on no branch.
const ROOT: Turn = 0;

/// That of a row which repeats an earlier one.
const NOWHERE: Turn = Turn::MAX;

pub(super) struct Branches {
    /// The byte at which the first row starts.
    pub start: u64,
    rows: Vec<Turn>,
    parents: Vec<Turn>,
    /// Where the conversation stands.
    leaf: Turn,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object")]
struct Link {
    r#type: String,
    uuid: Value,
    /// Absent is not null, which says that the row is the first.
    #[serde(deserialize_with = "present")]
    parent_uuid: Option<Value>,
    leaf_uuid: Value,
    explicit: Value,
    is_sidechain: Value,
    is_meta: Value,
    is_compact_summary: Value,
    message: Value,
    attachment: Attachment,
}

impl Branches {
    /// Of the rows from the byte `start` on, or of all if one of those goes back to before it.
    pub fn of(source: &Source, start: u64) -> Result<Self> {
        let mut rows = Rows::starting_at(source, start)?.quietly();
        let mut branches = Self { start, rows: Vec::new(), parents: vec![ROOT], leaf: ROOT };
        // Hashes take a fraction of the ids' memory.
        let (hasher, mut turns) = (RandomState::new(), HashMap::<u64, Turn>::new());
        let key = |id: &Value| id.as_str().map(|id| hasher.hash_one(id));
        while let Some(link) = rows.read::<Link>()? {
            let find = |id: &Value| turns.get(&key(id)?).copied();
            let is_prompt = link.is_prompt();
            let target = link.parent_uuid.as_ref();
            let is_lost = target.is_some_and(|id| id.is_string() && find(id).is_none());
            if is_lost && is_prompt && start > 0 && !branches.rows.is_empty() {
                return Self::of(source, 0);
            }
            // Where the chain is broken, as by a compaction, what came before it stays.
            let parent = match target {
                Some(Value::Null) if is_prompt => ROOT,
                _ => target.and_then(find).unwrap_or(branches.leaf),
            };
            let turn = match key(&link.uuid).filter(|_| link.is_sidechain != true) {
                Some(id) if turns.contains_key(&id) => NOWHERE,
                Some(id) => {
                    let turn = if is_prompt { branches.branch(parent) } else { parent };
                    turns.insert(id, turn);
                    if is_prompt || link.r#type == "assistant" {
                        branches.leaf = turn;
                    }
                    turn
                }
                None => {
                    // A rewind that nothing has followed yet.
                    let chosen = find(&link.leaf_uuid).filter(|_| link.explicit == true);
                    branches.leaf = chosen.unwrap_or(branches.leaf);
                    ROOT
                }
            };
            branches.rows.push(turn);
        }
        Ok(branches)
    }

    /// Whether each row, in order, is part of the conversation. The file may have more by now.
    pub fn kept(self) -> impl Iterator<Item = bool> {
        let (mut is_kept, mut turn) = (vec![false; self.parents.len()], self.leaf);
        while !std::mem::replace(&mut is_kept[turn as usize], true) {
            turn = self.parents[turn as usize];
        }
        self.rows.into_iter().map(move |turn| is_kept.get(turn as usize) == Some(&true))
    }

    fn branch(&mut self, parent: Turn) -> Turn {
        self.parents.push(parent);
        (self.parents.len() - 1) as Turn
    }
}

impl Link {
    /// Whether the user could rewind to before it.
    fn is_prompt(&self) -> bool {
        let is_flagged = self.is_meta == true || self.is_compact_summary == true;
        let is_result = self.message["content"][0]["type"] == "tool_result";
        self.r#type == "user" && !is_flagged && !is_result
            || self.attachment.r#type == "queued_command"
    }
}

fn present<'de, D: Deserializer<'de>>(value: D) -> std::result::Result<Option<Value>, D::Error> {
    Value::deserialize(value).map(Some)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment {
    r#type: Value,
}
