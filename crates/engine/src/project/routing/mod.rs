//! Starting, pausing and ending routes. What each does next is decided in [`crate::route`].
//!
//! Each step is a request for the user's one message, so nothing of Loom's can pass for their words.

mod steps;
mod suggestions;

use loompad_protocol::{
    Body, ChatId, Code, Duty, Environment, Event, NewRoute, Outage, Problem, Reason, RequestId,
    Route, RouteOffer, RoutePlan, RouteState, RouteStep, StepResult, TreeId,
};
use loompad_store::{NewEvent, Request, Stage};

use super::packets::Prompt;
use super::process::Seat;
use super::requests::cancellation;
use super::retries::release;
use super::{ProjectActor, ProjectHandle};
use crate::config::{AgentConfig, Config};
use crate::route::casting::Cast;
use crate::route::{Advice, Signal, options, react};
use crate::{Authority, Result, input, now, random_hex};

impl ProjectHandle {
    /// A step that is still being stopped would pause it again, so this waits for that.
    pub async fn resume_route(&self, chat: ChatId, by: Authority) -> Result<Route> {
        let stopping = move |actor: &mut ProjectActor| {
            let step = actor.open_step(chat)?;
            Ok(step.filter(|it| it.stage.is_under_way() && actor.stopped.contains(&it.id)))
        };
        self.stop_and_wait(chat, stopping).await?;
        self.call(move |actor| actor.resume_route(chat, by)).await
    }

    /// Returns once the route's step, and the commands of that, have stopped.
    pub async fn abort_route(&self, chat: ChatId) -> Result<Route> {
        self.stop_and_wait(chat, move |actor| actor.abort_route(chat)).await?;
        self.call(move |actor| actor.newest_route(chat)).await
    }
}

impl ProjectActor {
    pub fn route_offers(&self, tree: &TreeId) -> Result<Vec<RouteOffer>> {
        let (config, env) = (self.config(tree)?, self.environment(tree));
        let cast = self.cast(&config, &env)?;
        let offer = |name: &str| {
            let plan = cast.plan(&NewRoute { spec: name.to_owned(), ..NewRoute::default() });
            let steps = plan.as_ref().map(|plan| plan.steps.clone()).unwrap_or_default();
            RouteOffer { name: name.to_owned(), steps, problem: plan.err() }
        };
        Ok(cast.route_names().into_iter().map(offer).collect())
    }

    pub fn route(&self, chat: ChatId) -> Result<Option<Route>> {
        Ok(self.store().route(self.chat(chat)?.id)?)
    }

    /// It takes the place of a route that has paused.
    pub fn start_route(&mut self, chat: ChatId, asked: NewRoute, by: Authority) -> Result<Route> {
        asked.id.iter().try_for_each(|id| input::check_name("request id", id.as_str()))?;
        let earlier = asked.id.as_ref().map(|id| self.store().route_by_key(id));
        if let Some(earlier) = earlier.transpose()?.flatten() {
            return Ok(earlier);
        }
        self.check_queue_has_room(1)?;
        let plan = self.plan_route(chat, &asked, by)?;
        let mut events = Vec::new();
        if let Some(old) = self.store().route(chat)? {
            if old.state.is_moving() || self.open_step(chat)?.is_some() {
                let message = format!("the chat's route {} is still at work", old.plan.name);
                return Err(Problem::new(Code::Conflict, message)
                    .hint("Wait for it, end it with `loom route abort`, or use another chat."));
            }
            self.move_route(&old, Signal::Aborted("another has taken its place"), &mut events)?;
        }

        let task = self.journal.id_after(events.len())?;
        let prompt = Prompt { text: asked.task.clone(), ..Prompt::default() };
        events.push(self.user_event(chat, &plan.steps[0].agent, prompt)?);
        let notices = unenforced(&plan);
        let body = Body::RouteStarted { key: asked.id, task, plan };
        let id = self.journal.id_after(events.len())?;
        let started = Event { id, ts: now(), chat: Some(chat), agent: None, run: None, body };
        let route = Route::started_by(&started).expect("it is the start of a route");
        let opening = [started.body].into_iter().chain(notices);
        events.extend(opening.map(|body| NewEvent::in_chat(chat, body)));
        self.move_on_task(&route, Signal::Started, &asked.task, &mut events)?;
        self.journal.commit(events)?;
        self.newest_route(chat)
    }

