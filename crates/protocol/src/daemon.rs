//! The daemon itself, its settings, and who may reach it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{DeviceId, Millis};

/// The name of the daemon's Unix socket in `LOOM_HOME`.
pub const SOCKET_FILE: &str = "daemon.sock";

/// The file in `LOOM_HOME` that a daemon keeps locked for as long as it lives.
pub const LOCK_FILE: &str = "daemon.lock";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Daemon {
    pub pid: u32,
    /// The loopback listener, which wants a device token.
    pub url: String,
    pub version: String,
    /// When its program file was written. A client with a newer one replaces an idle daemon.
    pub built: Millis,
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

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Device {
    pub id: DeviceId,
    pub name: String,
    /// Whether it may do what a terminal can: choose `full` mode, add projects, change config.
    pub terminal: bool,
    pub added: Millis,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewDevice {
    pub name: String,
    #[serde(default)]
    pub terminal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct DeviceToken {
    #[serde(flatten)]
    pub device: Device,
    /// Shown this once. Loom keeps only its hash.
    pub token: String,
}

/// Leave for one device to sign in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pairing {
    /// It works once. A link carries it in its fragment, as `#pair=TOKEN`.
    pub token: String,
    pub expires: Millis,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SignIn {
    /// The token of a `Pairing`.
    pub pairing: String,
    /// A device token that the caller has. It is kept if it is valid and has the same grant.
    pub held: Option<String>,
}
