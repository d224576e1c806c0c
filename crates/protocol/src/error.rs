use std::fmt::Display;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Millis;

/// Why a call was refused or a run failed, in words for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, thiserror::Error)]
#[error("{message}")]
pub struct Problem {
    pub code: Code,
    /// The cause.
    pub message: String,
    /// The next step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// When a limit resets, where the agent says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Millis>,
}

impl Problem {
    pub fn new(code: Code, message: impl Display) -> Self {
        Self { code, message: message.to_string(), hint: None, until: None }
    }

    #[must_use]
    pub fn hint(mut self, hint: impl Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }
}

impl Code {
    /// Whether the fault lies with an agent's account or provider, so that another may do better.
    pub fn is_outage(self) -> bool {
        matches!(self, Self::Limited | Self::Overloaded | Self::SignedOut)
    }
}

/// The kind of a problem, for programs to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The input is malformed.
    Invalid,
    /// The input is past a stated limit.
    TooLarge,
    NotFound,
    /// The call does not fit the present state.
    Conflict,
    /// The token is missing, unknown or revoked.
    Unauthorized,
    /// This caller may not do that.
    Forbidden,
    /// A config file cannot be used.
    Config,
    /// Loom's own files cannot be read or written.
    Storage,
    /// The daemon cannot be reached, or is stopping.
    Unavailable,
    /// The agent's program was not found.
    AgentMissing,
    /// The agent has no valid sign-in.
    SignedOut,
    /// The agent's account has reached a usage or rate limit.
    Limited,
    /// The agent's provider is overloaded.
    Overloaded,
    /// The conversation no longer fits the model's context window.
    ContextFull,
    /// The agent has said nothing for a long time.
    Silent,
    /// The agent exited, hung or reported some other error.
    AgentFailed,
    /// One of the user's other programs failed, such as git, `gh` or their shell.
    ProgramFailed,
    /// A fault in Loom.
    Internal,
}
