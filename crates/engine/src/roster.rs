//! From an agent's config to its program: finding it, and launching it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use loompad_agents::{Launch, Report, Session, Supervisor, outside_a_chat};
use loompad_protocol::{Agent, AgentCommand, Code, Environment, Model, Problem};
use tokio::time::timeout;

use crate::Result;
use crate::config::{AgentConfig, Config};
use crate::environment::{find_program, search_path};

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
                Report::Closed(Some(problem)) => {
                    return offered.or(Err(self.outside_a_chat(problem)));
                }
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
                Ok(Some(Report::Closed(Some(problem)))) => {
                    return offered.or(Err(self.outside_a_chat(problem)));
                }
                Ok(Some(_)) => {}
                Ok(None) => return offered,
                Err(_) => session.close(),
            }
        }
    }

    pub fn environment(&self, env: &Environment) -> Environment {
        env.clone().into_iter().chain(self.env.clone()).collect()
    }

    pub fn program(&self, env: &Environment) -> Result<PathBuf> {
        let (program, env) = (&self.command[0], self.environment(env));
        find_program(program, &env).ok_or_else(|| {
            let mut problem = self.missing();
            if !program.contains('/') {
                problem.message += &format!(" in {}", searched(&env));
            }
            problem
        })
    }

    pub fn missing(&self) -> Problem {
        let (name, program) = (&self.name, &self.command[0]);
        let configure = format!("`loom config set agents.{name}.command '[\"/path/to/it\"]'`");
        let hint = match self.adapter.product() {
            Some(product) => {
                format!(
                    "Install it with `{}`, or say where it is with {configure}.",
                    product.install
                )
            }
            None => format!("Say where it is with {configure}."),
        };
        Problem::new(Code::AgentMissing, format!("cannot start {name}: `{program}` was not found"))
            .hint(hint)
    }

    /// For a problem of a process that served no request.
    pub fn outside_a_chat(&self, problem: Problem) -> Problem {
        outside_a_chat(problem, &format!("loom agent check {}", self.name))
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
