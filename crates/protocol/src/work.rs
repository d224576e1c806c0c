//! What agents do during a run, in terms that fit all of them.

use std::ops::{Add, AddAssign};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// An agent began to use a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ToolCall {
    /// The agent's id for the call, which its result repeats.
    pub call: String,
    pub tool: ToolKind,
    /// The agent's name for the tool.
    pub name: String,
    /// The command, path or query, or else the arguments as JSON.
    pub input: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolKind {
    Shell,
    Read,
    Edit,
    Search,
    Fetch,
    Other,
}

/// A tool call ended. It repeats the call, so that it can be read alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ToolResult {
    #[serde(flatten)]
    pub call: ToolCall,
    pub status: ToolStatus,
    pub output: String,
    /// Null where the agent reports none.
    pub exit_code: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ToolStatus {
    Succeeded,
    /// The tool reported an error, or the command's exit code was not 0.
    Failed,
    /// It was refused before it ran.
    Denied,
    /// It was cut off, so its effect is unknown.
    Cancelled,
}

/// An agent changed a file with one of its editing tools.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileEdit {
    /// Relative to the tree where it lies inside it, and otherwise absolute.
    pub path: String,
    pub change: Change,
    /// Unified diff hunks, without file headers. Empty where the agent reports none.
    pub diff: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    Modified,
    Deleted,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PlanStep {
    pub text: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Pending,
    InProgress,
    Completed,
}

/// What an agent says it spent. Null means that it did not say, which is not zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// All input tokens, cached ones included.
    pub input_tokens: Option<u64>,
    pub cached_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub cost_usd: Option<f64>,
    /// The size of the model's context window, in tokens.
    pub context_window: Option<u32>,
}

impl Usage {
    /// Input and output together, if either was reported.
    pub fn tokens(&self) -> Option<u64> {
        self.input_tokens.into_iter().chain(self.output_tokens).reduce(u64::saturating_add)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, later: Self) {
        let sum =
            |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        *self = Self {
            input_tokens: sum(self.input_tokens, later.input_tokens),
            cached_tokens: sum(self.cached_tokens, later.cached_tokens),
            output_tokens: sum(self.output_tokens, later.output_tokens),
            cost_usd: self.cost_usd.into_iter().chain(later.cost_usd).reduce(f64::add),
            context_window: later.context_window.or(self.context_window),
        };
    }
}
