//! From an agent's config to its program: finding it, checking it, launching it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use loompad_agents::{Launch, Report, Session, Supervisor};
use loompad_protocol::{Agent, AgentCommand, Checkup, Code, Environment, Model, Problem};
use tokio::process::Command;
use tokio::time::timeout;

use crate::Result;
use crate::config::{AgentConfig, Config};
use crate::environment::{find_program, output_of, search_path};

/// How long an agent that is ready gets to list its commands. Some have none, and never say so.
const LISTING_TIME: Duration = Duration::from_secs(10);

impl Config {
    /// Who gets a message when nobody has been chosen: the configured agent, or the first found.
    pub fn first_choice(&self, env: &Environment) -> Result<&AgentConfig> {
        if let Some(name) = &self.default_agent {
            return self.agent(name);
        }
        self.agents.iter().find(|agent| agent.program(env).is_ok()).ok_or_else(|| {
            Problem::new(Code::AgentMissing, format!("found no agent in {}", searched(env)))
                .hint("Install Claude Code, Codex, OpenCode, Gemini CLI or Grok. `loom demo` needs none of them.")
        })
    }
}

impl AgentConfig {
    pub fn describe(&self, env: &Environment) -> Agent {
        Agent {
            name: self.name.clone(),
            kind: self.adapter.kind().to_owned(),
            role: self.role.clone(),
            model: self.model.clone(),
            mode: self.mode,
            program: self.program(env).ok(),
            install: self.adapter.product().map(|product| product.install.to_owned()),
        }
    }

    /// A launch for a new session.
    pub fn launch(
        &self,
        tree: &Path,
        cwd: PathBuf,
        env: &Environment,
        read_only: bool,
    ) -> Result<Launch> {
        if !cwd.is_dir() {
            return Err(Problem::new(
                Code::NotFound,
                format!("the chat's folder {} is gone", cwd.display()),
            )
            .hint(
                "Restore the folder and run `loom retry`, or begin again with `loom chat new`.",
            ));
        }
        let program = self.program(env)?;
        let mut env = self.environment(env);
        // Some agents trust this over their real working directory.
        env.insert("PWD".to_owned(), cwd.to_string_lossy().into_owned());
        let arguments = self.command[1..].to_vec();
        Ok(Launch {
            program,
            arguments,
            tree: tree.to_owned(),
            cwd,
            env,
            read_only,
            resume: None,
            tools: None,
            errand: None,
        })
    }

    pub async fn checkup(&self, env: &Environment) -> Checkup {
        let own_env = self.environment(env);
        let variables = self.adapter.product().map_or(&[][..], |product| product.billing);
        let is_set = |name: &&&str| own_env.get(**name).is_some_and(|value| !value.is_empty());
        let billing = variables.iter().filter(is_set).map(|name| name.to_string()).collect();
        let (version, problem) = match self.version(env).await {
            Ok(version) => (version, None),
            Err(problem) => (None, Some(problem)),
        };
        let untested = version.as_ref().and_then(|it| self.adapter.product()?.untested(it));
        Checkup { agent: self.describe(env), version, untested, billing, problem }
    }

    /// Starts the agent without a prompt, to hear what it offers.
    pub async fn models(&self, supervisor: &Supervisor, launch: Launch) -> Result<Vec<Model>> {
        let (session, mut reports) = Session::spawn(supervisor, self.adapter, launch);
        let mut offered = Err(exited_at_start(&self.name));
        while let Some(report) = reports.recv().await {
            match report {
                Report::Ready { models, .. } => {
                    offered = Ok(models);
                    session.close();
                }
                Report::Closed(Some(problem)) => return offered.or(Err(problem)),
                _ => {}
            }
        }
        offered
    }

    /// Starts the agent without a prompt, to hear its own commands and skills.
    pub async fn commands(
        &self,
        supervisor: &Supervisor,
        launch: Launch,
    ) -> Result<Vec<AgentCommand>> {
        let (session, mut reports) = Session::spawn(supervisor, self.adapter, launch);
        let (mut offered, mut patience) = (Err(exited_at_start(&self.name)), Duration::MAX);
        loop {
            match timeout(patience, reports.recv()).await {
                Ok(Some(Report::Ready { .. })) => {
                    (offered, patience) = (Ok(Vec::new()), LISTING_TIME);
                    session.list_commands();
                }
                Ok(Some(Report::Commands(commands))) => {
                    offered = Ok(commands);
                    session.close();
                }
                Ok(Some(Report::Closed(Some(problem)))) => return offered.or(Err(problem)),
                Ok(Some(_)) => {}
                Ok(None) => return offered,
                Err(_) => session.close(),
            }
        }
    }

    async fn version(&self, env: &Environment) -> Result<Option<String>> {
        let program = self.program(env)?;
        // Of any other program, Loom cannot know what `--version` would do.
        if self.adapter.product().is_none() {
            return Ok(None);
        }
        let mut command = Command::new(&program);
        command.args(&self.command[1..]).arg("--version");
        let output =
            output_of(&mut command, &self.environment(env), b"").await.map_err(|cause| {
                Problem::new(
                    Code::AgentFailed,
                    format!("`{} --version` failed: {cause}", program.display()),
                )
                .hint("Run that yourself to see more, or install the agent again.")
            })?;
        Ok(Some(loompad_store::excerpt(&output)))
    }

    pub fn environment(&self, env: &Environment) -> Environment {
        env.clone().into_iter().chain(self.env.clone()).collect()
    }

    pub fn program(&self, env: &Environment) -> Result<PathBuf> {
        let (name, program) = (&self.name, &self.command[0]);
        let env = self.environment(env);
        find_program(program, &env).ok_or_else(|| {
            let place = if program.contains('/') {
                String::new()
            } else {
                format!(" in {}", searched(&env))
            };
            let configure = format!("`loom config set agents.{name}.command '[\"/path/to/it\"]'`");
            let hint = match self.adapter.product() {
                Some(product) => format!(
                    "Install it with `{}`, or say where it is with {configure}.",
                    product.install
                ),
                None => format!("Say where it is with {configure}."),
            };
            Problem::new(
                Code::AgentMissing,
                format!("cannot start {name}: `{program}` was not found{place}"),
            )
            .hint(hint)
        })
    }
}

pub(crate) fn exited_at_start(agent: &impl std::fmt::Display) -> Problem {
    Problem::new(Code::AgentFailed, format!("{agent} exited before it was ready"))
        .hint("Check it with `loom doctor`.")
}

fn searched(env: &Environment) -> String {
    let folders: Vec<_> =
        search_path(env).iter().map(|folder| folder.display().to_string()).collect();
    if folders.is_empty() { "an empty PATH".to_owned() } else { folders.join(", ") }
}
