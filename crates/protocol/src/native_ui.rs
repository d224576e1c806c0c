//! Opening an agent's own terminal UI on a chat's session.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{Acknowledgement, AgentId, Environment};

#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct OpenQuery {
    /// By default, the chat's.
    pub agent: Option<AgentId>,
    /// As for a message.
    pub budget: Option<u32>,
}

/// One WebSocket message from the daemon. Each comes once, in this order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Opening {
    Queued(Acknowledgement),
    /// The baton is taken and the session is up to date.
    Ready(NativeUi),
}

/// The command for the caller to run in its terminal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct NativeUi {
    #[schema(value_type = String)]
    pub program: PathBuf,
    pub arguments: Vec<String>,
    #[schema(value_type = String)]
    pub cwd: PathBuf,
    /// Its whole environment. The daemon knows its processes by a marker in it.
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    pub env: Environment,
}
