//! How a tree changed between two of Loom's snapshots.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Change, ChatId, EventId, RunId};

/// A difference between two snapshots of a chat's tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TreeChange {
    #[serde(flatten)]
    pub cause: Cause,
    pub before: String,
    pub after: String,
    /// At most 1,000: the unexplained ones first, then by path.
    pub files: Vec<ChangedFile>,
    /// How many more files changed.
    pub more: u32,
    /// Changes that the snapshots do not hold, and that therefore cannot be undone.
    pub untracked: Vec<Untracked>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "cause", rename_all = "snake_case")]
pub enum Cause {
    /// It happened during the event's run.
    Run,
    /// It happened between this chat's runs: by the user, another chat or another program.
    Outside,
    /// The user reverted the `tree_changed` event `of`.
    Undo {
        of: EventId,
        /// The run whose change that was, if it was a run's. The user knows it by this id.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        of_run: Option<RunId>,
    },
    /// The user picked the work that the event's agent did in another tree.
    Pick { comparison: EventId, candidate: ChatId },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ChangedFile {
    /// Relative to the tree.
    pub path: String,
    pub change: Change,
    /// Lines added and removed. Null for a binary file.
    pub lines: Option<(u32, u32)>,
    /// No edit or command of the agent accounts for it, so it may be the user's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unexplained: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Untracked {
    pub path: String,
    /// Such as "ignored" or "too large".
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct DiffQuery {
    /// A run or a `tree_changed` event. By default, the chat's last run.
    pub of: Option<EventId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Diff {
    /// The run or event that it belongs to.
    pub of: EventId,
    pub files: Vec<ChangedFile>,
    /// How many more files changed than are listed.
    pub more: u32,
    pub untracked: Vec<Untracked>,
    /// A unified diff in git's format.
    pub patch: String,
    /// The patch stops at 16 MB.
    pub truncated: bool,
    /// If nothing changed, the chat's last run that did change something.
    pub earlier: Option<EventId>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Undo {
    /// A run or an earlier undo. By default, the chat's last run.
    pub of: Option<EventId>,
    /// Whether to revert unexplained changes too. Without it, they make the undo stop and ask.
    pub unexplained: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Undone {
    Done {
        of: EventId,
        /// Its `tree_changed` event, which can be undone in turn.
        id: EventId,
        files: Vec<ChangedFile>,
        /// What the run changed beyond the snapshots, and therefore stays.
        untracked: Vec<Untracked>,
    },
    /// Nothing was touched, because these changes may be the user's own.
    Unsure(Diff),
}
