//! The `[bridges.NAME]` tables.

use std::num::NonZeroU16;
use std::path::PathBuf;

use loompad_agents::{Bridge, bridges};
use serde::Deserialize;

use super::file::check_plain_name;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct BridgeTable {
    kind: Option<String>,
    port: NonZeroU16,
    #[serde(default)]
    trees: Vec<PathBuf>,
}

/// It has no adapter, and only what has one can be sent a request.
pub(crate) struct BridgeConfig {
    pub name: String,
    pub bridge: &'static dyn Bridge,
    pub port: u16,
    /// The top folders of the trees that it is told of.
    pub trees: Vec<PathBuf>,
}

impl BridgeTable {
    pub fn resolve(self, name: String) -> Result<BridgeConfig, String> {
        check_plain_name("a bridge", &name)?;
        let named = |kind: &str| bridges().iter().find(|bridge| bridge.kind() == kind);
        let bridge = match &self.kind {
            Some(kind) => named(kind),
            None => named(&name).or(bridges().last()),
        };
        let bridge = *bridge.ok_or_else(|| {
            let kinds: Vec<_> = bridges().iter().map(|bridge| bridge.kind()).collect();
            format!("bridges.{name}.kind must be one of {}", kinds.join(", "))
        })?;
        if !self.trees.iter().all(|tree| tree.is_absolute()) {
            return Err(format!("bridges.{name}.trees must be absolute paths"));
        }
        Ok(BridgeConfig { name, bridge, port: self.port.get(), trees: self.trees })
    }
}
