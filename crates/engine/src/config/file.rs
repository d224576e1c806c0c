//! One config file: its syntax and its keys.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::io::ErrorKind;
use std::num::NonZeroU32;
use std::path::PathBuf;

use loompad_agents::{Adapter, adapters};
use loompad_protocol::limits::SETUP_FILE_BYTES;
use loompad_protocol::{AgentId, Code, Environment, Mode, Problem, Setting};
use serde::Deserialize;
use toml_edit::{DocumentMut, Key, TableLike};

use super::HelperConfig;
use super::bridge::BridgeTable;
use super::routes::{RoleTable, RouteTable};
use crate::{Result, input};

pub(super) struct ConfigFile {
    pub path: PathBuf,
    pub document: DocumentMut,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Values {
    pub agent: Option<AgentId>,
    pub mode: Option<Mode>,
    pub port: Option<u16>,
    pub idle_seconds: Option<u32>,
    pub fallback: Option<Vec<AgentId>>,
    pub daily_cap: Option<CapTable>,
    pub notify: Option<Notify>,
    pub helper: Option<HelperConfig>,
    #[serde(default)]
    pub packet: PacketTable,
    #[serde(default)]
    pub agents: BTreeMap<AgentId, AgentTable>,
    #[serde(default)]
    pub routes: BTreeMap<String, RouteTable>,
    #[serde(default)]
    pub roles: BTreeMap<String, RoleTable>,
    #[serde(default)]
    pub bridges: BTreeMap<String, BridgeTable>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct PacketTable {
    pub target: Option<NonZeroU32>,
    pub ceiling: Option<NonZeroU32>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct CapTable {
    pub usd: Option<f64>,
    pub tokens: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, default, expecting = "a table")]
pub(crate) struct Notify {
    pub desktop: bool,
    pub command: Option<Vec<String>>,
    pub push_hosts: Vec<String>,
}

impl Default for Notify {
    fn default() -> Self {
        Self { desktop: true, command: None, push_hosts: Vec::new() }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub(super) struct AgentTable {
    pub kind: Option<String>,
    pub role: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    pub command: Option<Vec<String>>,
    pub env: Option<Environment>,
}

impl ConfigFile {
    /// A file that does not exist reads as empty.
    pub fn read(path: PathBuf) -> Result<Self> {
        let mut file = Self { path, document: DocumentMut::new() };
        match fs::metadata(&file.path) {
            Ok(metadata) if metadata.is_file() && metadata.len() <= SETUP_FILE_BYTES as u64 => {}
            Ok(_) => return Err(file.problem("it must be a file of at most 1 MB")),
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(file);
            }
            Err(error) => return Err(file.problem(error)),
        }
        let bytes = fs::read(&file.path).map_err(|error| file.problem(error))?;
        let text = input::decode(&bytes).ok_or_else(|| file.problem("it is not UTF-8 text"))?;
        file.document = text.parse().map_err(|error| file.problem(error))?;
        Ok(file)
    }

    pub fn values(&self) -> Result<Values> {
        // From text, so that an error can show its line.
        let values = toml_edit::de::from_str(&self.document.to_string());
        let values: Values = values.map_err(|error| self.problem(error))?;
        values.check_routes().map_err(|cause| self.problem(cause))?;
        Ok(values)
    }

    pub fn settings(&self) -> Vec<Setting> {
        let mut settings = Vec::new();
        self.collect_settings("", self.document.as_table(), &mut settings);
        settings
    }

    fn collect_settings(&self, prefix: &str, table: &dyn TableLike, settings: &mut Vec<Setting>) {
        for (name, item) in table.iter() {
            let key = format!("{prefix}{}", Key::new(name));
            if let Some(table) = item.as_table_like() {
                self.collect_settings(&format!("{key}."), table, settings);
            } else if let Some(value) = item.as_value() {
                let bare = || value.clone().decorated("", "").to_string();
                let value = value.as_str().map_or_else(bare, str::to_owned);
                settings.push(Setting { key, value, file: Some(self.path.clone()) });
            }
        }
    }

    pub fn problem(&self, cause: impl Display) -> Problem {
        let cause = cause.to_string();
        Problem::new(
            Code::Config,
            format!("cannot use {}: {}", self.path.display(), cause.trim_end()),
        )
        .hint("Correct the file. Loom reads it again for the next command.")
    }
}

impl Values {
    /// A key that would name a command, set environment, widen a permission or steer spending.
    pub fn key_reserved_for_the_user(&self) -> Option<String> {
        let widens = |mode: Option<Mode>| mode.is_some_and(Mode::writes);
        let first =
            |keys: &[(bool, &'static str)]| keys.iter().find_map(|&(set, key)| set.then_some(key));
        let in_agent = |(name, agent): (&AgentId, &AgentTable)| {
            first(&[
                (agent.command.is_some(), "command"),
                (agent.env.is_some(), "env"),
                (widens(agent.mode), "mode to anything but read-only"),
            ])
            .map(|key| format!("agents.{name}.{key}"))
        };
        first(&[
            (self.port.is_some(), "port"),
            (self.idle_seconds.is_some(), "idle_seconds"),
            (self.fallback.is_some(), "fallback"),
            (self.daily_cap.is_some(), "daily_cap"),
            (self.notify.is_some(), "notify"),
            (self.helper.is_some(), "helper"),
            (!self.bridges.is_empty(), "bridges"),
            (widens(self.mode), "mode to anything but read-only"),
        ])
        .map(str::to_owned)
        .or_else(|| self.agents.iter().find_map(in_agent))
        .or_else(|| self.route_key_reserved_for_the_user())
    }
}

impl AgentTable {
    /// The adapter of the agent `name`. A stock agent's name is its kind.
    pub fn adapter(&self, name: &AgentId) -> std::result::Result<&'static dyn Adapter, String> {
        check_plain_name("an agent", name.as_str())?;
        let kind = self.kind.as_deref().unwrap_or(name.as_str());
        adapters().iter().copied().find(|adapter| adapter.kind() == kind).ok_or_else(|| {
            let kinds: Vec<_> = adapters().iter().map(|adapter| adapter.kind()).collect();
            format!("agents.{name}.kind must be one of {}", kinds.join(", "))
        })
    }
}

/// Such a name is safe in a path and on a command line.
pub(super) fn check_plain_name(of: &str, name: &str) -> std::result::Result<(), String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    if !(1..=40).contains(&name.len()) || !name.bytes().all(is_plain) {
        return Err(format!("{of}'s name is up to 40 letters, digits, - and _, unlike {name:?}"));
    }
    Ok(())
}
