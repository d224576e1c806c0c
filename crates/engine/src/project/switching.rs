//! Changing course during a run: interrupts, steering, stalls and fallbacks.

use loompad_agents::Ending;
use loompad_protocol::{
    AgentId, Body, ChatId, Code, Delivery, Mode, Problem, Reason, RequestId, RunId, TurnOptions,
};
use loompad_store::{NewEvent, Request, Stage};

use super::ProjectActor;
use super::launching::prompt_id;
use super::process::Seat;
use crate::config::AgentConfig;
use crate::schedule::startable;
use crate::{Result, random_hex};

const INTERRUPTED: &str = "you interrupted it";

impl ProjectActor {
    /// Asks the chat's run to stop. One whose agent is still starting ends at once.
    pub(super) fn interrupt(&mut self, chat: ChatId) -> Result<Option<Request>> {
        self.chat(chat)?;
        let stopped = self.stop_runs(|request| request.chat == chat)?.pop();
        Ok(stopped.or(self.give_way(chat, INTERRUPTED)?))
    }

    /// Stops the runs that `request` would have to wait for.
    pub(super) fn cut_in(&mut self, request: &Request) -> Result<()> {
        let writes_here =
            |other: &Request| other.tree == request.tree && other.options.mode.writes();
        let is_in_the_way = |other: &Request| {
            other.id != request.id
                && (other.chat == request.chat || (writes_here(request) && writes_here(other)))
        };
        let stopped = self.stop_runs(is_in_the_way)?;
        (stopped.iter().chain([request]))
            .try_for_each(|it| self.give_way(it.chat, INTERRUPTED).map(drop))
    }

    /// Puts a queued request into the run of its chat, or else says why it has to wait.
    pub(super) fn steer(&mut self, request: &Request, asked_for: &TurnOptions) -> Result<()> {
        let open = self.store().open_requests()?;
        let mut others =
            open.iter().filter(|other| other.chat == request.chat && other.id != request.id);
        let Some(ahead) = others.rfind(|other| other.stage != Stage::Steering) else {
            return Ok(());
        };
        let (seat, prompt) = (Seat::of(request), self.prompt(request.message)?);
        let process = self.processes.get_mut(&seat).filter(|_| Seat::of(ahead) == seat);
        let obstacle = match process {
            _ if !matches!(ahead.stage, Stage::Running { .. }) => {
                "an earlier message has yet to start"
            }
            _ if ahead.options.native_ui => "an agent's own terminal UI is open",
            None => "another agent is running",
            Some(process) if !process.abilities.steering => {
                "this agent takes no message in mid-turn"
            }
            Some(_) if prompt.native || !prompt.attachments.is_empty() => {
                "only plain text can join a run"
            }
            Some(_) if *asked_for != ahead.options => "the run has another model or mode",
            Some(process) => {
                let Some(turn) = process.turn.as_mut() else { return Ok(()) };
                let steered =
                    Body::Steered { request: request.id.clone(), state: Delivery::Submitting };
                self.journal.commit([seat.event(Some(turn.run), steered)])?;
                let id = prompt_id(process.native.as_deref().unwrap_or_default(), request.queued.0);
                turn.steers.insert(id.clone(), request.id.clone());
                process.session.steer(id, prompt.text);
                return Ok(());
            }
        };
        let text = format!("The message waits for its own turn, because {obstacle}.");
        self.journal.commit([NewEvent::in_chat(request.chat, Body::Notice { text })])
    }

    /// An agent may wait hours for its limit to reset. With a fallback, Loom does not.
    pub(super) fn take_stall(&mut self, seat: &Seat, problem: Problem) {
        let turn = self.processes.get(seat).and_then(|process| process.turn.as_ref());
        let can_move = matches!(problem.code, Code::Limited | Code::SignedOut)
            && turn.is_some_and(|turn| self.next_fallback(&turn.request).is_some());
        let Some(process) = self.processes.get_mut(seat) else { return };
        let gist = |stall: &Problem| (stall.code, stall.until.is_some());
        if can_move {
            process.give_up(problem);
        } else if let Some(turn) = &mut process.turn
            && turn.stall.replace(problem.clone()).is_none_or(|last| gist(&last) != gist(&problem))
        {
            self.journal.record(seat.event(Some(turn.run), Body::Stalled { problem }));
        }
    }

