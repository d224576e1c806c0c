//! Usage limits, and carrying on past them.

use loompad_protocol::{Body, Code, Outcome, Role};
use loompad_testkit::{Agent, Failure, Reply};

use crate::support::*;

on_each_agent! {
    a_limit_is_shown_and_retry_moves_the_request_with_what_was_done,
    a_fallback_takes_over_by_itself,
}

fn half_done_then_limited(loom: &loompad_testkit::Loom) {
    let write = Reply::write_file(loom.project().join("half.txt"), "half\n");
    loom.model().script([write, Reply::failure(Failure::UsageLimit)]);
}

fn a_limit_is_shown_and_retry_moves_the_request_with_what_was_done(agent: Agent) {
    let loom = scripted(&["next"]);
    half_done_then_limited(&loom);
    let request = loom.detach(&["-a", agent.name(), "echo"]);

    loom.wait_for(&request, |body| match body {
        Body::Stalled { problem } | Body::RunEnded { error: Some(problem), .. } => {
            problem.code == Code::Limited
        }
        _ => false,
    });

    assert_has(&loom.ok(&["status"]), "is limited");
    assert_eq!(loom.activity().next, Some(agent.name().into()), "Loom changes no vendor unasked");
    assert_has(&loom.ok(&["retry", "-a", "next"]), "half.txt");
    assert_eq!(loom.outcome(&request), Outcome::Failed);
    assert_eq!(messages(&loom.events(), Role::User), ["echo"]);
}

fn a_fallback_takes_over_by_itself(agent: Agent) {
    let loom = scripted(&["next"]);
    half_done_then_limited(&loom);

    let ran = loom.run(&["send", "-a", agent.name(), "--fallback", "next", "echo"]);

    assert_has(&ran.err, "falling back to next");
    assert_has(&ran.ok(), "half.txt");
    let asked = loom.model().requests().len();
    loom.ok(&["send", "say still here"]);
    assert_eq!(loom.model().requests().len(), asked, "the exhausted agent is left alone");
    assert_eq!(loom.activity().baton, Some("next".into()));
}

