//! Starting agents' processes, for a request or ahead of one.

use std::sync::Arc;

use loompad_agents::{Launch, Resume, Session};
use loompad_protocol::{CHECKER, Chat, Environment, Mode, RequestId, RunId};
use loompad_transcripts::PROMPT_SIGNATURE;
use sha2::{Digest, Sha256};

use super::imports::CatchUp;
use super::process::{Process, Seat};
use super::{Input, Phase, ProjectActor};
use crate::Result;
use crate::config::{AgentConfig, Config};

/// An agent in a chat, and how the config and the user's environment would start it now.
pub(super) struct Setup {
    pub chat: Chat,
    pub config: Config,
    pub agent: AgentConfig,
    pub launch: Launch,
}

impl ProjectActor {
    pub(super) fn setup(&self, seat: &Seat, mode: Mode, env: &Arc<Environment>) -> Result<Setup> {
        let chat = self.chat(seat.chat)?;
        let config = self.config(&chat.tree)?;
        let agent = match seat.agent.as_str() {
            CHECKER => AgentConfig::checker(&self.host.supervisor),
            _ => config.agent(&seat.agent)?.clone(),
        };
        let tree = self.tree(&chat.tree)?.path;
        let cwd = tree.components().chain(chat.folder.components()).collect();
        let launch = agent.launch(&tree, cwd, env, !mode.writes())?;
        Ok(Setup { chat, config, agent, launch })
    }

    /// Has an agent ready before its message comes. This costs no model call.
    pub(super) fn warm_up(&mut self, seat: Seat, setup: Setup) -> Result<()> {
        let is_taken = self.processes.contains_key(&seat)
            || self.visitors.values().any(|visitor| visitor.seat == seat);
        // Such a session may be open elsewhere, which only its next request finds out.
        if self.phase == Phase::Serving && !is_taken && !self.is_shared_with_user(&seat)? {
            self.spawn(seat, setup, None, None)?;
        }
        Ok(())
    }

    /// Starts the agent on its session. It first says whether that has the prompt of `doubted`.
    pub(super) fn spawn(
        &mut self,
        seat: Seat,
        Setup { chat, config, agent, launch }: Setup,
        request: Option<RequestId>,
        doubted: Option<RunId>,
    ) -> Result<()> {
        let state = request.clone().and_then(|id| self.catch_ups.get(&(id, seat.agent.clone())));
        let binding = self.store().binding(seat.chat, &seat.agent)?;
        let resume =
            binding.filter(|_| state != Some(&CatchUp::OpenElsewhere)).map(|binding| Resume {
                unsettled: doubted.map(|run| prompt_id(&binding.session, run.0)),
                session: binding.session,
                spent: binding.spent,
            });
        let launch = Launch { resume, tools: Some(self.host.tools.clone()), ..launch };
        let Some(inbox) = self.inbox.upgrade() else { return Ok(()) };
        tracing::info!(agent = %seat.agent, chat = %seat.chat, program = ?launch.program, "starting");
        let (session, mut reports) =
            Session::spawn(&self.host.supervisor, agent.adapter, launch.clone());
        let process = Process::new(session, launch, chat.tree, config.idle);
        self.processes.insert(seat.clone(), Process { started_for: request, ..process });
        tokio::spawn(async move {
            while let Some(report) = reports.recv().await
                && inbox.send(Input::Report(seat.clone(), report)).await.is_ok()
            {}
        });
        Ok(())
    }
}

/// A version 4 UUID in form. It follows from an event's id, so it can be looked for after a crash,
/// and its end tells Loom's prompts from the user's in the agent's own record.
pub(crate) fn prompt_id(session: &str, event: i64) -> String {
    let hex = hex::encode(Sha256::digest(format!("{session} {event}")));
    let (first, second, third, fourth) = (&hex[..8], &hex[8..12], &hex[13..16], &hex[17..20]);
    format!("{first}-{second}-4{third}-8{fourth}-{}{PROMPT_SIGNATURE}", &hex[20..24])
}
