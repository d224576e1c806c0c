//! The helper: an agent's cheap model, which Loom calls once the user has switched it on.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, EventId, Origin, Problem, Usage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum HelperJob {
    /// Adds, updates and forgets memories after a turn.
    Memory,
    /// Names a chat, once.
    Title,
    /// Sums up the agents' older work, for packets that have no room for it.
    Summary,
    /// Says where a chat stands, on request.
    Recap,
    /// Picks the next step of the route `auto`.
    Route,
}

impl HelperJob {
    pub const ALL: [Self; 5] = [Self::Memory, Self::Title, Self::Summary, Self::Recap, Self::Route];
}

/// How a call to the helper ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct HelperResult {
    /// Its `helper_called` event.
    pub call: EventId,
    pub job: HelperJob,
    /// Null if no model was asked.
    pub model: Option<String>,
    pub usage: Usage,
    /// How many of its proposals passed Loom's checks.
    pub kept: u32,
    pub dropped: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Problem>,
}

/// What the helper made of the events from `first` to `last`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Summary {
    pub first: EventId,
    pub last: EventId,
    pub claims: Vec<CitedClaim>,
}

/// A statement with its source. Loom has checked that `quote` occurs in `event`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct CitedClaim {
    pub text: String,
    pub event: EventId,
    pub quote: String,
}

/// Where a chat stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Recap {
    pub claims: Vec<CitedClaim>,
    /// The helper that wrote it. Null if Loom picked it from the log.
    pub by: Option<AgentId>,
    /// Why the helper did not write it, although it is on.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct HelperStatus {
    /// Null while the helper is off.
    pub agent: Option<AgentId>,
    /// Null for the agent's cheap one.
    pub model: Option<String>,
    pub jobs: Vec<HelperJob>,
    /// Today's calls in all projects, failed ones included.
    pub calls: u32,
    pub daily_calls: u32,
    /// Today's tokens, as reported or else as estimated.
    pub tokens: u64,
    pub daily_tokens: u64,
    /// How many turns it has yet to finish with.
    pub backlog: u32,
    /// Why it makes no call for now, and until when.
    pub pause: Option<Problem>,
}

/// Switches the helper on.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct HelperChoice {
    /// By default the last one chosen, or else the first installed agent that can be one.
    pub agent: Option<AgentId>,
    pub origin: Origin,
}

/// The agent and model that the helper now uses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Helper {
    pub agent: AgentId,
    pub model: String,
}
