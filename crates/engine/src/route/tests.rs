use StepResult::*;
use loompad_protocol::{ChatId, Event, EventId, NewRoute};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::casting::tests::with_cast;
use super::*;

const CHECKED: &str = "routes.ship.check = 'make'\nroutes.auto.check = 'make'";

/// A route, moved as the project's actor moves it.
#[derive(Clone, Debug)]
struct Trip {
    route: Route,
    task: &'static str,
    has_helper: bool,
}

impl Trip {
    fn new(spec: &str, config: &str) -> Self {
        let asked = NewRoute { spec: spec.to_owned(), ..NewRoute::default() };
        let plan = with_cast(config, &["claude", "codex"], |cast| cast.plan(&asked)).unwrap();
        let started = logged(Body::RouteStarted { key: None, task: EventId(1), plan });
        Self { route: Route::started_by(&started).unwrap(), task: "Fix it.", has_helper: false }
    }

    /// Returns what followed, in words.
    fn signal(&mut self, signal: Signal) -> String {
        let advice = Advice { task: self.task, has_helper: self.has_helper };
        let mut story = Vec::new();
        for body in react(&self.route, signal, advice) {
            let told = match &body {
                Body::RouteStepped { role, reason, .. } => format!("{role}: {reason}"),
                Body::RouteChanged { state, reason } => format!("{state:?}: {reason}"),
                _ => unreachable!("{body:?}"),
            };
            story.push(told.trim_end_matches(": ").to_owned());
            assert!(self.route.apply(&logged(body)));
        }
        story.join("; ")
    }

    fn end(&mut self, result: StepResult) -> String {
        self.route.apply(&logged(Body::RouteStepEnded { result }));
        self.signal(Signal::StepEnded)
    }

    /// Starts it, and ends a step with each result.
    fn story(&mut self, results: &[StepResult]) -> String {
        let first = self.signal(Signal::Started);
        results.iter().fold(first, |story, &result| story + "\n" + &self.end(result))
    }
}

fn logged(body: Body) -> Event {
    Event { id: EventId(2), ts: 0, chat: Some(ChatId(1)), agent: None, run: None, body }
}

fn lines(lines: &[&str]) -> String {
    lines.join("\n")
}

#[test]
fn a_failed_check_or_a_rejection_sends_the_work_back_to_its_author() {
    let results = [Done, Done, Rejected, Done, Accepted, Rejected, Done, Accepted, Accepted];
    assert_eq!(
        Trip::new("ship", CHECKED).story(&results),
        lines(&[
            "planner",
            "executor",
            "check",
            "executor: the check failed (round 1 of 3)",
            "check",
            "reviewer",
            "executor: claude asked for changes (round 2 of 3)",
            "check",
            "reviewer",
            "Done: claude approved",
        ])
    );
}

#[test]
fn a_rejection_ends_it_at_the_limit_or_with_nobody_to_go_back_to() {
    let last = |spec, config, results: &[_]| {
        Trip::new(spec, config).story(results).lines().last().unwrap().to_owned()
    };
    assert_eq!(
        last("ship", "routes.ship.limit = 1", &[Done, Done, Rejected, Done, Rejected]),
        "Failed: claude asked for changes, and the limit on sending the work back is 1"
    );
    assert_eq!(last("reviewer,executor", "", &[Rejected]), "Failed: claude asked for changes");
    assert!(last("planner,reviewer", "", &[Done, Rejected]).starts_with("planner: "));
}

#[test]
fn a_step_that_comes_to_nothing_is_tried_again_and_then_put_to_the_user() {
    assert_eq!(
        Trip::new("reviewer", "").story(&[Undecided, Undecided]),
        lines(&[
            "reviewer",
            "reviewer: again, for a verdict",
            "Paused: claude gave no verdict in 2 tries"
        ])
    );
    let story = Trip::new("ship", "").story(&[Cut, Cut, Cut]);
    assert!(
        story.ends_with("restart\nPaused: the daemon stopped during each of 3 tries"),
        "{story}"
    );
}

#[test]
fn after_giving_way_it_takes_no_step_until_it_is_resumed() {
    let mut trip = Trip::new("planner,reviewer", "");
    trip.signal(Signal::Started);
    assert_eq!(trip.signal(Signal::GaveWay("you handed off")), "Paused: you handed off");
    assert_eq!(trip.end(Done), "");
    assert_eq!(trip.signal(Signal::Resumed), "Running; reviewer");
    assert_eq!(trip.end(Asked), "Asking: claude has a question");
    assert_eq!(trip.signal(Signal::Resumed), "Running; reviewer: again, after its question");
    trip.signal(Signal::GaveWay("you handed off"));
    assert_eq!(trip.end(Accepted), "Done: claude approved");
}

#[test]
fn a_check_asks_until_it_has_run_once() {
    let mut trip = Trip::new("ship", CHECKED);
    trip.story(&[Done, Done, Stopped]);
    assert_eq!(options(&trip.route, 2).mode, Mode::Edit);
    trip.signal(Signal::Resumed);
    trip.end(Rejected);
    assert_eq!([1, 2].map(|step| options(&trip.route, step).mode), [Mode::Edit, Mode::Full]);
}

