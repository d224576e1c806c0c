//! Sending while an agent is busy, and an agent's own commands.

use loompad_protocol::{Blocker, Body, Outcome, Queued, Role};
use loompad_testkit::{Agent, Gate, Reply, misbehaving_agent, wait_until};

use crate::support::*;

#[test]
fn queued_requests_keep_their_order_and_target_and_can_be_edited_or_cancelled() {
    let loom = scripted(&["a", "b"]);
    let first = occupy(&loom, "a", UNTIL_GO);
    let second = loom.detach(&["-a", "b", "say draft"]);
    let doomed = loom.detach(&["-a", "a", "say unwanted"]);
    let last = loom.detach(&["-a", "a", "echo"]);
    assert!(
        matches!(second.blocker, Some(Blocker::Request { request, .. }) if request == first.request)
    );

    loom.ok(&["queue", "edit", second.request.as_str(), "say final"]);
    loom.ok(&["queue", "cancel", doomed.request.as_str()]);
    loom.ok(&["handoff", "b"]);
    let queued = loom.json::<Queued>(&["queue"]);
    let listed: Vec<_> = queued.iter().map(|it| (it.agent.as_str(), it.excerpt.as_str())).collect();
    assert_eq!(listed, [("b", "say final"), ("a", "echo")]);
    loom.write("../go", "");

    assert_eq!(loom.outcome(&last), Outcome::Completed);
    let events = loom.events();
    let [revised, echoed] = messages(&events, Role::Assistant)[..] else { panic!("{events:#?}") };
    assert_eq!(revised, "final");
    assert_has(echoed, "say final");
    assert!(!echoed.contains("draft") && !echoed.contains("unwanted"), "{echoed}");
    assert_has(
        &loom.run(&["queue", "edit", last.request.as_str(), "late"]).err,
        "no longer waiting",
    );
}

#[test]
fn a_switch_is_shown_as_done_only_once_its_target_has_started() {
    let loom = scripted(&["a"]);
    loom.add_scripted("broken", &["--exit-at-start"]);
    loom.send("a", "say hi");

    assert_eq!(loom.run(&["send", "-a", "broken", "go on"]).code, Some(1));

    let activity = loom.activity();
    assert!(activity.switching);
    assert_eq!((activity.next, activity.baton), (Some("broken".into()), Some("a".into())));
    loom.ok(&["retry", "-a", "a"]);
    assert!(!loom.activity().switching);
}

#[test]
fn a_handoff_warms_the_agent_up_at_no_model_call() {
    let loom = loom();
    let program = loom.program(Agent::Claude);
    let counting =
        format!("#!/bin/sh\necho started >> ../starts\nexec '{}' \"$@\"\n", program.display());
    loom.install_script("claude", &counting);

    loom.ok(&["handoff", "claude"]);
    wait_for_file(&loom, "../starts");
    loom.ok(&["send", "Hello."]);

    assert_eq!(loom.read("../starts").unwrap(), "started\n");
    assert_eq!(loom.model().requests().len(), 1);
}

on_each_agent!(an_interrupting_message_stops_the_run_and_gets_its_partial_text);

fn an_interrupting_message_stops_the_run_and_gets_its_partial_text(agent: Agent) {
    let loom = scripted(&["next"]);
    loom.model().script([Reply::text("Halfway through it.").paused_by(&Gate::new())]);
    let mut first = loom.cli(&["send", "-a", agent.name(), "Start."]).spawn().unwrap();
    std::io::Read::read_exact(first.stdout.as_mut().unwrap(), &mut [0; 7]).unwrap();

    let briefing = loom.ok(&["send", "-a", "next", "--interrupt", "echo"]);

    assert_eq!(loom.finish(first).code, Some(1));
    assert_has(&briefing, "cut off]\n> Halfway");
    assert_has(&briefing, "was interrupted");
}

