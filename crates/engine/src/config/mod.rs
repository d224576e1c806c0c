//! Settings: the user's `config.toml`, and over it a tree's `.loom/config.toml`.
//!
//! Both are read afresh for each use, so an edit needs no restart.

mod bridge;
pub(crate) mod edit;
mod file;
mod helper;
mod routes;

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::time::Duration;

use loompad_agents::{Adapter, Checker, Supervisor, adapters};
use loompad_brain::Budget;
use loompad_protocol::{AgentId, CHECKER, Code, Environment, Mode, Problem, Setting, Unit};

pub(crate) use self::bridge::BridgeConfig;
pub(crate) use self::file::Notify;
use self::file::{AgentTable, ConfigFile};
pub(crate) use self::helper::HelperConfig;
use self::routes::RoleTable;
pub(crate) use self::routes::{RouteTable, StepTable};
use crate::Result;

const DEFAULT_IDLE_SECONDS: u32 = 600;

pub(crate) struct Config {
    pub default_agent: Option<AgentId>,
    pub port: Option<u16>,
    pub idle: Duration,
    pub target: u32,
    pub ceiling: Option<u32>,
    pub fallback: Vec<AgentId>,
    pub daily_caps: Vec<(Unit, f64)>,
    pub notify: Notify,
    pub helper: HelperConfig,
    /// The stock agents first.
    pub agents: Vec<AgentConfig>,
    pub routes: BTreeMap<String, RouteTable>,
    pub roles: BTreeMap<String, RoleTable>,
    pub bridges: Vec<BridgeConfig>,
}

#[derive(Clone)]
pub(crate) struct AgentConfig {
    pub name: AgentId,
    pub adapter: &'static dyn Adapter,
    pub role: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Mode,
    /// The program and its first arguments. Never empty.
    pub command: Vec<String>,
    pub env: Environment,
}

pub(crate) fn user_file(home: &Path) -> PathBuf {
    home.join("config.toml")
}

fn shared_file(tree: &Path) -> PathBuf {
    tree.join(".loom/config.toml")
}

impl Config {
    pub fn load(home: &Path, tree: Option<&Path>) -> Result<Self> {
        let mut config = Self::from_user(&ConfigFile::read(user_file(home))?)?;
        if let Some(tree) = tree {
            config.overlay(&ConfigFile::read(shared_file(tree))?)?;
        }
        Ok(config)
    }

    pub fn agent(&self, name: &AgentId) -> Result<&AgentConfig> {
        self.agents.iter().find(|agent| agent.name == *name).ok_or_else(|| {
            if self.bridges.iter().any(|bridge| bridge.name == name.as_str()) {
                let message = format!("{name} is a bridge, so it can never hold the baton");
                return Problem::new(Code::Invalid, message)
                    .hint("Talk to its agent in the IDE, where it can read its brief.");
            }
            let names: Vec<_> = self.agents.iter().map(|agent| agent.name.as_str()).collect();
            Problem::new(Code::NotFound, format!("there is no agent named {name}")).hint(format!(
                "Choose one of {}, or add it with `loom agent add`.",
                names.join(", ")
            ))
        })
    }

    fn from_user(file: &ConfigFile) -> Result<Self> {
        let values = file.values()?;
        let mode = values.mode.unwrap_or_default();
        let stock = adapters().iter().filter(|adapter| adapter.product().is_some());
        let mut agents: Vec<_> =
            stock.map(|&adapter| AgentConfig::new(adapter.kind().into(), adapter, mode)).collect();
        for (name, table) in values.agents {
            let adapter = table.adapter(&name).map_err(|cause| file.problem(cause))?;
            let mut agent = AgentConfig::new(name, adapter, mode);
            agent.apply(table);
            if agent.command.is_empty() {
                let (name, kind) = (&agent.name, adapter.kind());
                return Err(
                    file.problem(format!("agents.{name} is of kind {kind}, so it needs a command"))
                );
            }
            put(&mut agents, agent);
        }
        let mut bridges = Vec::new();
        for (name, table) in values.bridges {
            if agents.iter().any(|agent| agent.name.as_str() == name) {
                return Err(file.problem(format!("{name} is the name of an agent and a bridge")));
            }
            bridges.push(table.resolve(name).map_err(|cause| file.problem(cause))?);
        }
        let cap = values.daily_cap.unwrap_or_default();
        if cap.usd.is_some_and(|usd| !(0.0..f64::INFINITY).contains(&usd)) {
            return Err(file.problem("daily_cap.usd must be a number of dollars, 0 or more"));
        }
        let caps = [(Unit::Usd, cap.usd), (Unit::Tokens, cap.tokens.map(|tokens| tokens as f64))];
        let config = Self {
            daily_caps: caps.into_iter().filter_map(|(unit, cap)| Some((unit, cap?))).collect(),
            fallback: values.fallback.unwrap_or_default(),
            notify: values.notify.unwrap_or_default(),
            helper: values.helper.unwrap_or_default(),
            default_agent: values.agent,
            port: values.port,
            idle: Duration::from_secs(values.idle_seconds.unwrap_or(DEFAULT_IDLE_SECONDS).into()),
            target: values.packet.target.map_or(Budget::DEFAULT_TARGET, Into::into),
            ceiling: values.packet.ceiling.map(Into::into),
            agents,
            routes: values.routes,
            roles: values.roles,
            bridges,
        };
        config.check_helper().map_err(|cause| file.problem(cause))?;
        config.check_agents(config.default_agent.iter().chain(&config.fallback), file)?;
        Ok(config)
    }

