//! What can be told of each agent without a model call.

use std::path::Path;
use std::time::Duration;

use futures_util::future::{join, join_all};
use loompad_agents::{SignInCheck, outside_a_chat};
use loompad_protocol::{Checkup, Code, Environment, Origin, Problem};
use tokio::process::Command;
use tokio::task::block_in_place;
use tokio::time::timeout;

use super::{Engine, Surroundings};
use crate::Result;
use crate::config::AgentConfig;
use crate::environment::{output_of, run_briefly, search_path};

/// An agent that is slower than this is not known to be signed out.
const HANDSHAKE_TIME: Duration = Duration::from_secs(20);

impl Engine {
    pub async fn checkups(&self, origin: Origin) -> Result<Vec<Checkup>> {
        let here = self.surroundings(origin).await?;
        Ok(join_all(here.config.agents.iter().map(|agent| self.checkup(agent, &here))).await)
    }

    async fn checkup(&self, agent: &AgentConfig, here: &Surroundings) -> Checkup {
        let (env, product) = (agent.environment(&here.env), agent.adapter.product());
        let variables = product.map_or(&[][..], |product| product.billing);
        let is_set = |name: &&&str| env.get(**name).is_some_and(|value| !value.is_empty());
        let mut checkup = Checkup {
            agent: agent.describe(&here.env),
            version: None,
            untested: None,
            billing: variables.iter().filter(is_set).map(|name| name.to_string()).collect(),
            searched: Vec::new(),
            problem: None,
        };
        let Some(program) = &checkup.agent.program else {
            let is_a_path = agent.command[0].contains('/');
            let searched = if is_a_path { Vec::new() } else { search_path(&env) };
            return Checkup { searched, problem: Some(agent.missing()), ..checkup };
        };
        // Of any other program, Loom cannot know what `--version` would do.
        let Some(product) = product else { return checkup };
        match join(version(agent, program, &env), self.is_signed_out(agent, here)).await {
            (Err(problem), _) => checkup.problem = Some(problem),
            (Ok(version), is_signed_out) => {
                checkup.untested = product.untested(&version);
                checkup.version = Some(version);
                checkup.problem =
                    is_signed_out.then(|| outside_a_chat(product.signed_out(), "loom doctor"));
            }
        }
        checkup
    }

    /// Asked in the user's folder, whose settings may hold the key.
    async fn is_signed_out(&self, agent: &AgentConfig, here: &Surroundings) -> bool {
        let Surroundings { site, env, .. } = here;
        let Ok(launch) = agent.launch(&site.top, site.cwd.clone(), env, true) else { return false };
        match block_in_place(|| agent.adapter.sign_in_check(&launch)) {
            Some(SignInCheck::Handshake) => {
                let handshake = agent.models(&self.host.supervisor, launch);
                let result = timeout(HANDSHAKE_TIME, handshake).await;
                matches!(result, Ok(Err(Problem { code: Code::SignedOut, .. })))
            }
            Some(SignInCheck::Command { arguments, signed_out }) => {
                let mut command = Command::new(&launch.program);
                command.args(&launch.arguments).args(arguments).current_dir(&launch.cwd);
                let output = run_briefly(&mut command, &launch.env, b"").await;
                output.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains(signed_out))
            }
            None => false,
        }
    }
}

async fn version(agent: &AgentConfig, program: &Path, env: &Environment) -> Result<String> {
    let mut command = Command::new(program);
    command.args(&agent.command[1..]).arg("--version");
    let output = output_of(&mut command, env, b"").await.map_err(|cause| {
        let message = format!("`{} --version` failed: {cause}", program.display());
        Problem::new(Code::AgentFailed, message)
            .hint("Run that yourself to see more, or install the agent again.")
    })?;
    Ok(loompad_store::excerpt(&output))
}
