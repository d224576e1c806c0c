//! What the agents have reported spending.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{AgentId, ChatId, Millis, Usage};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct SpendingQuery {
    pub chat: Option<ChatId>,
    /// Only this many days, today included.
    pub days: Option<u16>,
    /// One row for each of these. By default, one for each day, chat and agent.
    pub by: Option<Grouping>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Agent,
    Chat,
    Day,
}

/// The sum of some runs. What they are not grouped by is null.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Spending {
    /// The local date on which they ended, as `2027-01-31`.
    pub day: Option<String>,
    pub chat: Option<ChatId>,
    pub agent: Option<AgentId>,
    /// These are calls to the helper, which are never summed with the user's runs.
    pub helper: bool,
    pub runs: u32,
    /// How many of them reported no cost, which the sum therefore lacks.
    pub runs_without_cost: u32,
    pub millis: Millis,
    #[serde(flatten)]
    pub usage: Usage,
}

impl Spending {
    pub fn add(&mut self, other: &Self) {
        self.runs = self.runs.saturating_add(other.runs);
        self.runs_without_cost = self.runs_without_cost.saturating_add(other.runs_without_cost);
        self.millis = self.millis.saturating_add(other.millis);
        self.usage += Usage { context_window: None, ..other.usage };
    }
}
