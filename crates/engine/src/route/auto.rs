//! The route `auto`, whose next step is picked as it goes.

pub(crate) use loompad_brain::helper::route::Choice;
use loompad_brain::helper::route::Choices;
use loompad_protocol::{Duty, Hop, Route, RouteState, StepResult};

use super::{Next, repeat, verdict};

/// A task of more words than this is planned first.
const SHORT_TASK: usize = 25;

pub(super) fn by_rule(route: &Route, task: &str) -> Next {
    let done = |reason: String| Next::Stop(RouteState::Done, reason);
    let (wanted, reason) = match route.hops.last() {
        None => opening(task),
        Some(last) => match (route.step_of(last).duty, last.result) {
            (_, Some(StepResult::Rejected)) => (Duty::Execute, verdict(route, last)),
            (Duty::Review, _) if is_disputed(route) => {
                (Duty::Execute, "the check has yet to pass".to_owned())
            }
            (Duty::Review, _) => return done(verdict(route, last)),
            (Duty::Plan, _) => (Duty::Execute, "there is a plan".to_owned()),
            _ if is_due_for_a_check(route) => (Duty::Check, "the work is done".to_owned()),
            (_, Some(StepResult::Unchanged)) if !is_disputed(route) => {
                return done("no file changed, so there is nothing to review".to_owned());
            }
            (Duty::Check, _) => (Duty::Review, verdict(route, last)),
            (Duty::Execute, _) => (Duty::Review, "the work is done".to_owned()),
        },
    };
    // Work goes back to whoever did it, and then to whoever found fault with it.
    let has_duty = |&step: &usize| route.plan.steps[step].duty == wanted;
    let earlier = route.hops.iter().rev().map(|hop| hop.step);
    let step = earlier.chain(0..route.plan.steps.len()).find(has_duty);
    let step = step.expect("`auto` has a step for each duty");
    if wanted != Duty::Check && is_at_its_limit(route) {
        let reason = format!("{reason}, but the limit on turns is {}", route.plan.limit);
        return Next::Stop(RouteState::Failed, reason);
    }
    Next::Step(step, reason)
}

/// What the helper may pick from. `None` where the rules leave no choice.
pub(crate) fn choices(route: &Route) -> Option<Choices> {
    let is_approved = route.hops.last().is_some_and(|last| {
        (route.step_of(last).duty, last.result) == (Duty::Review, Some(StepResult::Accepted))
    });
    let is_settled = repeat(route).is_some() || is_due_for_a_check(route) || is_at_its_limit(route);
    if !route.plan.auto || is_settled || (is_approved && !is_disputed(route)) {
        return None;
    }
    let steps = route.plan.steps.iter().enumerate().filter(|(_, step)| step.duty != Duty::Check);
    Some(Choices {
        steps: steps.map(|(index, _)| index).collect(),
        may_finish: !route.hops.is_empty() && !is_disputed(route),
    })
}

pub(super) fn follow(route: &Route, choice: Result<Choice, String>, task: &str) -> Next {
    match choice {
        Ok(Choice { step, reason }) => {
            let reason = format!("the helper: {reason}");
            match step {
                Some(step) => Next::Step(step, reason),
                None => Next::Stop(RouteState::Done, reason),
            }
        }
        Err(cause) => {
            let mut next = by_rule(route, task);
            let (Next::Step(_, reason) | Next::Stop(_, reason)) = &mut next;
            *reason += &format!(" (by rule, since the helper did not choose: {cause})");
            next
        }
    }
}

fn opening(task: &str) -> (Duty, String) {
    let mut words = task.split_whitespace();
    let verb = words.next().unwrap_or_default().trim_end_matches([':', ',']).to_lowercase();
    let (duty, reason) = match verb.as_str() {
        "review" | "audit" => (Duty::Review, "the task asks for a review"),
        "plan" | "design" => (Duty::Plan, "the task asks for a plan"),
        _ if words.count() >= SHORT_TASK => (Duty::Plan, "the task is long enough to plan"),
        _ => (Duty::Execute, "the task is short"),
    };
    (duty, reason.to_owned())
}

fn is_due_for_a_check(route: &Route) -> bool {
    route.hops.last().is_some_and(|last| route.step_of(last).duty == Duty::Execute)
        && route.plan.steps.iter().any(|step| step.duty == Duty::Check)
}

/// Whether the last review, or the last check, rejected the work.
fn is_disputed(route: &Route) -> bool {
    [Duty::Review, Duty::Check].into_iter().any(|duty| {
        let own = route.hops.iter().filter(|hop| route.step_of(hop).duty == duty);
        let mut verdicts = own.filter_map(|hop| hop.result);
        verdicts.rfind(|result| matches!(result, StepResult::Accepted | StepResult::Rejected))
            == Some(StepResult::Rejected)
    })
}

fn is_at_its_limit(route: &Route) -> bool {
    use StepResult::{Accepted, Done, Rejected, Unchanged};
    let counts = |hop: &&Hop| {
        route.step_of(hop).duty != Duty::Check
            && matches!(hop.result, Some(Done | Unchanged | Accepted | Rejected))
    };
    route.hops.iter().filter(counts).count() >= route.plan.limit as usize
}
