//! Routes and suggested handoffs.

use loompad_protocol::{
    Body, CHECKER, Duty, Event, Hop, Milestone, Mode, Route, RoutePlan, RouteState, RouteStep,
    StepResult, Suggestion,
};

use crate::line::{Line, beside, hang};
use crate::style::{BAD, BOLD, DIM, GOOD, PLAIN, SHUTTLE, Style, THREAD, WARN};
use crate::table::Table;
use crate::text::revealed;
use crate::words;

/// What a route's event adds to the story. No lines for any other.
pub fn tell(event: &Event, width: usize) -> Vec<Line> {
    let marked =
        |style, mark, line: Line| hang(&Line::new(style, mark), line.wrap(width.saturating_sub(2)));
    match &event.body {
        Body::RouteStarted { plan: started, .. } => plan(started, width),
        Body::RouteStepped { step, of, role, reason, .. } => {
            let place = of.map(|of| format!("step {} of {of}: ", step + 1)).unwrap_or_default();
            let head = Line::new(SHUTTLE.bold(), format_args!("{place}{role}"));
            let head = head.details((!reason.is_empty()).then_some(reason));
            [vec![Line::default()], marked(SHUTTLE, "→ ", head)].concat()
        }
        Body::RouteStepEnded { result, .. } => match result {
            StepResult::Accepted | StepResult::Rejected | StepResult::Undecided => {
                let (style, word) = outcome(*result, words::agent(event) == CHECKER);
                let mark = if *result == StepResult::Accepted { "✓ " } else { "✗ " };
                marked(style, mark, Line::new(style, word))
            }
            _ => Vec::new(),
        },
        Body::RouteChanged { state: changed, reason } => {
            let (style, word) = state(*changed);
            let line = Line::new(style.bold(), format_args!("route {word}"));
            marked(style, "≡ ", line.details((!reason.is_empty()).then_some(reason)))
        }
        _ => Vec::new(),
    }
}

/// Who is to do what.
pub fn plan(plan: &RoutePlan, width: usize) -> Vec<Line> {
    let head = Line::new(SHUTTLE, "≡ ").and(BOLD, format_args!("route {}", plan.name));
    let rows = plan.steps.iter().zip(1..).map(|(step, number)| {
        let number = if plan.auto { "-".to_owned() } else { format!("{number}.") };
        [Line::new(DIM, format_args!("{number} ")).and(PLAIN, &step.role), cast(step)]
    });
    [vec![head], hang(&Line::spaces(2), Table::new(rows).render(width.saturating_sub(2)))].concat()
}

/// Where it stands, on one line.
pub fn summary(route: &Route) -> Line {
    let (style, word) = state(route.state);
    let step = route.hops.last().filter(|_| route.state == RouteState::Running).map(|hop| {
        let role = &route.step_of(hop).role;
        match route.plan.auto {
            true => role.clone(),
            false => format!("step {} of {}: {role}", hop.step + 1, route.plan.steps.len()),
        }
    });
    let reason = (!route.reason.is_empty()).then_some(&route.reason);
    Line::new(BOLD, &route.plan.name).and(DIM, " · ").and(style, word).details(step).details(reason)
}

/// A row for each step taken, and for each that is still to come.
pub fn progress(route: &Route, width: usize) -> Vec<Line> {
    let taken = |hop @ Hop { agent, result, run, reason, .. }: &Hop| {
        let step = route.step_of(hop);
        let is_check = step.duty == Duty::Check;
        let (style, word) = match (result, run) {
            (Some(result), _) => outcome(*result, is_check),
            (None, Some(_)) => (THREAD, "running"),
            (None, None) => (DIM, "queued"),
        };
        let run = run.map(|run| format!("run {run}"));
        let status = Line::new(style, word).details(run);
        [
            Line::plain(&step.role),
            if is_check { cast(step) } else { Line::new(THREAD, agent) },
            status.details((!reason.is_empty()).then_some(reason)),
        ]
    };
    let has_more = !route.plan.auto && !route.state.is_over();
    let next = route.hops.last().map_or(0, |hop| hop.step + 1);
    let to_come = route.plan.steps.iter().skip(next).filter(|_| has_more);
    let to_come =
        to_come.map(|step| [Line::new(DIM, &step.role), cast(step), Line::new(DIM, "to come")]);
    Table::new(route.hops.iter().map(taken).chain(to_come)).render(width)
}

/// What the user can do about a route in this state.
pub fn remedy(state: RouteState) -> Option<&'static str> {
    match state {
        RouteState::Paused => {
            Some("`loom route resume` goes on with it, and `loom route abort` ends it.")
        }
        RouteState::Failed => {
            Some("The work so far is in the tree. `loom route status` lists the runs.")
        }
        _ => None,
    }
}

pub fn suggestion(Suggestion { agent, after, from, .. }: &Suggestion, width: usize) -> Vec<Line> {
    let text = match after {
        Milestone::Plan => {
            format!("{from} has a plan. To have {agent} carry it out: `loom handoff {agent}`")
        }
        Milestone::Implementation => {
            format!("{from} has made changes. To have {agent} review them: `loom handoff {agent}`")
        }
        Milestone::Limit => {
            format!("{from} is limited. To have {agent} take over: `loom retry -a {agent}`")
        }
    };
    beside(&Line::new(SHUTTLE, "→ "), SHUTTLE, &text, width)
}

fn cast(step: &RouteStep) -> Line {
    if step.duty == Duty::Check {
        return Line::new(DIM, "$ ").and(PLAIN, revealed(&step.instruction).replace('\n', "␊"));
    }
    let mode = (step.mode != Mode::default()).then(|| step.mode.as_str());
    Line::new(THREAD, &step.agent).details(step.model.as_deref()).details(mode)
}

pub(crate) fn outcome(result: StepResult, is_check: bool) -> (Style, &'static str) {
    match result {
        StepResult::Done => (GOOD, "done"),
        StepResult::Unchanged => (GOOD, "done, no file changed"),
        StepResult::Accepted => (GOOD, if is_check { "passed" } else { "approved" }),
        StepResult::Rejected => (WARN, if is_check { "did not pass" } else { "changes requested" }),
        StepResult::Undecided => (WARN, "no verdict"),
        StepResult::Asked => (WARN, "asked you"),
        StepResult::Cut => (WARN, "cut off"),
        StepResult::Stopped => (WARN, "stopped"),
        StepResult::Failed => (BAD, "failed"),
    }
}

pub(crate) fn state(state: RouteState) -> (Style, &'static str) {
    match state {
        RouteState::Running => (THREAD, "running"),
        RouteState::Choosing => (THREAD, "asks the helper who is next"),
        RouteState::Asking => (WARN, "waits for your answer"),
        RouteState::Paused => (WARN, "paused"),
        RouteState::Done => (GOOD, "done"),
        RouteState::Failed => (BAD, "failed"),
        RouteState::Aborted => (WARN, "aborted"),
    }
}
