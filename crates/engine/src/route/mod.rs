//! What a route does next. This is all of its policy, and it does no I/O.

mod auto;
pub(crate) mod casting;
pub(crate) mod suggestion;

use loompad_protocol::{Body, Duty, Hop, Mode, Route, RouteState, StepResult, TurnOptions};

pub(crate) use self::auto::{Choice, choices};

/// How many goes in a row a step gets, if each ends without a verdict or with the daemon.
const TRIES_FOR_A_VERDICT: usize = 2;
const TRIES_PAST_RESTARTS: usize = 3;

/// What has happened to a route.
#[derive(Clone, Debug)]
pub(crate) enum Signal {
    Started,
    /// Its last hop has its result.
    StepEnded,
    /// What the helper picked, or why it did not.
    Chosen(Result<Choice, String>),
    /// The user has taken the chat in hand, in this way.
    GaveWay(&'static str),
    Resumed,
    Aborted(&'static str),
}

/// What `auto` goes by, beside the route itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Advice<'a> {
    pub task: &'a str,
    pub has_helper: bool,
}

#[derive(Debug)]
enum Next {
    Step(usize, String),
    Stop(RouteState, String),
}

/// The events that follow. Each `route_stepped` is to be followed by its request.
pub(crate) fn react(route: &Route, signal: Signal, advice: Advice) -> Vec<Body> {
    use RouteState::{Aborted, Choosing, Paused, Running};
    let stop = |state, reason: &str| Next::Stop(state, reason.to_owned());
    let steps = match (signal, route.state) {
        (_, state) if state.is_over() => vec![],
        (Signal::Aborted(reason), _) => vec![stop(Aborted, reason)],
        (Signal::Started, _) => vec![go_on(route, advice)],
        (Signal::StepEnded, Running) => vec![halt(route).unwrap_or_else(|| go_on(route, advice))],
        // It has given way, but if that was its last step there is nothing to resume.
        (Signal::StepEnded, _) => match by_rule(route, advice.task) {
            end @ Next::Stop(..) => vec![end],
            Next::Step(..) => vec![],
        },
        (Signal::Chosen(choice), Choosing) => vec![auto::follow(route, choice, advice.task)],
        (Signal::GaveWay(_), Paused) | (Signal::Chosen(_), _) => vec![],
        (Signal::GaveWay(reason), _) => vec![stop(Paused, reason)],
        (Signal::Resumed, Running | Choosing) => vec![],
        (Signal::Resumed, _) if route.open_hop().is_some() => vec![stop(Running, "")],
        (Signal::Resumed, _) => vec![stop(Running, ""), go_on(route, advice)],
    };
    steps.into_iter().map(|next| event(route, next)).collect()
}

/// How a step runs. A check that the user has let run once is not asked about again.
pub(crate) fn options(route: &Route, step: usize) -> TurnOptions {
    let own = &route.plan.steps[step];
    let has_run = |hop: &Hop| {
        let other = route.step_of(hop);
        (other.duty, &other.instruction) == (Duty::Check, &own.instruction)
            && matches!(hop.result, Some(StepResult::Accepted | StepResult::Rejected))
    };
    let is_approved = own.duty == Duty::Check && route.hops.iter().any(has_run);
    TurnOptions {
        mode: if is_approved { Mode::Full } else { own.mode },
        model: own.model.clone(),
        effort: own.effort.clone(),
        fallback: route.plan.fallback.clone(),
        ..TurnOptions::default()
    }
}

fn event(route: &Route, next: Next) -> Body {
    match next {
        Next::Stop(state, reason) => Body::RouteChanged { state, reason },
        Next::Step(step, reason) => {
            let of = (!route.plan.auto).then_some(route.plan.steps.len());
            Body::RouteStepped { step, of, role: route.plan.steps[step].role.clone(), reason }
        }
    }
}

/// Whether the last step's result is one that only the user can get past.
fn halt(route: &Route) -> Option<Next> {
    let last @ Hop { agent, .. } = route.hops.last()?;
    let in_a_row = route.hops.iter().rev().take_while(|hop| hop.result == last.result).count();
    let reason = match last.result? {
        StepResult::Asked => {
            return Some(Next::Stop(RouteState::Asking, format!("{agent} has a question")));
        }
        StepResult::Stopped if route.step_of(last).duty == Duty::Check => {
            "the check was not run".to_owned()
        }
        StepResult::Stopped => "its step was stopped".to_owned(),
        StepResult::Failed => format!("the turn of {agent} failed"),
        StepResult::Undecided if in_a_row >= TRIES_FOR_A_VERDICT => {
            format!("{agent} gave no verdict in {in_a_row} tries")
        }
        StepResult::Cut if in_a_row >= TRIES_PAST_RESTARTS => {
            format!("the daemon stopped during each of {in_a_row} tries")
        }
        _ => return None,
    };
    Some(Next::Stop(RouteState::Paused, reason))
}

fn go_on(route: &Route, advice: Advice) -> Next {
    if advice.has_helper && choices(route).is_some() {
        return Next::Stop(RouteState::Choosing, String::new());
    }
    by_rule(route, advice.task)
}

fn by_rule(route: &Route, task: &str) -> Next {
    match (repeat(route), route.plan.auto) {
        (Some(again), _) => again,
        (None, true) => auto::by_rule(route, task),
        (None, false) => in_order(route),
    }
}

/// The last step once more, if it came to no conclusion.
fn repeat(route: &Route) -> Option<Next> {
    let last = route.hops.last()?;
    let reason = match last.result? {
        StepResult::Undecided => "again, for a verdict",
        StepResult::Asked => "again, after its question",
        StepResult::Cut => "going on after a restart",
        StepResult::Stopped | StepResult::Failed => "again",
        _ => return None,
    };
    Some(Next::Step(last.step, reason.to_owned()))
}

fn in_order(route: &Route) -> Next {
    let Some(last) = route.hops.last() else { return Next::Step(0, String::new()) };
    let steps = &route.plan.steps;
    if last.result != Some(StepResult::Rejected) {
        return match last.step + 1 {
            next if next < steps.len() => Next::Step(next, String::new()),
            _ => Next::Stop(RouteState::Done, verdict(route, last)),
        };
    }
    let (cause, limit) = (verdict(route, last), route.plan.limit);
    let round = route.hops.iter().filter(|hop| hop.result == Some(StepResult::Rejected)).count();
    let nearest = |duty| steps[..last.step].iter().rposition(|step| step.duty == duty);
    match nearest(Duty::Execute).or_else(|| nearest(Duty::Plan)) {
        None => Next::Stop(RouteState::Failed, cause),
        Some(_) if round > limit as usize => Next::Stop(
            RouteState::Failed,
            format!("{cause}, and the limit on sending the work back is {limit}"),
        ),
        Some(author) => Next::Step(author, format!("{cause} (round {round} of {limit})")),
    }
}

/// Empty for a hop that gave none.
fn verdict(route: &Route, hop: &Hop) -> String {
    match (route.step_of(hop).duty, hop.result) {
        (Duty::Check, Some(StepResult::Accepted)) => "the check passed".to_owned(),
        (Duty::Check, Some(StepResult::Rejected)) => "the check failed".to_owned(),
        (_, Some(StepResult::Accepted)) => format!("{} approved", hop.agent),
        (_, Some(StepResult::Rejected)) => format!("{} asked for changes", hop.agent),
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests;
