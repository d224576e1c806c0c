//! Conversations that come in from outside: imported files and adopted sessions.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, Chat, ChatId, Millis, TreeId};

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Import {
    pub tree: TreeId,
    /// Where the new chat's agents launch, relative to the tree.
    #[serde(default)]
    #[param(value_type = Option<String>)]
    pub folder: PathBuf,
    pub title: Option<String>,
    /// What to call the file in errors and in the log.
    pub name: Option<String>,
    /// A file on the daemon's machine, to read in place of the body. Needs the terminal grant.
    #[param(value_type = Option<String>)]
    pub path: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Imported {
    /// Of several, the one that was used last.
    pub chat: Chat,
    /// How many chats are new.
    pub chats: u32,
    /// How many messages, tool results, edits and the like were added.
    pub rows: u32,
    /// How many rows of each unknown type were skipped.
    pub skipped: BTreeMap<String, u32>,
}

/// An import that is under way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ImportProgress {
    pub name: String,
    pub percent: u8,
}

/// A session in an agent's own records.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct NativeSession {
    pub agent: AgentId,
    /// The agent's id for it.
    pub id: String,
    pub title: String,
    pub updated: Millis,
    /// How many messages the user sent in it. Null if it cannot be read.
    pub turns: Option<u32>,
    /// The chat that has adopted it.
    pub chat: Option<ChatId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct NativeSessionQuery {
    pub tree: TreeId,
    /// Only this agent's sessions.
    pub agent: Option<AgentId>,
    /// At most this many, 10 by default.
    pub limit: Option<usize>,
}

/// The sessions that began outside Loom, the most recently used first.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct NativeSessions {
    pub sessions: Vec<NativeSession>,
    /// Why an agent's sessions may be missing.
    pub notices: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Adopt {
    pub tree: TreeId,
    /// Look only among this agent's sessions.
    pub agent: Option<AgentId>,
    /// The session's id, or a part that no other has. Null for the one that was used last.
    pub session: Option<String>,
    pub title: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Adopted {
    pub agent: AgentId,
    pub session: String,
    #[serde(flatten)]
    pub imported: Imported,
    /// Why an agent's sessions may have been overlooked.
    pub notices: Vec<String>,
}

/// How far a native session has been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Mark {
    /// The time of the last row that was read.
    pub time: Millis,
    /// The byte of the session's file at which that row starts.
    pub row: u64,
    /// The byte at which its turn starts, whose calls may still lack their results.
    pub turn: u64,
}
