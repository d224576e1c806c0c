//! Keeping a chat up to date with a session that the user also works in without Loom.

use std::sync::Arc;

use loompad_protocol::{Body, ChatId, Code, Environment, Problem, RunId, TreeId};
use loompad_store::{Binding, Request};
use loompad_transcripts::{Installation, records_of};
use tokio::sync::oneshot;

use super::sessions::Keeper;
use crate::Result;
use crate::config::AgentConfig;
use crate::project::launching::Setup;
use crate::project::process::Seat;
use crate::project::{Input, ProjectActor, ProjectHandle, stopped};

/// Where a request stands with the reading that comes before its turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::project) enum CatchUp {
    Reading,
    Done,
    /// Two writers would fork the session, so the request gets a new one.
    OpenElsewhere,
}

impl ProjectHandle {
    /// For a chat that is about to be copied. A copy has no sessions, so it could never catch up.
    pub(in crate::project) async fn catch_up(&self, chat: ChatId) -> Result<()> {
        for seat in self.call(move |actor| actor.resting_shared_seats(chat)).await? {
            self.call_and_wait(move |actor| {
                let (reply, read) = oneshot::channel();
                let env = actor.environment(&actor.chat(chat)?.tree);
                actor.read_session(seat, None, &env, |_, _| {
                    _ = reply.send(Ok(()));
                    Ok(())
                })?;
                Ok(read)
            })
            .await?;
        }
        Ok(())
    }
}

impl ProjectActor {
    /// Brings a chat up to date from the session that `seat` is bound to, adding only what Loom has
    /// not recorded, as events of `run` if there is one. A failure becomes a notice in the chat.
    /// `then` runs on the actor afterwards.
    pub(in crate::project) fn read_session(
        &mut self,
        seat: Seat,
        run: Option<RunId>,
        env: &Environment,
        then: impl FnOnce(&mut Self, CatchUp) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let tree = self.chat(seat.chat)?.tree;
        let keeper =
            self.config(&tree).and_then(|it| self.keeper(&tree, it.agent(&seat.agent)?, env));
        let Some(Binding { session, .. }) = self.store().binding(seat.chat, &seat.agent)? else {
            return then(self, CatchUp::Done);
        };
        let (project, host, reader) = (self.handle()?, self.host.clone(), seat.clone());
        let inbox = self.inbox.upgrade().ok_or_else(stopped)?;
        self.jobs += 1;
        tokio::spawn(async move {
            let read = project.off_the_actor(move |project, interest| {
                let Some(Keeper { records, .. }) = keeper? else { return Ok(CatchUp::Done) };
                // The agent says best what becomes of a session that is gone.
                let Some(source) = records.open(&session)? else { return Ok(CatchUp::Done) };
                let read = || {
                    project.read_news(
                        (reader.clone(), run),
                        &session,
                        (&*records, &source),
                        interest,
                    )
                };
                // `loom adopt` may be reading it too, and whoever comes second starts again.
                read().or_else(|it| if it.code == Code::Conflict { read() } else { Err(it) })?;
                let is_open =
                    records.is_open_elsewhere(&session, &source, &|pid| host.supervisor.owns(pid));
                Ok(if is_open { CatchUp::OpenElsewhere } else { CatchUp::Done })
            });
            let outcome: Result<CatchUp> = read.await;
            let report = move |actor: &mut Self| {
                actor.jobs -= 1;
                let outcome = outcome.unwrap_or_else(|problem| {
                    actor.note_unread(&seat, run, &problem);
                    CatchUp::Done
                });
                then(actor, outcome)
            };
            _ = inbox.send(Input::Job(Box::new(report))).await;
        });
        Ok(())
    }

    /// Returns whether the request can go on. If not, it is tried again once a session is read.
    pub(in crate::project) fn is_caught_up(
        &mut self,
        request: &Request,
        setup: &Setup,
    ) -> Result<bool> {
        let env = self.request_environments[&request.id].clone();
        let is_warm = self.processes.contains_key(&Seat::of(request));
        for agent in &setup.config.agents {
            let key = (request.id.clone(), agent.name.clone());
            let seat = Seat { chat: request.chat, agent: agent.name.clone() };
            match self.catch_ups.get(&key) {
                Some(CatchUp::Reading) => return Ok(false),
                None if self.is_shared_with_user(&seat)? => {}
                _ => continue,
            }
            // That would add seconds to each turn, so the chat lags until an agent is next started.
            let keeper = self.keeper(&request.tree, agent, &env)?;
            if keeper.is_none_or(|it| it.records.is_slow() && is_warm) {
                continue;
            }
            self.catch_ups.insert(key.clone(), CatchUp::Reading);
            let is_needed = seat == Seat::of(request);
            self.read_session(seat.clone(), None, &env, move |actor, outcome| {
                actor.queue_is_stale = true;
                let Some(state) = actor.catch_ups.get_mut(&key) else { return Ok(()) };
                *state = outcome;
                if is_needed && outcome == CatchUp::OpenElsewhere {
                    let text = format!("{}'s session is still open elsewhere.", seat.agent);
                    actor.journal.record(seat.event(None, Body::Notice { text }));
                    actor.processes.get_mut(&seat).into_iter().for_each(|process| process.close());
                }
                Ok(())
            })?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether the seat's session was adopted, or opened in the agent's own UI. Loom reads no other.
    pub(in crate::project) fn is_shared_with_user(
        &self,
        Seat { chat, agent }: &Seat,
    ) -> Result<bool> {
        let Some(binding) = self.store().binding(*chat, agent)? else { return Ok(false) };
        Ok(self.store().mark(*chat, agent, &binding.session)?.is_some())
    }

    /// A session that has a request open is left to that, which reads it itself.
    fn resting_shared_seats(&self, chat: ChatId) -> Result<Vec<Seat>> {
        let (open, mut seats) = (self.store().open_requests()?, Vec::new());
        // A fault in the config is for the next turn to report.
        let Ok(config) = self.config(&self.chat(chat)?.tree) else { return Ok(seats) };
        for agent in &config.agents {
            let seat = Seat { chat, agent: agent.name.clone() };
            if self.is_shared_with_user(&seat)? && open.iter().all(|it| Seat::of(it) != seat) {
                seats.push(seat);
            }
        }
        Ok(seats)
    }

    /// `None` if Loom cannot read the agent's sessions.
    pub(super) fn keeper(
        &self,
        tree: &TreeId,
        agent: &AgentConfig,
        env: &Environment,
    ) -> Result<Option<Keeper>> {
        // Claude Code's files can be read without it, as where only an editor has it.
        let program = agent.program(env).map(|path| path.to_string_lossy().into_owned());
        let command = program.map(|it| [&[it], &agent.command[1..]].concat()).unwrap_or_default();
        let (top, scratch) = (self.tree(tree)?.path, self.incoming_folder()?);
        let installation = Installation { command, env: agent.environment(env), top, scratch };
        let records = records_of(agent.adapter.kind(), installation);
        Ok(records.map(|records| Keeper { agent: agent.name.clone(), records: Arc::from(records) }))
    }

    fn note_unread(&mut self, seat: &Seat, run: Option<RunId>, problem: &Problem) {
        if self.chat(seat.chat).is_ok() {
            let text = format!(
                "The chat may lack what was done in {}'s own session: {problem}.",
                seat.agent
            );
            self.journal.record(seat.event(run, Body::Notice { text }));
        }
    }
}
