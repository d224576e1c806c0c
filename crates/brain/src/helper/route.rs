//! The next step of the route `auto`.

use loompad_protocol::{Problem, Route};
use loompad_store::{Coverage, Store, Strand, abridge, mask_secrets};
use serde::Deserialize;
use serde_json::json;

use super::sources::{OUTPUT_BYTES, Source, json_lines};
use super::{Brief, malformed, object, of_type, one_line, parse};

const TASK: &str = "Agents take the user's task in turns. The records are the task, the roles that \
    you can choose from, the turns so far with their results, and the last reply. Choose the role \
    for the next turn, or `done` if that is offered and the task needs no more. A simple task needs \
    no plan, and changed files need a review. Give the reason in one short sentence.";

const DONE: &str = "done";
const REASON_CHARACTERS: usize = 300;

/// What may come next.
#[derive(Clone, Debug)]
pub struct Choices {
    /// Indexes into the route's steps.
    pub steps: Vec<usize>,
    pub may_finish: bool,
}

#[derive(Clone, Debug)]
pub struct Choice {
    /// `None` ends the route.
    pub step: Option<usize>,
    pub reason: String,
}

#[derive(Deserialize)]
struct Answer {
    next: String,
    reason: String,
}

impl Choices {
    pub fn brief(&self, store: &Store, route: &Route) -> loompad_store::Result<Brief> {
        let steps = self.steps.iter().map(|&step| &route.plan.steps[step]);
        let roles = steps.map(|step| {
            let about = abridge(&mask_secrets(&step.instruction), OUTPUT_BYTES).into_owned();
            json!({ "role": step.role, "duty": step.duty, "agent": step.agent, "about": about })
        });
        let turns = route.hops.iter();
        let turns =
            turns.map(|hop| json!({ "turn": route.step_of(hop).role, "result": hop.result }));
        let reply = store.newest_unseen(Coverage::none(route.chat), Strand::LastReply)?;
        let reply = reply.map(|entry| Source::load(store, entry.event.id)).transpose()?.flatten();
        let text = json_lines(Source::load(store, route.task)?)
            + &json_lines(roles.chain(turns))
            + &json_lines(reply);
        let names: Vec<_> = self.named(route).map(|(name, _)| name).collect();
        let next = json!({ "type": "string", "enum": names });
        let brief = Brief::new(TASK, text, object([("next", next), ("reason", of_type("string"))]));
        Ok(Brief { source: format!("{} {}", route.id, route.hops.len()), ..brief })
    }

    pub fn read(&self, route: &Route, answer: &str) -> Result<Choice, Problem> {
        let Answer { next, reason } = parse(answer)?;
        let (_, step) = (self.named(route).find(|(name, _)| *name == next))
            .ok_or_else(|| malformed("it chose what was not on offer"))?;
        let reason = one_line(&reason, REASON_CHARACTERS)
            .ok_or_else(|| malformed("its reason is missing, or too long"))?;
        Ok(Choice { step, reason })
    }

    fn named<'a>(&self, route: &'a Route) -> impl Iterator<Item = (&'a str, Option<usize>)> {
        let roles = self.steps.iter().map(|&step| (&*route.plan.steps[step].role, Some(step)));
        roles.chain(self.may_finish.then_some((DONE, None)))
    }
}
