//! Trying an agent out in a scratch folder, where it needs no baton and leaves nothing in a log.

use std::time::Duration;

use loompad_agents::{Abilities, Ending, Launch, Report, Resume, Session, Turn};
use loompad_protocol::{
    AgentId, Channel, Code, NewTrial, Problem, Reply, Trial, TrialTurn, TurnOptions,
};
use loompad_store::{excerpt, mask_secrets};
use tokio::sync::mpsc::Receiver;

use super::{Engine, Surroundings};
use crate::config::AgentConfig;
use crate::project::prompt_id;
use crate::roster::exited_at_start;
use crate::{Result, random_hex};

const TURN_PATIENCE: Duration = Duration::from_secs(120);
const QUESTION: &str = "Reply with the check word and nothing else. Use no tools.";

/// An agent that has completed its handshake.
struct Applicant {
    session: Session,
    reports: Receiver<Report>,
    native: String,
    models: usize,
    abilities: Abilities,
}

impl Engine {
    /// A handshake that fails is an error. A turn that fails is part of the answer.
    pub async fn try_agent(&self, name: &AgentId, trial: NewTrial) -> Result<Trial> {
        let Surroundings { config, env, .. } = self.surroundings(trial.origin).await?;
        let agent = config.agent(name)?;
        let scratch = tempfile::tempdir().and_then(|it| Ok((it.path().canonicalize()?, it)));
        let (folder, _scratch) = scratch.map_err(|error| {
            Problem::new(Code::Storage, format!("cannot make a scratch folder: {error}"))
        })?;
        let tools = Some(self.host.tools.clone());
        let launch = Launch { tools, ..agent.launch(&folder, folder.clone(), &env, false)? };

        let mut applicant = self.start_applicant(agent, launch.clone()).await?;
        let mut turn = if trial.turn { Some(applicant.take_turn(agent).await) } else { None };
        let (models, Abilities { steering, images, tools }) =
            (applicant.models, applicant.abilities);
        let session = applicant.close().await;

        if let Some(turn) = turn.as_mut().filter(|turn| turn.problem.is_none()) {
            let resume = Resume { session: session.clone(), spent: turn.usage, unsettled: None };
            let launch = Launch { resume: Some(resume), ..launch.clone() };
            turn.resumed = self.session_of(agent, launch).await == Some(session);
        }
        let read_only =
            self.session_of(agent, Launch { read_only: true, ..launch }).await.is_some();
        Ok(Trial { models: models as u32, images, steering, tools, read_only, turn })
    }

    /// The session that the agent opens when it is started so, if it does.
    async fn session_of(&self, agent: &AgentConfig, launch: Launch) -> Option<String> {
        Some(self.start_applicant(agent, launch).await.ok()?.close().await)
    }

    async fn start_applicant(&self, agent: &AgentConfig, launch: Launch) -> Result<Applicant> {
        let (session, mut reports) = Session::spawn(&self.host.supervisor, agent.adapter, launch);
        loop {
            match reports.recv().await {
                Some(Report::Ready { session: native, models, abilities }) => {
                    let models = models.len();
                    return Ok(Applicant { session, reports, native, models, abilities });
                }
                Some(Report::Closed(Some(problem))) => return Err(agent.outside_a_chat(problem)),
                Some(_) => {}
                None => return Err(exited_at_start(&agent.name)),
            }
        }
    }
}

impl Applicant {
    async fn take_turn(&mut self, agent: &AgentConfig) -> TrialTurn {
        let word = format!("loom-{}", random_hex::<3>());
        let (model, effort) = (agent.model.clone(), agent.effort.clone());
        self.session.prompt(Turn {
            id: prompt_id(&self.native, 0),
            packet: format!("This is a test of the connection. The check word is {word}.\n"),
            text: QUESTION.to_owned(),
            options: TurnOptions { model, effort, ..TurnOptions::default() },
            native: false,
            images: Vec::new(),
        });
        let mut turn = TrialTurn::default();
        let ending = tokio::time::timeout(TURN_PATIENCE, self.listen(&mut turn)).await;
        let overdue = format!("the turn did not end within {} seconds", TURN_PATIENCE.as_secs());
        let problem = ending.unwrap_or(Err(Problem::new(Code::Silent, overdue))).err();
        TrialTurn {
            problem: problem.map(|problem| agent.outside_a_chat(problem)),
            read_packet: turn.reply.contains(&word),
            reply: excerpt(&mask_secrets(&turn.reply)),
            ..turn
        }
    }

    async fn listen(&mut self, turn: &mut TrialTurn) -> Result<()> {
        loop {
            match self.reports.recv().await {
                Some(Report::Text { channel: Channel::Message, text }) => turn.reply = text,
                Some(Report::Usage(usage)) => turn.usage += usage,
                Some(Report::Approval { key, .. } | Report::Question { key, .. }) => {
                    self.session.reply(key, Reply::Deny { reason: None });
                }
                Some(Report::TurnEnded(Ending::Completed)) => return Ok(()),
                Some(Report::Stalled(problem) | Report::TurnEnded(Ending::Failed(problem))) => {
                    return Err(problem);
                }
                Some(Report::TurnEnded(Ending::Interrupted)) | None => {
                    return Err(Problem::new(Code::AgentFailed, "it stopped before it answered"));
                }
                Some(_) => {}
            }
        }
    }

    /// Returns its session's id, once it is gone.
    async fn close(mut self) -> String {
        self.session.close();
        while self.reports.recv().await.is_some() {}
        self.native
    }
}