    fn resume_route(&mut self, chat: ChatId, by: Authority) -> Result<Route> {
        let route = self.open_route(chat)?;
        self.check_authority(chat, &route.plan, by)?;
        let mut events = Vec::new();
        // The step would wait behind a message that its own failure has held.
        let is_held = |request: &&Request| {
            request.chat == chat
                && matches!(request.stage, Stage::Held { reason: Reason::AfterFailure, .. })
        };
        events.extend(self.store().open_requests()?.iter().filter(is_held).map(release));
        self.move_route(&route, Signal::Resumed, &mut events)?;
        self.journal.commit(events)?;
        self.newest_route(chat)
    }

    /// Pauses the chat's route, and withdraws its step unless that is under way. Returns a step that
    /// it withdrew.
    pub(super) fn give_way(&mut self, chat: ChatId, to: &'static str) -> Result<Option<Request>> {
        self.journal.flush()?;
        let Some(route) = self.store().route(chat)? else { return Ok(None) };
        self.halt_route(&route, Signal::GaveWay(to))
    }

    /// Another run has begun in the chat, so a question that its route waits on has expired.
    pub(super) fn pass_over_question(&mut self, chat: ChatId) -> Result<()> {
        let asking = self.store().route(chat)?.filter(|route| route.state == RouteState::Asking);
        let signal = Signal::GaveWay("its question was passed over");
        asking.map_or(Ok(()), |route| self.record_move(&route, signal))
    }

    /// The helper's answer went with the daemon that asked for it.
    pub(super) fn recover_routes(&mut self) -> Result<()> {
        for route in self.store().open_routes()? {
            self.record_move(&route, Signal::Chosen(Err("the daemon stopped".to_owned())))?;
        }
        Ok(())
    }

    pub(super) fn record_move(&mut self, route: &Route, signal: Signal) -> Result<()> {
        let mut events = Vec::new();
        self.move_route(route, signal, &mut events)?;
        events.into_iter().for_each(|event| self.journal.record(event));
        Ok(())
    }

    /// Adds what the route does next to `events`, which have to be the next to be written.
    pub(super) fn move_route(
        &mut self,
        route: &Route,
        signal: Signal,
        events: &mut Vec<NewEvent>,
    ) -> Result<()> {
        let needs_task = route.plan.auto && route.hops.is_empty();
        let task = if needs_task { self.prompt(route.task)?.text } else { String::new() };
        self.move_on_task(route, signal, &task, events)
    }

    fn move_on_task(
        &mut self,
        route: &Route,
        signal: Signal,
        task: &str,
        events: &mut Vec<NewEvent>,
    ) -> Result<()> {
        let has_helper = route.plan.auto && self.helper_picks_steps();
        for body in react(route, signal, Advice { task, has_helper }) {
            match body {
                Body::RouteStepped { step, .. } => self.queue_step(route, step, body, events)?,
                _ => {
                    if matches!(body, Body::RouteChanged { state: RouteState::Choosing, .. }) {
                        self.ask_helper_for_step(route)?;
                    }
                    events.push(NewEvent::in_chat(route.chat, body));
                }
            }
        }
        Ok(())
    }

    fn queue_step(
        &mut self,
        route: &Route,
        step: usize,
        stepped: Body,
        events: &mut Vec<NewEvent>,
    ) -> Result<()> {
        let request = RequestId(random_hex::<6>());
        let last = route.hops.last().and_then(|hop| hop.request.as_ref());
        let env = last.and_then(|last| self.request_environments.get(last));
        if let Some(env) = env.or(self.tree_environments.get(&self.chat(route.chat)?.tree)) {
            self.request_environments.insert(request.clone(), env.clone());
        }
        let mut options = options(route, step);
        options.hop = Some(self.journal.id_after(events.len())?);
        let seat = Seat { chat: route.chat, agent: route.plan.steps[step].agent.clone() };
        let queued = Body::RequestQueued { request, message: route.task, options };
        events.extend([stepped, queued].map(|body| seat.event(None, body)));
        self.queue_is_stale = true;
        Ok(())
    }