    /// Moves a failed request to its fallback. Without one, the chat's next request is held if it
    /// would only fail in the same way, so that `retry` can still reach this one. Returns whether
    /// another request carries it on.
    pub(super) fn after_failure(
        &mut self,
        failed: &Request,
        run: RunId,
        code: Code,
    ) -> Result<bool> {
        let open = self.store().open_requests()?;
        let next = open.iter().find(|other| other.chat == failed.chat && other.id != failed.id);
        if next.is_some_and(|next| next.message == failed.message) {
            return Ok(true);
        }
        if let Some(fallback) = self.next_fallback(failed).filter(|_| code.is_outage()) {
            return self.fall_back(failed, run, fallback).map(|()| true);
        }
        let would_fail = |next: &&Request| match code {
            Code::Config | Code::NotFound => true,
            Code::AgentMissing => next.agent == failed.agent,
            _ => {
                code.is_outage() && next.agent == failed.agent && self.next_fallback(next).is_none()
            }
        };
        if let Some(next) = next.filter(|next| next.stage == Stage::Queued).filter(would_fail) {
            self.hold(next, Reason::AfterFailure);
        }
        Ok(false)
    }

    fn fall_back(
        &mut self,
        failed: &Request,
        run: RunId,
        (agent, rest): (AgentConfig, Vec<AgentId>),
    ) -> Result<()> {
        let usual = self.usual_options(failed.chat, &agent)?;
        // A mode that was chosen for this request goes with it, but not to an agent kept read-only.
        let config = self.config(&failed.tree)?;
        let was_chosen = config.agent(&failed.agent).is_ok_and(|it| it.mode != failed.options.mode);
        let limit = if was_chosen && usual.mode.writes() { Mode::Full } else { usual.mode };
        let options = TurnOptions {
            mode: failed.options.mode.min(limit),
            fallback: Some(rest),
            moved: true,
            hop: failed.options.hop,
            ..usual
        };

        let to = RequestId(random_hex::<6>());
        let moved = Body::RequestMoved { request: failed.id.clone(), to: to.clone() };
        let queued = Body::RequestQueued { request: to.clone(), message: failed.message, options };
        self.journal.record(NewEvent::in_chat(failed.chat, moved).agent(&agent.name).run(run));
        self.journal.record(NewEvent::in_chat(failed.chat, queued).agent(&agent.name));
        if let Some(env) = self.request_environments.get(&failed.id).cloned() {
            self.request_environments.insert(to, env);
        }
        Ok(())
    }

    /// The first of its fallbacks that is installed and can do the work, and those that are left after it.
    fn next_fallback(&self, request: &Request) -> Option<(AgentConfig, Vec<AgentId>)> {
        let env = self.request_environments.get(&request.id);
        let env = env.filter(|_| !self.stopped.contains(&request.id))?;
        let config = self.config(&request.tree).ok()?;
        let order = request.options.fallback.as_ref().unwrap_or(&config.fallback);
        let mut left = order.iter().filter(|name| **name != request.agent);
        let fits = |agent: &&AgentConfig| match request.options.mode {
            Mode::ReadOnly => agent.adapter.can_be_read_only(),
            // Nobody would be there to see that a route's step had changed nothing.
            _ => agent.mode.writes() || request.options.hop.is_none(),
        };
        let agent = left.find_map(|name| {
            config.agent(name).ok().filter(fits).filter(|it| it.program(env).is_ok())
        })?;
        Some((agent.clone(), left.cloned().collect()))
    }

    pub(super) fn stop_runs(&mut self, is_due: impl Fn(&Request) -> bool) -> Result<Vec<Request>> {
        let open = self.store().open_requests()?;
        let running = open.iter().filter(|request| matches!(request.stage, Stage::Running { .. }));
        let due: Vec<_> =
            running.chain(startable(&open)).filter(|it| is_due(it)).cloned().collect();
        for request in &due {
            self.stopped.insert(request.id.clone());
            if !request.stage.is_under_way() {
                self.end_unstarted(request, None)?;
            } else if let Some(process) = self.processes.get_mut(&Seat::of(request)) {
                process.interrupt();
            }
            if request.stage.is_under_way() {
                self.end_visit(&request.id, Ending::Interrupted)?;
            }
        }
        Ok(due)
    }
}