#[test]
fn the_configured_order_skips_what_is_missing_or_limited_too() {
    let loom = scripted(&["last"]);
    for name in ["first", "second"] {
        loom.add_scripted(name, &["--limited"]);
    }
    loom.ok(&["agent", "add", "absent", "--kind", "acp", "--", "no-such-agent"]);
    loom.ok(&["config", "set", "fallback", r#"["first", "absent", "second", "last"]"#]);

    let alone = loom.run(&["send", "-a", "first", "--no-fallback", "say hi"]);
    assert_eq!(alone.code, Some(1));
    assert_has(&alone.err, "(limited until ");
    assert_eq!(loom.run(&["retry"]).code, Some(1), "a retry keeps to that choice");
    assert_eq!(loom.ok(&["send", "say hi"]), "hi\n");

    let runs = loom.events().into_iter().filter(|event| is_end(&event.body));
    let agents: Vec<_> = runs.map(|event| event.agent.unwrap().0).collect();
    assert_eq!(agents, ["first", "first", "first", "second", "last"]);
    assert_has(&loom.run(&["send", "--fallback", "nobody", "hi"]).err, "no agent named nobody");
}

#[test]
fn an_ordinary_failure_or_an_interrupt_never_falls_back() {
    let loom = scripted(&["a", "b"]);
    loom.ok(&["config", "set", "fallback", r#"["b"]"#]);
    assert_eq!(loom.run(&["send", "-a", "a", "exit 1"]).code, Some(1));
    occupy(&loom, "a", "wait");
    loom.ok(&["interrupt"]);
    assert!(loom.events().iter().all(|event| event.agent != Some("b".into())));
}

/// An agent that starts work by itself is ended, and the end of its turn is held until it is gone.
#[test]
fn an_interrupt_that_crosses_a_limit_wins_over_the_fallback() {
    let loom = scripted(&["b", "c"]);
    loom.add_scripted("a", &["--slow-to-exit", "../gate"]);
    loom.detach(&["-a", "a", "--fallback", "b", "self-start\nlimit 3600"]);
    wait_for_file(&loom, "../gate.waiting");

    let instead = loom.detach(&["-a", "c", "--interrupt", "say instead"]);
    loom.write("../gate", "");

    let moves_or_answers = |body: &Body| {
        matches!(body, Body::RequestMoved { .. } | Body::Message { role: Role::Assistant, .. })
    };
    assert_eq!(loom.wait_for(&instead, moves_or_answers).agent, Some("c".into()));
}

#[test]
fn a_fallback_never_widens_an_agent_that_is_kept_read_only() {
    let loom = loom();
    loom.add_scripted("out", &["--limited"]);
    loom.ok(&["agent", "add", "careful", "--kind", "claude", "--mode", "read-only"]);

    loom.ok(&["send", "-a", "out", "--mode", "full", "--fallback", "careful", "Go on."]);

    assert!(!loom.model().last_request().tools.contains(&"Bash".to_owned()));
}

#[test]
fn a_fallback_condenses_where_a_request_would_be_held() {
    let loom = scripted(&["a"]);
    loom.ok(&["config", "set", "packet.ceiling", "900"]);
    let chores: String = (0..300).map(|n| format!("Rename widget {n} to gadget {n}.\n")).collect();
    loom.send("a", "Never touch the vendor folder.");
    loom.send("a", &chores);

    let ran = loom.run(&["send", "--fallback", "claude", "limit 3600"]);

    assert_has(&ran.err, "your words are condensed");
    assert_has(&seen(&loom), "Never touch the vendor folder.");
}

#[test]
fn going_back_is_offered_once_the_limit_has_reset() {
    let loom = scripted(&["a"]);
    let request = loom.detach(&["-a", "a", "--fallback", "claude", "limit 1"]);

    loom.wait_for(&request, |body| *body == Body::LimitReset);

    assert_has(&loom.ok(&["status"]), "`loom handoff a` goes back");
    let next = loom.run(&["send", "Go on."]);
    assert_has(&next.err, "`loom handoff a` goes back");
    assert_eq!(loom.model().last_request().agent, Agent::Claude);
    assert_count(&loom.run(&["send", "And on."]).err, "goes back", 0);
}

#[test]
fn requests_behind_a_limit_wait_and_then_each_runs_in_order() {
    let loom = scripted(&["a"]);
    let first = occupy(&loom, "a", &format!("{UNTIL_GO}\nlimit 3600"));
    let last = ["say second", "say third"].map(|text| loom.detach(&[text]))[1].clone();
    loom.write("../go", "");
    loom.wait_for(&first, |body| matches!(body, Body::RequestHeld { .. }));
    assert_has(&loom.ok(&["status"]), "the one before it failed");

    loom.ok(&["retry", "-a", "claude"]);

    assert_eq!(loom.outcome(&last), Outcome::Completed);
    assert_eq!(messages(&loom.events(), Role::Assistant), ["ok", "second", "third"]);
}

#[test]
fn a_fallback_does_not_overrule_a_later_handoff() {
    let loom = scripted(&["a", "b"]);
    let request =
        loom.detach(&["-a", "a", "--fallback", "claude", &format!("{UNTIL_GO}\nlimit 3600")]);
    loom.ok(&["handoff", "b"]);
    loom.write("../go", "");
    loom.wait_for(&request, |body| matches!(body, Body::RunEnded { error: None, .. }));
    assert_eq!(loom.activity().next, Some("b".into()));
}

#[test]
fn an_overload_and_a_lost_sign_in_are_shown_and_fall_back_like_a_limit() {
    let loom = scripted(&["a"]);
    for (script, state) in [("overloaded", "a is overloaded"), ("fail 401", "a is signed out")] {
        let ran = loom.run(&["send", "-a", "a", "--fallback", "claude", script]);

        assert_has(&ran.err, &format!("{state}; falling back to claude"));
        assert_eq!(ran.ok(), "ok\n");
        assert_has(&loom.ok(&["status"]), state);
    }
}