    /// Returns the step that is being stopped.
    fn abort_route(&mut self, chat: ChatId) -> Result<Option<Request>> {
        let route = self.open_route(chat)?;
        self.halt_route(&route, Signal::Aborted(""))?;
        Ok(self.stop_runs(|request| request.chat == chat && request.options.hop.is_some())?.pop())
    }

    fn halt_route(&mut self, route: &Route, signal: Signal) -> Result<Option<Request>> {
        let withdrawn = self.open_step(route.chat)?.filter(|step| !step.stage.is_under_way());
        let mut events = Vec::new();
        if let Some(step) = &withdrawn {
            let ended = Body::RouteStepEnded { result: StepResult::Stopped };
            events.extend([Seat::of(step).event(None, ended), cancellation(step)]);
            self.queue_is_stale = true;
        }
        self.move_route(route, signal, &mut events)?;
        if !events.is_empty() {
            self.journal.commit(events)?;
        }
        Ok(withdrawn)
    }

    fn plan_route(&self, chat: ChatId, asked: &NewRoute, by: Authority) -> Result<RoutePlan> {
        input::check_name("route", &asked.spec)?;
        input::check_fallback(asked.fallback.as_deref())?;
        if asked.check.is_some() {
            by.require_terminal("give a route a command to run")?;
        }
        let tree = self.chat(chat)?.tree;
        let (config, env) = (self.config(&tree)?, self.environment(&tree));
        let mut plan = self.cast(&config, &env)?.plan(asked)?;
        for step in plan.steps.iter_mut().filter(|step| step.duty != Duty::Check) {
            let agent = config.agent(&step.agent)?;
            agent.program(&env)?;
            let usual = self.usual_options(chat, agent)?;
            step.model = step.model.take().or(usual.model);
            step.effort = step.effort.take().or(usual.effort);
        }
        self.check_authority(chat, &plan, by)?;
        Ok(plan)
    }

    fn check_authority(&self, chat: ChatId, plan: &RoutePlan, by: Authority) -> Result<()> {
        let config = self.config(&self.chat(chat)?.tree)?;
        let mut steps = plan.steps.iter().filter(|step| step.duty != Duty::Check);
        steps.try_for_each(|step| by.check(step.mode, config.agent(&step.agent)?.mode))
    }

    /// The configured agent comes first. One that is limited is left out, unless all are.
    fn cast<'a>(&self, config: &'a Config, env: &Environment) -> Result<Cast<'a>> {
        let outages = self.store().outages()?;
        let is_limited = |agent: &&AgentConfig| {
            let lasts = |outage: &Outage| outage.problem.until.is_some_and(|until| until > now());
            outages.iter().any(|outage| outage.agent == agent.name && lasts(outage))
        };
        let installed = config.agents.iter().filter(|agent| agent.program(env).is_ok());
        let (limited, mut agents): (Vec<_>, Vec<_>) = installed.partition(is_limited);
        if agents.is_empty() {
            agents = limited;
        }
        agents.sort_by_key(|agent| Some(&agent.name) != config.default_agent.as_ref());
        Ok(Cast { config, agents })
    }

    fn open_step(&self, chat: ChatId) -> Result<Option<Request>> {
        let mut open = self.store().open_requests()?.into_iter();
        Ok(open.rfind(|request| request.chat == chat && request.options.hop.is_some()))
    }

    fn newest_route(&self, chat: ChatId) -> Result<Route> {
        self.route(chat)?.ok_or_else(|| {
            Problem::new(Code::NotFound, "this chat has had no route")
                .hint("Start one with `loom route ship TASK`.")
        })
    }

    fn open_route(&self, chat: ChatId) -> Result<Route> {
        let route = self.newest_route(chat)?;
        if route.state.is_over() {
            let message = format!("the route {} is over", route.plan.name);
            return Err(Problem::new(Code::Conflict, message)
                .hint("See how it went with `loom route status`."));
        }
        Ok(route)
    }
}

/// A notice for each planner or reviewer that nothing keeps from writing.
fn unenforced(plan: &RoutePlan) -> Vec<Body> {
    let free = plan.steps.iter();
    let free = free.filter(|it| matches!(it.duty, Duty::Plan | Duty::Review) && it.mode.writes());
    let text = |step: &RouteStep| {
        format!(
            "The {} is told to change no files, but {} is not read-only.",
            step.role, step.agent
        )
    };
    free.map(|step| Body::Notice { text: text(step) }).collect()
}
