//! When the helper is called: after a turn, for a recap, and for the next step of `auto`.
//! Nothing calls it by the clock.

mod calls;
mod tasks;

use loompad_brain::helper::{Segment, plain_recap};
use loompad_protocol::{Body, ChatId, EventId, HelperJob, Outcome, Problem, Recap, Route, RunId};
use loompad_store::{NewEvent, Request};
use tokio::sync::oneshot;

use self::calls::perform;
use self::tasks::{Junction, Order};
use super::{Later, ProjectActor};
use crate::Result;
use crate::config::{AgentConfig, Config};
use crate::route::Signal;

/// The helper is offered once a project has had this many runs.
const RUNS_BEFORE_OFFER: u32 = 10;

const OFFER: &str = "Loom can use a cheap model to name chats, keep the project's memory and sum up \
    old work. That spends a little of your quota, so it is off. To try it, run `loom helper on`.";

impl ProjectActor {
    /// Its jobs begin after the run has ended. No fault of the helper's may reach the run.
    pub(super) fn brief_helper(&mut self, request: &Request, run: RunId, outcome: Outcome) {
        if outcome == Outcome::Completed
            && !request.is_check()
            && let Err(problem) = self.order_after(request, run)
        {
            tracing::warn!(%problem, "cannot brief the helper");
        }
    }

    /// The helper's if it is on and able, and otherwise Loom's own.
    pub fn recap(&mut self, chat: ChatId) -> Result<Later<Recap>> {
        self.chat(chat)?;
        let (project, host) = (self.handle()?, self.host.clone());
        let (reply, recap) = oneshot::channel();
        let is_wanted = self.helper_config()?.helper_agent().is_some();
        tokio::spawn(async move {
            let order = Order::Recap(chat);
            let problem =
                if is_wanted { perform(&project, &host, order).await.err() } else { None };
            _ = reply.send(project.call(move |actor| actor.read_recap(chat, problem)).await);
        });
        Ok(recap)
    }

    pub(super) fn helper_picks_steps(&self) -> bool {
        let picks =
            |it: Config| it.helper_agent().is_some() && it.helper.jobs.contains(&HelperJob::Route);
        self.helper_config().is_ok_and(picks)
    }

    /// If the route still waits when the helper has had its chance, the rules choose.
    pub(super) fn ask_helper_for_step(&self, route: &Route) -> Result<()> {
        let (project, host) = (self.handle()?, self.host.clone());
        let junction = Junction { chat: route.chat, route: route.id, hops: route.hops.len() };
        tokio::spawn(async move {
            let failure = perform(&project, &host, Order::Route(junction)).await.err();
            let cause = failure.map_or("it was not asked".to_owned(), |problem| problem.message);
            let choose = move |actor: &mut Self| match actor.route_at(junction)? {
                Some(route) => actor.record_move(&route, Signal::Chosen(Err(cause))),
                None => Ok(()),
            };
            _ = project
                .call(choose)
                .await
                .inspect_err(|problem| tracing::warn!(%problem, "cannot choose a step"));
        });
        Ok(())
    }

    fn read_recap(&self, chat: ChatId, problem: Option<Problem>) -> Result<Recap> {
        let store = self.store();
        let last = Segment::of_chat(store, chat)?.map(|segment| segment.last());
        match store.summaries(chat, HelperJob::Recap, EventId(0), 1)?.pop() {
            Some((id, recap)) if Some(recap.last) == last && !recap.claims.is_empty() => {
                let by = store.event(id)?.and_then(|event| event.agent);
                Ok(Recap { claims: recap.claims, by, problem: None })
            }
            _ => Ok(Recap { claims: plain_recap(store, chat)?, by: None, problem }),
        }
    }

    fn order_after(&mut self, request: &Request, run: RunId) -> Result<()> {
        if self.is_candidate(request.chat)? {
            return Ok(());
        }
        let config = self.helper_config()?;
        if config.helper_agent().is_none() {
            return self.offer_helper(request, &config);
        }
        let Some(place) = self.host.helper.join_backlog() else { return Ok(()) };
        let (project, host, chat) = (self.handle()?, self.host.clone(), request.chat);
        tokio::spawn(async move {
            for order in [Order::Memory { chat, run }, Order::Title(chat), Order::Summary(chat)] {
                if let Err(problem) = perform(&project, &host, order).await {
                    tracing::debug!(?order, code = ?problem.code, "the helper did not do a job");
                }
            }
            drop(place);
        });
        Ok(())
    }

    fn offer_helper(&mut self, request: &Request, config: &Config) -> Result<()> {
        let could_help = |it: &AgentConfig| it.check_as_helper().is_ok();
        if config.helper.enabled.is_none()
            && config.agent(&request.agent).is_ok_and(could_help)
            && self.store().has_runs(RUNS_BEFORE_OFFER)?
            && self.host.helper.claim_offer()
        {
            let notice = Body::Notice { text: OFFER.to_owned() };
            self.journal.record(NewEvent::in_chat(request.chat, notice));
        }
        Ok(())
    }

    /// A checkout has no say in what the helper is or spends.
    fn helper_config(&self) -> Result<Config> {
        Config::load(&self.host.home, None)
    }
}
