//! Where each chat and project stands. All of it is derived from runs, and none is stored.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Chat, Millis, Problem, Project};

/// A chat, and where it stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Card {
    pub chat: Chat,
    /// The top folder of its tree.
    #[schema(value_type = String)]
    pub path: PathBuf,
    pub standing: Standing,
    /// Null for a chat that is not on the board.
    pub column: Option<Column>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Standing {
    Running {
        since: Millis,
    },
    Queued,
    /// An approval or a question is open.
    Asking,
    /// A request waits for the user to release it.
    Held,
    /// Its route has paused.
    Paused,
    Stalled {
        problem: Problem,
    },
    /// Its last run failed, or the route that it was part of.
    Failed,
    /// Its last change to the tree has not been undone.
    Changed {
        files: u32,
    },
    /// Likewise, and since then a route has ended with its reviewer's approval or a passed check.
    Approved {
        files: u32,
    },
    Idle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    Working,
    NeedsYou,
    InReview,
    ReadyToMerge,
}

impl Column {
    pub const ALL: [Self; 4] = [Self::Working, Self::NeedsYou, Self::InReview, Self::ReadyToMerge];
}

/// One message of the overview's WebSocket: every project, as it is now.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Overview {
    pub projects: Vec<ProjectState>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ProjectState {
    pub project: Project,
    #[serde(flatten)]
    pub pulse: Pulse,
}

/// All zero for a project that the daemon has not opened, which has no request under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pulse {
    /// When this changes, read the project's status, board and memories again.
    pub revision: u64,
    /// How many of its chats are in these columns of the board.
    pub working: u32,
    pub needs_you: u32,
}
