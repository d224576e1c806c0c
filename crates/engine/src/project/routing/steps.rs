//! Where a route's step differs from any other request: what it is told, and what its end means.

use std::ops::ControlFlow;

use loompad_agents::Ending;
use loompad_brain::{Briefing, read_verdict};
use loompad_protocol::{
    Acknowledgement, Body, Code, Diff, Duty, Event, EventId, Hop, Packet, Problem, Role, Route,
    RouteState, RouteStep, RunId, StepResult, ToolStatus,
};
use loompad_store::{Ask, NewEvent, Request};

use crate::project::ProjectActor;
use crate::project::endings::Conclusion;
use crate::project::packets::Prompt;
use crate::project::process::Seat;
use crate::route::Signal;
use crate::{Authority, Result};

impl ProjectActor {
    /// The user's message, or for a check its command.
    pub(in crate::project) fn prompt_of(&self, request: &Request) -> Result<Prompt> {
        match self.route_of(request)? {
            Some((_, RouteStep { duty: Duty::Check, instruction, .. })) => {
                Ok(Prompt { text: instruction, ..Prompt::default() })
            }
            None if request.is_check() => Err(Problem::new(Code::NotFound, "its route is gone")),
            _ => self.prompt(request.message),
        }
    }

    /// The snapshot that a reviewer's diff starts from. Where no step has worked yet, what is to be
    /// reviewed is the chat's last change.
    pub(in crate::project) fn review_base(&self, request: &Request) -> Result<Option<String>> {
        let Some((route, RouteStep { duty: Duty::Review, .. })) = self.route_of(request)? else {
            return Ok(None);
        };
        if route.hops.iter().any(|hop| route.step_of(hop).duty != Duty::Review) {
            return Ok(route.base);
        }
        let last = self.store().last_run_with_changes(request.chat)?;
        Ok(last.map(|run| self.store().run(run)).transpose()?.flatten().and_then(|it| it.snapshot))
    }

    pub(in crate::project) fn brief_step(
        &self,
        request: &Request,
        diff: Option<&Diff>,
        packet: &mut Packet,
    ) -> Result<()> {
        let Some((route, _)) = self.route_of(request)?.filter(|_| !request.is_check()) else {
            return Ok(());
        };
        let model = request.options.model.as_deref();
        let context_window = self.store().context_window(&request.agent, model)?;
        let briefing = Briefing { route: &route, request: &request.id, diff, context_window };
        Ok(briefing.add_to(self.store(), packet)?)
    }

    /// Records what a step's run came to. Returns its route with that, ready to move on.
    pub(in crate::project) fn end_step(&mut self, ended: &Conclusion) -> Result<Option<Route>> {
        let Conclusion { request, run, ending, .. } = ended;
        let Some((mut route, step)) = self.route_of(request)? else { return Ok(None) };
        let seat = Seat::of(request);
        if let Some(checker) = self.processes.get_mut(&seat).filter(|_| request.is_check()) {
            checker.close();
        }
        let result = match ending {
            Ending::Completed => self.judge(&route, step.duty, ended)?,
            Ending::Failed(_) => StepResult::Failed,
            Ending::Interrupted if self.stopped.contains(&request.id) => StepResult::Stopped,
            Ending::Interrupted => StepResult::Cut,
        };
        self.journal.record(seat.event(Some(*run), Body::RouteStepEnded { result }));
        if let Some(hop) = route.hops.last_mut() {
            hop.result = Some(result);
        }
        Ok(Some(route))
    }

    /// The last answer to a step's questions goes to that step's next go, not into a turn of its own.
    /// Returns whether `ask` was such a question, and is now settled.
    pub(in crate::project) fn answer_step(
        &mut self,
        ask: &Ask,
        settled: &NewEvent,
        by: Authority,
    ) -> Result<bool> {
        let is_asking = |route: &Route| {
            route.state == RouteState::Asking
                && route.hops.last().is_some_and(|hop| hop.run == Some(ask.run))
        };
        let Some(route) = self.store().route(ask.chat)?.filter(is_asking) else { return Ok(false) };
        self.check_authority(route.chat, &route.plan, by)?;
        let mut events = vec![settled.clone()];
        if self.store().open_asks()?.iter().filter(|open| open.run == ask.run).count() == 1 {
            self.move_route(&route, Signal::Resumed, &mut events)?;
        }
        self.journal.commit(events)?;
        Ok(true)
    }

