//! Projects, trees, chats and pins.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, ChatId, EventId, Millis, ProjectId, TreeId};

/// Environment variables by name.
pub type Environment = BTreeMap<String, String>;

/// Where the user is.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    /// An absolute path.
    #[schema(value_type = String)]
    pub cwd: PathBuf,
    /// What agents in this tree start with from now on. It is held in memory only.
    #[schema(value_type = Option<BTreeMap<String, String>>)]
    pub env: Option<Environment>,
}

/// The project and tree that hold a folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Place {
    pub project: Project,
    pub tree: TreeId,
    /// The top folder of the tree.
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// The folder, relative to the tree.
    #[schema(value_type = String)]
    pub folder: PathBuf,
    /// The tree's current chat, if it has one.
    pub chat: Option<ChatId>,
}

/// A git repository with all its worktrees, or else a plain folder.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    #[schema(value_type = String)]
    pub root: PathBuf,
}

/// Where a project is now, after a move that Loom could not follow.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Relink {
    #[schema(value_type = String)]
    pub root: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Chat {
    pub id: ChatId,
    pub tree: TreeId,
    /// Where its agents launch, relative to the tree.
    #[schema(value_type = String)]
    pub folder: PathBuf,
    /// The user's title, or else the start of the first message. Empty until there is one.
    pub title: String,
    /// The agent last sent to or handed off to.
    pub agent: Option<AgentId>,
    /// The ceiling that the user set for its packets.
    pub budget: Option<u32>,
    /// Whether it is its tree's current chat.
    pub current: bool,
    /// How many messages the user has sent.
    pub turns: u32,
    pub updated: Millis,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewChat {
    pub tree: TreeId,
    /// Where its agents launch, relative to the tree.
    #[serde(default)]
    #[schema(value_type = String, required = false)]
    pub folder: PathBuf,
    pub title: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Rename {
    pub title: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Fork {
    /// The last message to keep. By default, all are kept.
    pub through: Option<EventId>,
    pub title: Option<String>,
}

/// Text that every packet of its chat carries whole.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pin {
    pub id: EventId,
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPin {
    pub text: String,
}
