//! The daemon itself, its settings, and where it can be reached.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Millis, Problem};

/// The name of the daemon's Unix socket in `LOOM_HOME`.
pub const SOCKET_FILE: &str = "daemon.sock";

/// The file in `LOOM_HOME` that a daemon keeps locked for as long as it lives.
pub const LOCK_FILE: &str = "daemon.lock";

/// Set for a daemon that runs as a service, whose `PATH` is then one that the user chose.
pub const SERVICE_VARIABLE: &str = "LOOM_SERVICE";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Daemon {
    pub pid: u32,
    /// The loopback listener, which wants a device token.
    pub url: String,
    pub version: String,
    /// When its program file was written. A client with a newer one replaces an idle daemon.
    pub built: Millis,
    /// As it was when the daemon last looked.
    #[serde(default)]
    #[schema(required)]
    pub tailnet: Tailnet,
}

/// Whether the user's other devices can reach the daemon through Tailscale.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Tailnet {
    pub on: bool,
    /// The HTTPS address if there is one, or else the plain one, over which there is no push.
    pub url: Option<String>,
    /// What is in the way. The daemon keeps trying.
    pub problem: Option<Problem>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TailnetSwitch {
    pub on: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// Refuse, with `conflict`, while a request is open, or an agent's command or a terminal runs.
    #[serde(default)]
    pub only_if_idle: bool,
}

/// One setting in force.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Setting {
    /// A dotted key, such as `agents.claude.model`.
    pub key: String,
    /// A string as it is, and any other value as TOML.
    pub value: String,
    /// The file that sets it. Null for a default.
    #[schema(value_type = Option<String>)]
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSetting {
    /// Text, or TOML where the key takes a number or a list.
    pub value: String,
}