    /// The hop that a retry of `previous` belongs to, if its route can go on. `before` resumes that.
    pub(in crate::project) fn rejoin_route(
        &self,
        previous: &Request,
        before: &mut Vec<NewEvent>,
        by: Authority,
    ) -> Result<Option<EventId>> {
        let route = self.route_of(previous)?.filter(|(route, _)| !route.state.is_over());
        let Some((route, _)) = route else { return Ok(None) };
        self.check_authority(route.chat, &route.plan, by)?;
        if route.state != RouteState::Running {
            let resumed = Body::RouteChanged { state: RouteState::Running, reason: String::new() };
            before.push(NewEvent::in_chat(route.chat, resumed));
        }
        Ok(previous.options.hop)
    }

    /// No other agent can take a check, so this only resumes its route.
    pub(in crate::project) fn retry_check(
        &mut self,
        check: &Request,
        by: Authority,
    ) -> Result<Acknowledgement> {
        self.resume_route(check.chat, by)?;
        self.acknowledge(self.open_step(check.chat)?.unwrap_or_else(|| check.clone()))
    }

    /// A route has finished at its end, not at each step's, and a turn that leaves a question open
    /// still needs the user. A pause is news only if they have neither caused it nor been told of a failure.
    pub(in crate::project) fn needs_no_alert(&self, event: &Event) -> Result<bool> {
        Ok(match &event.body {
            Body::RunEnded { request, error: None, .. } => {
                self.store().request(request)?.is_some_and(|it| it.options.hop.is_some())
                    || self.store().open_asks()?.iter().any(|ask| Some(ask.run) == event.run)
            }
            Body::RouteChanged { state: RouteState::Paused, .. } => {
                let route = self.store().route(event.chat.unwrap_or_default())?;
                let result = route.and_then(|route| route.hops.last()?.result);
                !matches!(result, Some(StepResult::Undecided | StepResult::Cut))
            }
            _ => false,
        })
    }

    /// The route whose last hop this request is for, and that hop's step.
    fn route_of(&self, request: &Request) -> Result<Option<(Route, RouteStep)>> {
        if request.options.hop.is_none() {
            return Ok(None);
        }
        let is_for_it = |hop: &&Hop| hop.request.as_ref() == Some(&request.id);
        Ok(self.store().route(request.chat)?.and_then(|route| {
            let step = route.step_of(route.hops.last().filter(is_for_it)?).clone();
            Some((route, step))
        }))
    }

    fn judge(&self, route: &Route, duty: Duty, ended: &Conclusion) -> Result<StepResult> {
        let Conclusion { request, run, last_words, .. } = ended;
        if self.store().open_asks()?.iter().any(|ask| ask.run == *run && !ask.blocking) {
            return Ok(StepResult::Asked);
        }
        let may_have_changed =
            |body: &Body| matches!(body, Body::TreeChanged(_) | Body::SnapshotFailed { .. });
        let last_change = self.store().last_run_with_changes(route.chat)?;
        let is_unchanged = route.base.is_some()
            && last_change.is_none_or(|run| run.0 < route.id.0)
            && !last_words.iter().any(may_have_changed);
        Ok(match duty {
            Duty::Execute if is_unchanged => StepResult::Unchanged,
            Duty::Plan | Duty::Execute => StepResult::Done,
            Duty::Review => {
                let verdict = self.last_of_run(ended, |body| match body {
                    Body::Message { role: Role::Assistant, text, partial, .. } => {
                        Some(read_verdict(text, &request.id).filter(|_| !partial))
                    }
                    _ => None,
                })?;
                match verdict.flatten() {
                    Some(true) => StepResult::Accepted,
                    Some(false) => StepResult::Rejected,
                    None => StepResult::Undecided,
                }
            }
            Duty::Check => {
                let status = self.last_of_run(ended, |body| match body {
                    Body::ToolResult(result) => Some(result.status),
                    _ => None,
                })?;
                match status {
                    Some(ToolStatus::Succeeded) => StepResult::Accepted,
                    Some(ToolStatus::Failed) => StepResult::Rejected,
                    _ => StepResult::Stopped,
                }
            }
        })
    }

    /// What `pick` makes of the last of a run's events that it takes.
    fn last_of_run<T>(
        &self,
        Conclusion { request, run: RunId(run), last_words, .. }: &Conclusion,
        pick: impl Fn(&Body) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut last = None;
        self.store().visit_events(request.chat, EventId(*run), |event| {
            last = pick(&event.body).filter(|_| event.run == Some(RunId(*run))).or(last.take());
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(last_words.iter().rev().find_map(pick).or(last))
    }
}
