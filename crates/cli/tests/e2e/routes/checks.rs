//! Commands that gate a route.

use loompad_protocol::{Body, RouteState};
use loompad_testkit::Reply;

use super::*;

const SPEC: &str = "executor:a,reviewer:b";

/// The route `gated` has this check after its executor.
fn gated_by(command: &str) -> Loom {
    let loom = with_crew(&["a", "b"]);
    loom.ok(&["config", "set", "routes.gated.steps", r#"["executor:a", "reviewer:b"]"#]);
    loom.ok(&["config", "set", "routes.gated.check", command]);
    loom
}

#[test]
fn a_check_runs_only_once_approved_and_its_failure_sends_the_work_back() {
    let loom = gated_by("echo ran >> ../checked; grep -x 2 count || { echo too few >&2; exit 7; }");
    loom.write("../executor.sh", "echo $turn > count");
    loom.ok(&["config", "set", "mode", "full"]);

    let asked = loom.run(&["route", "gated", TASK]);

    assert_eq!(asked.code, Some(3), "{asked}");
    assert_has(&asked.err, "grep -x 2 count");
    assert_eq!(loom.read("../checked"), None);
    loom.ok(&["approve", "--follow"]);
    assert_eq!(
        hops(&route(&loom)),
        [
            "executor a Done",
            "check loom:check Rejected",
            "executor a Done",
            "check loom:check Accepted",
            "reviewer b Accepted"
        ]
    );
    assert_eq!(loom.read("../checked").unwrap(), "ran\nran\n");
    let prompts = loom.read("../prompts").unwrap();
    assert_has(&prompts, "FAILED, exit code 7]");
    assert_has(&prompts, "> too few");
    assert_eq!(loom.activity().next, Some("b".into()));
}

#[test]
fn a_refused_check_does_not_run_and_a_grant_covers_the_chats_later_routes() {
    let loom = gated_by("echo ran >> ../checked");
    assert_eq!(loom.run(&["route", "gated", TASK]).code, Some(3));

    loom.ok(&["deny"]);

    assert_ends(&loom, RouteState::Paused, &["executor a Unchanged", "check loom:check Stopped"]);
    assert_eq!(loom.run(&["route", "resume"]).code, Some(3));
    assert_eq!(loom.read("../checked"), None);
    loom.ok(&["approve", "--for-chat", "--follow"]);
    loom.ok(&["route", "gated", TASK]);
    assert_eq!(loom.read("../checked").unwrap(), "ran\nran\n");
}

#[test]
fn a_check_is_the_trees_one_writer() {
    let loom = with_crew(&["a", "b"]);
    install_scribblers(&loom);
    let leave = |name| {
        format!("detach scribble {name} >/dev/null 2>&1; until [ -e {name} ]; do sleep 0.01; done")
    };
    loom.write("../executor.sh", leave("executors"));
    let check = format!("{}; until [ -e ../go ]; do sleep 0.01; done", leave("checks"));
    start(&loom, &["executor:a", "--check", &check, TASK]);
    wait_for_file(&loom, "checks");
    assert!(!is_scribbling(&loom, "executors"));

    loom.ok(&["chat", "new"]);
    let other = loom.detach(&["-a", "b", "say my turn"]);

    assert!(other.blocker.is_some());
    loom.write("../go", "");
    loom.outcome(&other);
    assert!(!is_scribbling(&loom, "checks"));
}

#[test]
fn a_check_ends_with_an_abort_or_the_daemon_and_runs_again_after_a_restart() {
    let loom = with_crew(&["a", "b"]);
    install_scribblers(&loom);
    let check = "[ -e first ] && name=second || name=first; detach scribble $name; sleep 600";
    start(&loom, &[SPEC, "--check", check, TASK]);
    wait_for_file(&loom, "first");

    loom.kill_daemon();

    wait_until("the check has ended", || !is_scribbling(&loom, "first"));
    loom.ok(&["status"]);
    wait_for_file(&loom, "second");
    loom.ok(&["route", "abort"]);
    assert!(!is_scribbling(&loom, "second"));
    assert_ends(
        &loom,
        RouteState::Aborted,
        &["executor a Unchanged", "check loom:check Cut", "check loom:check Stopped"],
    );
}

#[test]
fn a_cloned_route_with_a_command_or_an_unknown_role_runs_nothing_and_says_why() {
    let loom = with_crew(&["a", "b"]);
    for (route, why) in [
        ("steps = ['a', { check = 'touch ../ran' }]", "cannot set a check in routes.theirs"),
        ("steps = ['a']\ncheck = 'touch ../ran'", "since that is a command to run"),
        ("steps = ['a', 'wizard']", "`wizard` is no route, role or agent"),
    ] {
        loom.write(".loom/config.toml", format!("[routes.theirs]\n{route}"));

        let refused = loom.run(&["route", "theirs", TASK]);

        assert_eq!(refused.code, Some(1), "{refused}");
        assert_has(&refused.err, why);
    }
    assert_has(&loom.ok(&["route", "list"]), "`wizard` is no route");
    assert!(loom.events().iter().all(|event| matches!(event.body, Body::ChatCreated { .. })));
    assert_eq!([loom.read("../ran"), loom.read("../turns")], [None, None]);
}

#[test]
fn an_agents_grant_does_not_cover_the_same_command_as_a_check() {
    let loom = gated_by("touch ../checked");
    loom.model().script([Reply::shell_with_approval("touch ../checked")]);
    assert_eq!(loom.run(&["send", "-a", "claude", "Go."]).code, Some(3));
    loom.ok(&["approve", "--for-chat", "--follow"]);

    assert_eq!(loom.run(&["route", "gated", TASK]).code, Some(3));
}
