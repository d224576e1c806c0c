//! Routes and suggested handoffs.

use loompad_protocol::{Body, Event, Hop, Route, RouteState};
use loompad_testkit::{Loom, wait_until};

use crate::support::*;

mod checks;
mod control;
mod ship;
mod suggestions;

/// A task for misbehaving agents, which then do as [`with_crew`] says.
pub const TASK: &str = "speak crew";

/// Adds these agents. Each step keeps its prompt in `../prompts`, and runs `../ROLE.sh` if there is
/// one. That can call `verdict approve`, and finds the count of its role's turns in `$turn`.
pub fn with_crew(names: &[&str]) -> Loom {
    let loom = scripted(names);
    let crew = r#"#!/bin/sh
prompt=$(cat)
printf '%s\n' "$prompt" >> ../prompts
role=$(printf '%s\n' "$prompt" | sed -n 's/^## Your step: //p')
echo "$role" >> ../turns
turn=$(grep -cx "$role" ../turns)
verdict() { printf '%s\n' "$prompt" | grep -x "VERDICT .*: $1"; }
if [ -e "../$role.sh" ]; then . "../$role.sh"; else echo "The $role is done."; verdict approve; fi
"#;
    loom.install_script("crew", crew);
    loom
}

fn start(loom: &Loom, arguments: &[&str]) -> Route {
    loom.json(&[&["route", "--detach"], arguments].concat()).remove(0)
}

fn route(loom: &Loom) -> Route {
    loom.json(&["route", "status"]).remove(0)
}

fn wait_for(loom: &Loom, route: &Route, wanted: impl Fn(&Body) -> bool) -> Event {
    loom.watch(route.id).until(wanted)
}

/// The route once it has stopped, and its last step has too.
fn at_rest(loom: &Loom) -> Route {
    let rests = |route: Route| !route.state.is_moving() && route.open_hop().is_none();
    wait_until("the route is at rest", || rests(route(loom)));
    route(loom)
}

/// Each hop as "ROLE AGENT RESULT".
fn hops(route: &Route) -> Vec<String> {
    let tell = |hop: &Hop| {
        let result = hop.result.map_or("open".to_owned(), |it| format!("{it:?}"));
        format!("{} {} {result}", route.step_of(hop).role, hop.agent)
    };
    route.hops.iter().map(tell).collect()
}

#[track_caller]
fn assert_ends(loom: &Loom, state: RouteState, expected: &[&str]) {
    let route = at_rest(loom);
    assert_eq!(
        (route.state, hops(&route)),
        (state, expected.iter().map(|&it| it.into()).collect())
    );
}