    /// A checkout can come from anyone, so its file can describe and narrow, and nothing more.
    fn overlay(&mut self, file: &ConfigFile) -> Result<()> {
        let values = file.values()?;
        if let Some(key) = values.key_reserved_for_the_user() {
            return Err(file.problem(format!("a checkout's config cannot set {key}")).hint(
                "Remove it there. If you want it, set it in your own file with `loom config set`.",
            ));
        }
        for (name, table) in values.agents {
            let mut agent = match self.agent(&name) {
                Ok(agent)
                    if table.kind.as_ref().is_none_or(|kind| kind == agent.adapter.kind()) =>
                {
                    agent.clone()
                }
                Ok(_) => {
                    return Err(file.problem(format!("agents.{name} is already of another kind")));
                }
                // A new instance starts from the user's settings for its kind, limits included.
                Err(_) => {
                    let kind = table.adapter(&name).map_err(|cause| file.problem(cause))?.kind();
                    let base = self.agent(&kind.into()).map_err(|_| {
                        file.problem(format!(
                            "agents.{name} needs a command, which only your own config can give"
                        ))
                    })?;
                    AgentConfig { name, role: None, ..base.clone() }
                }
            };
            agent.apply(table);
            put(&mut self.agents, agent);
        }
        if let Some(mode) = values.mode {
            self.agents.iter_mut().for_each(|agent| agent.mode = mode);
        }
        // The user's own come last, so that a checkout cannot take the check out of one.
        self.routes = values.routes.into_iter().chain(mem::take(&mut self.routes)).collect();
        self.roles = values.roles.into_iter().chain(mem::take(&mut self.roles)).collect();
        self.default_agent = values.agent.or(self.default_agent.take());
        self.target = values.packet.target.map_or(self.target, Into::into);
        self.ceiling = values.packet.ceiling.map(Into::into).or(self.ceiling);
        self.check_agents(&self.default_agent, file)
    }

    fn check_agents<'a>(
        &self,
        names: impl IntoIterator<Item = &'a AgentId>,
        file: &ConfigFile,
    ) -> Result<()> {
        names.into_iter().try_for_each(|name| {
            self.agent(name)
                .map(drop)
                .map_err(|it| Problem { hint: it.hint.clone(), ..file.problem(it) })
        })
    }
}

impl AgentConfig {
    /// What runs a route's check.
    pub fn checker(supervisor: &Supervisor) -> Self {
        Self { command: supervisor.checker(), ..Self::new(CHECKER.into(), &Checker, Mode::Edit) }
    }

    fn new(name: AgentId, adapter: &'static dyn Adapter, mode: Mode) -> Self {
        let command = adapter.product().iter().map(|product| product.program.to_owned()).collect();
        Self {
            name,
            adapter,
            role: None,
            model: None,
            effort: None,
            mode,
            command,
            env: Environment::new(),
        }
    }

    fn apply(&mut self, table: AgentTable) {
        self.role = table.role.or(self.role.take());
        self.model = table.model.or(self.model.take());
        self.effort = table.effort.or(self.effort.take());
        self.mode = table.mode.unwrap_or(self.mode);
        self.env.extend(table.env.unwrap_or_default());
        if let Some(command) = table.command {
            self.command = command;
        }
    }
}

fn put(agents: &mut Vec<AgentConfig>, agent: AgentConfig) {
    match agents.iter_mut().find(|known| known.name == agent.name) {
        Some(known) => *known = agent,
        None => agents.push(agent),
    }
}

/// Every setting in force, with the file that it comes from.
pub(crate) fn settings(home: &Path, tree: Option<&Path>) -> Result<Vec<Setting>> {
    Config::load(home, tree)?;
    let helper = HelperConfig::default();
    let defaults = [
        ("mode", Mode::default().to_string()),
        ("helper.enabled", false.to_string()),
        ("helper.daily_calls", helper.daily_calls.to_string()),
        ("helper.daily_tokens", helper.daily_tokens.to_string()),
        ("helper.timeout_seconds", helper.timeout_seconds.to_string()),
        ("idle_seconds", DEFAULT_IDLE_SECONDS.to_string()),
        ("notify.desktop", Notify::default().desktop.to_string()),
        ("packet.target", Budget::DEFAULT_TARGET.to_string()),
    ];
    let mut settings =
        Vec::from(defaults.map(|(key, value)| Setting { key: key.to_owned(), value, file: None }));
    for path in [Some(user_file(home)), tree.map(shared_file)].into_iter().flatten() {
        for setting in ConfigFile::read(path)?.settings() {
            settings.retain(|earlier| earlier.key != setting.key);
            settings.push(setting);
        }
    }
    settings.sort_by(|a, b| a.key.cmp(&b.key));
    Ok(settings)
}

#[cfg(test)]
mod tests;
