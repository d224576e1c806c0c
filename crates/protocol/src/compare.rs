//! Trees that Loom makes, and several agents' attempts at one request in them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    AgentId, Attachment, ChangedFile, ChatId, Event, EventId, Mode, Problem, RequestId, TreeId,
    Untracked, Usage,
};

/// A tree that Loom made for a chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Worktree {
    pub tree: TreeId,
    pub chat: ChatId,
    #[schema(value_type = String)]
    pub path: PathBuf,
    #[serde(flatten)]
    pub roots: Roots,
}

/// Where a tree that Loom made comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Roots {
    pub source: TreeId,
    /// The branch that was added for it.
    pub branch: Option<String>,
    /// The comparison that it is a candidate of.
    pub comparison: Option<EventId>,
    /// For a candidate, the tree as it was made.
    pub snapshot: Option<String>,
}

/// One message for several agents, each in a copy of the chat and of its tree.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewComparison {
    /// A second call with the same id changes nothing and returns the first one's comparison.
    pub id: Option<RequestId>,
    pub text: String,
    /// As their uploads returned them.
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// From 2 to 6. An agent may come more than once.
    pub contenders: Vec<Contender>,
    pub mode: Option<Mode>,
    /// The ceiling of the candidates' packets, in estimated tokens.
    pub budget: Option<u32>,
}

/// A further message for every candidate.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Remark {
    /// A second call with the same id changes nothing.
    pub id: Option<RequestId>,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Contender {
    pub agent: AgentId,
    pub model: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ComparisonSummary {
    pub id: EventId,
    /// The start of the message.
    pub excerpt: String,
    pub agents: Vec<AgentId>,
    pub picked: Vec<AgentId>,
    /// How many of its trees are still there.
    pub trees: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Comparison {
    /// The event of the user's message. Subscribe to the whole project from it, to follow the runs.
    pub id: EventId,
    /// The chat that a pick goes to.
    pub chat: ChatId,
    pub text: String,
    pub candidates: Vec<Candidate>,
}

/// One agent's proposal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Candidate {
    /// Its own chat, which names it, and where its runs are followed, stopped or continued.
    pub chat: ChatId,
    pub agent: AgentId,
    pub model: Option<String>,
    /// Its tree. Null once that has been removed.
    #[schema(value_type = Option<String>)]
    pub path: Option<PathBuf>,
    /// The tree that it started from.
    pub snapshot: String,
    pub state: Progress,
    /// Why it failed or is stalled, or why its change cannot be shown.
    pub problem: Option<Problem>,
    /// The `approval_asked`, `question_asked` and `request_held` events that wait for the user.
    pub waiting: Vec<Event>,
    /// What it said in its last run.
    pub answer: String,
    pub usage: Usage,
    /// How its tree differs from the one it started from: at most 1,000 files.
    pub files: Vec<ChangedFile>,
    pub more: u32,
    /// What it changed that a pick cannot carry over.
    pub untracked: Vec<Untracked>,
    /// It has `missed` something.
    pub stale: bool,
    /// The user's later messages and pins, in the chat or to another candidate, that it was not sent.
    pub missed: Vec<EventId>,
    /// The `tree_changed` event of its pick.
    pub picked: Option<EventId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// It is starting or running.
    Working,
    /// It waits for the user, or for a usage limit to reset.
    Waiting,
    Completed,
    Interrupted,
    Failed,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Pick {
    pub candidate: ChatId,
    /// Take it even if it is stale.
    #[serde(default)]
    pub stale: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Picked {
    /// Its `tree_changed` event, which can be undone.
    pub id: EventId,
    pub agent: AgentId,
    /// What changed in the chat's tree.
    pub files: Vec<ChangedFile>,
    pub more: u32,
    pub kept: Vec<KeptTree>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Discard {
    /// Also remove trees with changes that no snapshot of a run holds, such as the user's own.
    #[serde(default)]
    pub force: bool,
}

/// A candidate's tree that was not removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct KeptTree {
    pub chat: ChatId,
    pub agent: AgentId,
    #[schema(value_type = String)]
    pub path: PathBuf,
    /// Such as "it holds work that was not picked".
    pub reason: String,
}