#[test]
fn auto_gives_its_reasons_and_ends_at_its_limit() {
    let auto =
        |task, config, results: &[_]| Trip { task, ..Trip::new("auto", config) }.story(results);
    assert_eq!(
        auto("Design: a cache", "routes.auto.limit = 3", &[Done, Done, Rejected]),
        lines(&[
            "planner: the task asks for a plan",
            "executor: there is a plan",
            "reviewer: the work is done",
            "Failed: claude asked for changes, but the limit on turns is 3",
        ])
    );
    assert_eq!(
        auto("What does it do?", "", &[Unchanged]),
        "executor: the task is short\nDone: no file changed, so there is nothing to review"
    );
    assert!(auto("Review it", "", &[Rejected, Unchanged]).ends_with("reviewer: the work is done"));
    assert!(auto("word ".repeat(26).leak(), "", &[]).starts_with("planner"));
}

#[test]
fn the_helper_cannot_skip_a_check_or_overrule_a_rejection() {
    let mut trip = Trip { has_helper: true, ..Trip::new("auto", CHECKED) };
    assert_eq!(trip.signal(Signal::Started), "Choosing");
    let choice = Choice { step: Some(1), reason: "It is simple".to_owned() };
    assert_eq!(trip.signal(Signal::Chosen(Ok(choice))), "executor: the helper: It is simple");
    assert_eq!(trip.end(Done), "check: the work is done");
    assert_eq!(trip.end(Rejected), "Choosing");
    assert!(!choices(&trip.route).unwrap().may_finish);
    assert_eq!(
        trip.signal(Signal::Chosen(Err("it is limited".to_owned()))),
        "executor: the check failed (by rule, since the helper did not choose: it is limited)"
    );
}

/// Lets the step end, or the helper choose, in a way that `luck` picks from those that are possible.
fn let_it_work(trip: &mut Trip, luck: usize) {
    if let Some(hop) = trip.route.open_hop() {
        let usual = match trip.route.step_of(hop).duty {
            Duty::Plan => [Done, Done, Asked],
            Duty::Execute => [Done, Unchanged, Asked],
            Duty::Review => [Accepted, Rejected, Undecided],
            Duty::Check => [Accepted, Rejected, Rejected],
        };
        let results = [&usual[..], &usual[..2], &usual[..2], &[Cut, Cut, Stopped, Failed]].concat();
        trip.end(results[luck % results.len()]);
    } else if let Some(choices) = choices(&trip.route) {
        let step = choices.steps.get(luck % 5).copied();
        let choice = Some(Choice { step, reason: String::new() });
        let choice = choice.filter(|_| step.is_some() || choices.may_finish);
        trip.signal(Signal::Chosen(choice.ok_or_else(String::new)));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_route_takes_one_step_at_a_time_obeys_the_user_and_ends(
        spec in prop::sample::select(vec!["ship", "auto", "reviewer", "executor,reviewer,codex,reviewer"]),
        (is_checked, has_helper) in any::<(bool, bool)>(),
        moves in prop::collection::vec((0..100, any::<usize>()), 0..80),
    ) {
        let mut trip = Trip { has_helper, ..Trip::new(spec, if is_checked { CHECKED } else { "" }) };
        trip.signal(Signal::Started);
        for (what, luck) in moves {
            let before = trip.route.clone();
            let is_resumed = (7..30).contains(&what);
            match what {
                0 => _ = trip.signal(Signal::Aborted("")),
                1..7 => _ = trip.signal(Signal::GaveWay("")),
                7..30 => _ = trip.signal(Signal::Resumed),
                _ => let_it_work(&mut trip, luck),
            }
            let route = &trip.route;
            prop_assert!(route.hops.iter().rev().skip(1).all(|hop| hop.result.is_some()));
            prop_assert!(route.state != RouteState::Running || route.open_hop().is_some());
            prop_assert!(route.state != RouteState::Choosing || choices(route).is_some());
            prop_assert!(!before.state.is_over() || route.state == before.state);
            let may_step = before.state.is_moving() || (is_resumed && !before.state.is_over());
            prop_assert!(route.hops.len() <= before.hops.len() + usize::from(may_step));
        }
        for luck in 0..200 {
            if trip.route.state.is_moving() {
                let_it_work(&mut trip, luck * 7);
            }
        }

        let route = &trip.route;
        prop_assert!(!route.state.is_moving());
        let count = |of: &[StepResult]| {
            let own = route.hops.iter().filter(|hop| route.step_of(hop).duty != Duty::Check);
            own.filter(|hop| hop.result.is_some_and(|it| of.contains(&it))).count() as u32
        };
        match route.plan.auto {
            true => prop_assert!(count(&[Done, Unchanged, Accepted, Rejected]) <= route.plan.limit),
            false => prop_assert!(count(&[Rejected]) <= route.plan.limit + 1),
        }
        if route.state == RouteState::Done {
            let last = |duty| route.hops.iter().rposition(|hop| route.step_of(hop).duty == duty);
            for gate in [Duty::Review, Duty::Check].into_iter().filter_map(last) {
                prop_assert_eq!(route.hops[gate].result, Some(Accepted));
            }
            let has_check = route.plan.steps.iter().any(|step| step.duty == Duty::Check);
            prop_assert!(!has_check || last(Duty::Check) >= last(Duty::Execute));
        }
    }
}
