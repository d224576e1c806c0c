//! Bridges: agents that live in an IDE, which Loom watches and briefs but never runs.

use std::num::NonZeroU16;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::TreeId;

/// A bridge to add to the user's config, or to one more tree.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewBridge {
    /// `antigravity`, `kiro` or `devtools`. By default its name if that is one, or else `devtools`.
    pub kind: Option<String>,
    /// The IDE's DevTools port on 127.0.0.1.
    #[schema(value_type = u16)]
    pub port: NonZeroU16,
    pub tree: TreeId,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BridgeStatus {
    pub name: String,
    pub kind: String,
    pub port: u16,
    /// Null while nothing answers there as DevTools does.
    pub presence: Option<Presence>,
    /// The file in the tree that Loom keeps up to date for its agent.
    #[schema(value_type = String)]
    pub brief: PathBuf,
    /// Why that file cannot be written.
    pub trouble: Option<String>,
    /// JSON that gives its agent Loom's tools.
    pub mcp_settings: String,
    /// Where in the IDE that goes.
    pub mcp_place: String,
}

/// What an IDE says of itself on its DevTools port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Presence {
    /// Its browser engine and version.
    pub engine: String,
    /// Its windows and panels, by title. At most 50.
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
pub struct Target {
    pub title: String,
    /// Without its query and fragment.
    pub url: String,
}
