use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, Problem};

/// What an agent may do without the user. Modes are ordered from narrowest to widest.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    /// It can read and search, and cannot change anything.
    ReadOnly,
    /// Edits in the tree go ahead. For the rest, its own settings decide what to ask.
    #[default]
    Edit,
    /// Loom approves all that it asks, and logs each approval.
    Full,
}

impl Mode {
    pub fn writes(self) -> bool {
        self != Self::ReadOnly
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::ReadOnly => "read-only",
            Self::Edit => "edit",
            Self::Full => "full",
        }
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

/// An agent that can be sent to, whether or not its program is installed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Agent {
    pub name: AgentId,
    /// The adapter that drives it: `claude`, `codex`, `opencode`, `gemini`, `grok` or `acp`.
    pub kind: String,
    pub role: Option<String>,
    pub model: Option<String>,
    pub mode: Mode,
    /// Where its program is. Null if it was not found.
    #[schema(value_type = Option<String>)]
    pub program: Option<PathBuf>,
    /// A command that installs it, for an agent that Loom knows.
    pub install: Option<String>,
}

/// An agent to add to the user's config.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAgent {
    pub kind: String,
    pub role: Option<String>,
    pub model: Option<String>,
    pub mode: Option<Mode>,
    /// The program and its first arguments, in place of the kind's own program.
    #[serde(default)]
    pub command: Vec<String>,
}

/// What Loom can tell of an agent without a model call.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Checkup {
    #[serde(flatten)]
    pub agent: Agent,
    /// What its program prints for `--version`.
    pub version: Option<String>,
    /// What to tell the user, if Loom is not tested with that version.
    pub untested: Option<String>,
    /// Variables in its environment that decide who pays. If none, it uses its own sign-in.
    pub billing: Vec<String>,
    /// The folders in which its program was looked for, if it is in none of them.
    #[schema(value_type = Vec<String>)]
    pub searched: Vec<PathBuf>,
    /// That it is missing, does not run, or is signed out. A key that its provider refuses shows
    /// only in a turn.
    pub problem: Option<Problem>,
}

/// A model that an agent offers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Model {
    /// What to pass as `model`.
    pub id: String,
    pub name: String,
    /// What to pass as `effort`.
    pub efforts: Vec<String>,
    pub default: bool,
}

/// One of an agent's own commands or skills. Send it as a `native` message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AgentCommand {
    /// Without a slash.
    pub name: String,
    /// Empty where the agent gives none.
    pub description: String,
}

impl AgentCommand {
    pub fn new(name: &str, description: &str) -> Self {
        Self { name: name.to_owned(), description: description.to_owned() }
    }
}
