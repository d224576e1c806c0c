//! A suggested handoff is worked out from the log whenever it is asked for, so it is never stale.

use loompad_protocol::{Activity, Body, Chat, Code, Outcome, Suggestion};
use loompad_store::{Coverage, Request, Stage, Strand};

use crate::Result;
use crate::config::Config;
use crate::project::ProjectActor;
use crate::route::suggestion::{LastTurn, suggest};

impl ProjectActor {
    pub(in crate::project) fn suggestion(
        &self,
        chat: &Chat,
        config: &Config,
        activity: &Activity,
    ) -> Result<Option<Suggestion>> {
        let Some((request, turn)) = self.last_turn(chat, activity)? else { return Ok(None) };
        let Ok(agent) = config.agent(&request.agent) else { return Ok(None) };
        let cast = self.cast(config, &self.environment(&chat.tree))?;
        Ok(suggest(&cast, agent, &turn).map(|(agent, after)| Suggestion {
            agent,
            after,
            from: request.agent,
            request: request.id,
        }))
    }

    /// `None` if the chat has moved on, waits for the user, or has a route to say who is next.
    fn last_turn(&self, chat: &Chat, activity: &Activity) -> Result<Option<(Request, LastTurn)>> {
        let store = self.store();
        if let Some(open) = store.open_requests()?.into_iter().find(|open| open.chat == chat.id) {
            let is_limited = self.stall_of(&open).is_some_and(|it| it.code == Code::Limited);
            return Ok(is_limited.then_some((open, LastTurn::Limited)));
        }
        let last = store.last_ended_request(chat.id)?;
        let Some(last) = last.filter(|last| chat.agent.as_ref() == Some(&last.agent)) else {
            return Ok(None);
        };
        if last.stage == Stage::Ended(Outcome::Failed) {
            let outage = activity.outages.iter().find(|it| it.agent == last.agent && !it.over);
            let is_limited = outage.is_some_and(|outage| outage.problem.code == Code::Limited);
            return Ok(is_limited.then_some((last, LastTurn::Limited)));
        }
        if last.stage != Stage::Ended(Outcome::Completed)
            || last.options.hop.is_some()
            || activity.routes.iter().any(|route| route.chat == chat.id && route.state.is_moving())
            || activity.waiting.iter().any(|ask| ask.chat == Some(chat.id))
        {
            return Ok(None);
        }
        let run = store.last_run(chat.id)?.map(|run| run.id);
        let plan = store.newest_unseen(Coverage::none(chat.id), Strand::Plan)?;
        let plan = match plan.filter(|plan| plan.event.run == run).map(|plan| plan.event.body) {
            Some(Body::Plan { steps }) => steps,
            _ => Vec::new(),
        };
        let changed_files = run.is_some() && store.last_run_with_changes(chat.id)? == run;
        Ok(Some((last, LastTurn::Completed { changed_files, plan })))
    }
}
