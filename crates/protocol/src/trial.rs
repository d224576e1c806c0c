//! Trying an agent out, apart from any chat.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Origin, Problem, Usage};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTrial {
    pub origin: Origin,
    /// Also send it one short prompt, which its model is paid for.
    #[serde(default)]
    pub turn: bool,
}

/// An agent that has completed its handshake.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Trial {
    /// How many it offers a choice of.
    pub models: u32,
    pub images: bool,
    pub steering: bool,
    /// It took Loom's MCP server.
    pub tools: bool,
    /// It starts in `read-only` mode too.
    pub read_only: bool,
    pub turn: Option<TrialTurn>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct TrialTurn {
    /// The start of its reply.
    pub reply: String,
    /// The reply has a word that only the packet held.
    pub read_packet: bool,
    /// A second process took up the same session.
    pub resumed: bool,
    pub usage: Usage,
    /// Why the turn did not complete.
    pub problem: Option<Problem>,
}