#[test]
fn steering_joins_the_run_of_claude_and_codex() {
    for agent in [Agent::Claude, Agent::Codex] {
        let loom = scripted(&["next"]);
        let wait = Reply::shell("touch waiting; until [ -e ../go ]; do sleep 0.01; done");
        loom.model().script([wait]);
        let first = loom.detach(&["-a", agent.name(), "--mode", "full", "Start."]);
        wait_for_file(&loom, "waiting");

        let steer = loom.cli(&["send", "--steer", "Use tabs instead."]).spawn().unwrap();
        loom.wait_for(&first, |body| matches!(body, Body::Steered { .. }));
        loom.write("../go", "");

        assert_has(&loom.finish(steer).ok(), "ok");
        assert_count(&seen(&loom), "Use tabs instead.", 1);
        assert_eq!(loom.events().iter().filter(|event| is_end(&event.body)).count(), 1);
        loom.send(agent, "Go on.");
        assert_count(&seen(&loom), "Use tabs instead.", 1);
        assert_count(&loom.send("next", "echo"), "Use tabs instead.", 1);
    }
}

#[test]
fn a_steer_that_the_agent_cannot_take_waits_and_says_so() {
    let loom = scripted(&["a"]);
    let first = occupy(&loom, "a", UNTIL_GO);
    let steer = loom.cli(&["send", "--steer", "say later"]).spawn().unwrap();
    loom.wait_for(&first, |body| matches!(body, Body::Notice { .. }));
    loom.write("../go", "");

    let steer = loom.finish(steer);
    assert_has(&steer.err, "this agent takes no message in mid-turn");
    assert_eq!(steer.ok(), "later\n");
}

/// An agent that starts work by itself is ended, and the end of its turn is held until it is gone.
#[test]
fn a_steer_that_crosses_the_end_of_its_turn_gets_a_turn_of_its_own() {
    let (loom, agent) = (loom(), misbehaving_agent());
    let add = ["agent", "add", "a", "--kind", "grok", "--", agent.to_str().unwrap()];
    loom.ok(&[&add[..], &["--hooks", "--slow-to-exit", "../gate"]].concat());
    loom.detach(&["-a", "a", "say first\nself-start"]);
    wait_for_file(&loom, "../gate.waiting");

    let steer = loom.detach(&["--steer", "say second"]);
    loom.write("../gate", "");

    assert_eq!(loom.outcome(&steer), Outcome::Completed);
    assert_eq!(messages(&loom.events(), Role::Assistant), ["first", "second"]);
}

#[test]
fn a_native_command_runs_and_is_logged_as_one_and_clearing_starts_an_epoch() {
    let loom = loom();
    loom.write(".claude/commands/greet.md", "Salute $ARGUMENTS with a fanfare.\n");
    loom.send(Agent::Claude, "The code word is tamarind.");

    loom.ok(&["send", "--native", "/greet the mayor"]);
    assert_has(&seen(&loom), "Salute the mayor with a fanfare.");
    loom.ok(&["send", "--native", "/clear"]);
    loom.ok(&["send", "Which word?"]);

    assert_count(&seen(&loom), "Salute the mayor", 0);
    assert_count(&seen(&loom), "The code word is tamarind.", 1);
    let events = loom.events();
    assert_eq!(messages(&events, Role::User), ["The code word is tamarind.", "Which word?"]);
    assert!(events.iter().any(|it| it.body == Body::Command { text: "/greet the mayor".into() }));
    assert!(events.iter().any(|it| matches!(it.body, Body::SessionStarted { epoch: 2, .. })));
}

#[test]
fn late_and_duplicate_events_land_once_in_their_own_run() {
    let loom = scripted(&["a"]);
    let first = loom.detach(&["-a", "a", "twice\nlate-result"]);
    loom.send("a", "say next");

    let run = loom.wait_for(&first, is_end).run;
    let results = loom.events().into_iter().filter_map(|event| match event.body {
        Body::ToolResult(result) => Some((result.call.input, event.run)),
        _ => None,
    });
    assert_eq!(
        results.collect::<Vec<_>>(),
        [("echo twice".into(), run), ("echo late".into(), run)]
    );
}

#[test]
fn an_agent_that_starts_work_by_itself_is_ended() {
    let loom = scripted(&["a"]);
    install_scribblers(&loom);
    let script = "shell detach scribble own >/dev/null 2>&1; until [ -e own ]; do sleep 0.01; done\nself-start";
    let request = loom.detach(&["-a", "a", script]);

    loom.wait_for(&request, |body| matches!(body, Body::Notice { .. }));

    wait_until("its commands have ended", || !is_scribbling(&loom, "own"));
    assert_eq!(loom.send("a", "say again"), "again\n");
}
