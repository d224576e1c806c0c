//! Runs in which the user works in an agent's own terminal UI.
//!
//! Such a request queues like any other, and its packet goes into the session without a model call.
//! Then Loom's process of the agent gives way to the UI. When that exits, the run is read from the
//! session's own record, and ends like any other.

use loompad_agents::{Ending, Invocation, Launch, Loan};
use loompad_protocol::{
    Body, ChatId, Code, Dispatch, Mode, OpenQuery, Opening, Problem, RequestId, RunId, TurnOptions,
    Usage,
};
use loompad_store::{NewEvent, Request};
use tokio::sync::{mpsc, oneshot};

use super::endings::Conclusion;
use super::process::Seat;
use super::runs::ENVIRONMENT_GRACE;
use super::{Input, ProjectActor};
use crate::footprint::Footprint;
use crate::{Result, input, now};

/// A client that has asked for a terminal UI. Dropping it sends the client away.
pub(super) struct Visitor {
    pub seat: Seat,
    steps: mpsc::Sender<Opening>,
    /// The UI's processes and its run, once the client has been told to start it.
    inside: Option<(Loan, Conclusion)>,
    _dismissal: oneshot::Sender<()>,
}

impl Visitor {
    pub fn owns(&self, pid: u32) -> bool {
        self.inside.as_ref().is_some_and(|(loan, _)| loan.includes(pid))
    }
}

impl ProjectActor {
    /// The request lasts until the caller drops the receiver, or finds it closed.
    pub fn open_native_ui(
        &mut self,
        chat: ChatId,
        OpenQuery { agent, budget }: OpenQuery,
    ) -> Result<mpsc::Receiver<Opening>> {
        let dispatch = Dispatch { budget, fallback: Some(Vec::new()), ..Dispatch::default() };
        input::check_dispatch(&dispatch)?;
        let chat = self.chat(chat)?;
        let agent = self.choose_agent(&chat, agent.as_ref())?;
        if !agent.adapter.has_native_ui() {
            let message = format!("Loom cannot open {}'s own terminal UI", agent.name);
            return Err(Problem::new(Code::Invalid, message)
                .hint("That works with Claude Code, Codex and OpenCode."));
        }
        self.give_way(chat.id, "you opened an agent's own UI")?;
        // The UI keeps to the user's own settings and not to Loom's modes, so it counts as a writer.
        let usual = self.usual_options(chat.id, &agent)?;
        let options = TurnOptions { mode: Mode::Edit, native_ui: true, ..usual };
        let asked = vec![NewEvent::in_chat(chat.id, Body::NativeUiAsked).agent(&agent.name)];
        let (project, message) = (self.handle()?, self.journal.next_id()?);
        let request = self.enqueue(asked, &chat, &agent.name, message, options, dispatch)?;

        let (id, seat) = (request.id.clone(), Seat::of(&request));
        let ((steps, receiver), (_dismissal, dismissed)) = (mpsc::channel(2), oneshot::channel());
        _ = steps.try_send(Opening::Queued(self.acknowledge(request)?));
        let visitor = Visitor { seat, steps: steps.clone(), inside: None, _dismissal };
        self.visitors.insert(id.clone(), visitor);
        tokio::spawn(async move {
            let leave = move |actor: &mut Self| actor.end_visit(&id, Ending::Completed);
            tokio::select! {
                () = steps.closed() => drop(project.call(leave).await),
                _ = dismissed => {}
            }
        });
        Ok(receiver)
    }

    /// Has the client start the UI. Loom's own process must be gone, or two would write the session.
    pub(super) fn hand_over(
        &mut self,
        launch: Launch,
        invocation: Invocation,
        conclusion: Conclusion,
    ) -> Result<()> {
        let visitor = self.visitors.get_mut(&conclusion.request.id);
        let ending = match visitor.map(|it| (it, self.host.supervisor.lend(launch, invocation))) {
            Some((visitor, Ok((ui, loan)))) => {
                _ = visitor.steps.try_send(Opening::Ready(ui));
                visitor.inside = Some((loan, conclusion));
                return Ok(());
            }
            Some((_, Err(error))) => Ending::Failed(Problem::new(Code::Storage, error)),
            None => Ending::Interrupted,
        };
        self.conclude(Conclusion { ending, ..conclusion }, Footprint::new(now()))
    }

    /// Sends the client away, and ends the run once the UI and all that it started are gone.
    pub(super) fn end_visit(&mut self, id: &RequestId, ending: Ending) -> Result<()> {
        let Some(visitor) = self.visitors.remove(id) else { return Ok(()) };
        let Some((loan, conclusion)) = visitor.inside else {
            // That fails for a run whose packet is on its way, which ends in `hand_over`.
            _ = self.cancel(id);
            return Ok(());
        };
        self.record_visit(loan.reclaim(), Conclusion { ending, ..conclusion })
    }

    /// Ends a run whose UI went with an earlier daemon.
    pub(super) fn recover_visit(&mut self, request: Request, run: RunId) -> Result<()> {
        let text = "The daemon died while the agent's own UI was open.".to_owned();
        let (ending, usage) = (Ending::Interrupted, Usage::default());
        let last_words = vec![Body::Notice { text }];
        // The user's environment says where the agent keeps its sessions.
        let grace = tokio::time::sleep_until((self.host.started + ENVIRONMENT_GRACE).into());
        let conclusion = Conclusion { request, run, ending, usage, last_words, in_doubt: false };
        self.record_visit(grace, conclusion)
    }

    fn record_visit(
        &mut self,
        after: impl Future<Output = ()> + Send + 'static,
        conclusion: Conclusion,
    ) -> Result<()> {
        let record = move |actor: &mut Self| {
            let Conclusion { request, run, .. } = &conclusion;
            let env = actor.request_environments.get(&request.id).cloned();
            let env = env.unwrap_or_else(|| actor.environment(&request.tree));
            actor.read_session(Seat::of(request), Some(*run), &env, |actor, _| {
                let (footprint, _) = actor.retrace(conclusion.request.chat, conclusion.run)?;
                actor.conclude(conclusion, footprint)
            })
        };
        let inbox = self.inbox.upgrade().ok_or_else(super::stopped)?;
        self.jobs += 1;
        tokio::spawn(async move {
            after.await;
            let job = Input::Job(Box::new(move |actor| {
                actor.jobs -= 1;
                record(actor)
            }));
            _ = inbox.send(job).await;
        });
        Ok(())
    }
}
