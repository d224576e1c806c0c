//! Starting agents' processes, for a request or ahead of one.

use std::sync::Arc;

use loompad_agents::{Launch, Resume, Session};
use loompad_protocol::{Chat, Environment, Mode, RequestId, RunId};
use sha2::{Digest, Sha256};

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
        let agent = config.agent(&seat.agent)?.clone();
        let tree = self.tree(&chat.tree)?.path;
        let cwd = tree.components().chain(chat.folder.components()).collect();
        let launch = agent.launch(&tree, cwd, env, !mode.writes())?;
        Ok(Setup { chat, config, agent, launch })
    }

    /// Has an agent ready before its message comes. This costs no model call.
    pub(super) fn warm_up(&mut self, seat: Seat, setup: Setup) -> Result<()> {
        let is_taken = self.processes.contains_key(&seat)
            || self.visitors.values().any(|visitor| visitor.seat == seat);
        if self.phase == Phase::Serving && !is_taken {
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
        let resume = self.store().binding(seat.chat, &seat.agent)?.map(|binding| Resume {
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

/// A version 4 UUID in form. It follows from an event's id, so it can be looked for after a crash.
pub(crate) fn prompt_id(session: &str, event: i64) -> String {
    let hex = hex::encode(Sha256::digest(format!("{session} {event}")));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..32])
}
