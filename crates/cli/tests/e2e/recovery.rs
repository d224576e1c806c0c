//! Nothing acknowledged is lost, and nothing runs twice.

use std::fs;

use loompad_protocol::{Body, Delivery, Outcome, Reason, Role};
use loompad_testkit::chaos::{self, Faults};
use loompad_testkit::{Agent, Gate, Loom, Reply, misbehaving_agent, wait_until};

use crate::support::*;

#[test]
fn no_storm_brings_two_writers_a_stranded_baton_or_a_lost_or_repeated_request() {
    let (mut fallbacks, mut stray_results) = (0, 0);
    for seed in 1..=3 {
        let tally = chaos::run(&loom(), seed, 15);
        assert_eq!(tally.faults, Faults::default(), "seed {seed}");
        assert!(tally.completed > 0, "{tally:?}");
        fallbacks += tally.fallbacks;
        stray_results += tally.stray_results;
    }
    assert!(fallbacks > 0 && stray_results > 0, "{fallbacks} and {stray_results}");
}

on_each_agent!(queued_messages_survive_a_crash_and_the_cut_turn_keeps_its_text_and_diff);

fn queued_messages_survive_a_crash_and_the_cut_turn_keeps_its_text_and_diff(agent: Agent) {
    let loom = loom();
    let write = Reply::write_file(loom.project().join("half.txt"), "half done\n");
    loom.model()
        .script([write, Reply::text("Midsentence is where it stops.").paused_by(&Gate::new())]);
    let cut = loom.detach(&["-a", agent.name(), "First."]);
    let queued = ["Second.", "Third."].map(|text| loom.detach(&[text]));
    wait_until("the draft is saved", || {
        let grep = loom.command("grep").args(["-rq", "Midsentence"]).arg(loom.loom_home()).status();
        grep.unwrap().success()
    });

    loom.kill_daemon();

    assert_eq!(loom.outcome(&cut), Outcome::Interrupted);
    assert_eq!(queued.each_ref().map(|it| loom.outcome(it)), [Outcome::Completed; 2]);
    let requests = loom.model().requests();
    let prompts: Vec<_> = requests[2..].iter().map(|it| it.newest_user_blocks().concat()).collect();
    assert!(
        matches!(&prompts[..], [a, b] if a.ends_with("Second.") && b.ends_with("Third.")),
        "{prompts:?}"
    );

    let partial = loom.wait_for(&cut, |body| matches!(body, Body::Message { partial: true, .. }));
    assert_eq!(messages(std::slice::from_ref(&partial), Role::Assistant)[0].trim(), "Midsentence");
    assert_has(&loom.ok(&["diff", &partial.run.unwrap().to_string()]), "+half done");
}

/// The agent reads its input through a relay, which passes on the handshake and holds the prompt.
fn crash_with_the_prompt_held(loom: &Loom, agent: Agent, forward: bool) {
    let relay = r#"$| = 1;
        while (<STDIN>) {
            if (/HELD/ && !-e "../held") { print if FORWARD; open(F, ">", "../held"); sleep 600 }
            print;
        }"#;
    let mute = r#"$| = 1; while (<STDIN>) { print unless -e "../mute" }"#;
    let (relay, program) =
        (relay.replace("FORWARD", &u8::from(forward).to_string()), loom.program(agent));
    let wrapper = format!(
        "#!/bin/sh\nperl -e '{relay}' | '{}' \"$@\" | perl -e '{mute}'\n",
        program.display()
    );
    loom.install_script(agent.name(), &wrapper);
    loom.send(agent, "Warm up.");
    loom.write("../mute", "");
    loom.model().script([Reply::shell("touch acted; sleep 600")]);

    loom.detach(&["--mode", "full", "This one is HELD."]);
    wait_for_file(loom, if forward { "acted" } else { "../held" });
    loom.kill_daemon();
    loom.model().reset();
    fs::remove_file(loom.root().join("mute")).unwrap();
}

fn notices(loom: &Loom) -> String {
    let texts = loom.events().into_iter().filter_map(|event| match event.body {
        Body::Notice { text } => Some(text),
        _ => None,
    });
    texts.collect()
}

#[test]
fn a_prompt_that_the_agents_record_lacks_is_sent_again() {
    for agent in [Agent::Claude, Agent::Codex] {
        let loom = loom();
        crash_with_the_prompt_held(&loom, agent, false);

        loom.ok(&["send", "Next."]);

        assert_has(&notices(&loom), "never got the message");
        assert_eq!(loom.model().requests().len(), 2);
        assert_count(&seen(&loom), "This one is HELD.", 1);
    }
}

#[test]
fn a_prompt_that_the_agents_record_has_is_not() {
    for agent in [Agent::Claude, Agent::Codex] {
        let loom = loom();
        crash_with_the_prompt_held(&loom, agent, true);

        loom.ok(&["send", "Next."]);

        assert_has(&notices(&loom), "own record has the message");
        assert_eq!(loom.model().requests().len(), 1);
        assert_count(&seen(&loom), "This one is HELD.", 1);
    }
}

#[test]
fn a_prompt_that_nobody_can_vouch_for_is_put_to_the_user() {
    let loom = loom();
    let gate = loom.root().join("gate");
    loom.add_scripted("a", &["--slow-to-record", gate.to_str().unwrap()]);
    let doubted = loom.detach(&["-a", "a", "say first"]);
    let behind = loom.detach(&["say second"]);
    wait_for_file(&loom, "../gate.waiting");
    loom.kill_daemon();

    loom.wait_for(&doubted, |body| matches!(body, Body::RequestHeld { reason: Reason::Doubt, .. }));
    loom.write(gate, "");
    assert_has(&loom.ok(&["status"]), "send it again with `loom retry`");
    assert!(loom.events().iter().any(|it| it.body == Body::Delivery { state: Delivery::Unknown }));
    loom.ok(&["retry"]);

    loom.outcome(&behind);
    assert_eq!(messages(&loom.events(), Role::Assistant), ["first", "second"]);
}

/// Starts the daemon on a small filesystem of its own, in a namespace that needs no privilege.
/// Returns a file to fill that with.
#[cfg(target_os = "linux")]
fn start_on_a_small_disk(loom: &Loom) -> String {
    let small = r#"mount -t tmpfs -o size=4m none "$LOOM_HOME/projects" && loom up"#;
    shell(loom, &format!(r#"mkdir -p "$LOOM_HOME/projects"; unshare -rm sh -c '{small}'"#));
    format!(
        "/proc/{}/root{}/projects/ballast",
        loom.status().daemon.pid,
        loom.loom_home().display()
    )
}

#[cfg(target_os = "linux")]
#[test]
fn a_request_whose_start_meets_a_full_disk_waits_for_room() {
    let loom = loom();
    let ballast = start_on_a_small_disk(&loom);
    let late = format!(
        "until [ -e ../go ]; do sleep 0.01; done; exec '{}'",
        misbehaving_agent().display()
    );
    loom.ok(&["agent", "add", "a", "--kind", "acp", "--", "sh", "-c", &late]);
    let request = loom.detach(&["-a", "a", "say patient"]);
    fs::write(&ballast, vec![0; 4 << 20]).unwrap_err();

    loom.write("../go", "");
    wait_until("the disk is found full", || loom.activity().trouble.is_some());
    fs::remove_file(ballast).unwrap();

    assert_eq!(loom.outcome(&request), Outcome::Completed);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_a_clear_error_and_loses_nothing_acknowledged() {
    let loom = loom();
    let ballast = start_on_a_small_disk(&loom);
    loom.add_scripted("a", &[]);
    let running =
        loom.cli(&["send", "-a", "a", &format!("{UNTIL_GO}\ntools 500\nwait")]).spawn().unwrap();
    wait_until("it runs", || !loom.activity().running.is_empty());
    let queued = loom.detach(&["say survived"]);
    fs::write(&ballast, vec![0; 4 << 20]).unwrap_err();

    loom.write("../go", "");

    for refused in [loom.finish(running), loom.run(&["send", "say refused"])] {
        assert_eq!(refused.code, Some(1), "{refused}");
        assert_has(&refused.err, "disk is full");
        assert_has(&refused.err, "that its disk has room");
    }
    assert_has(&loom.ok(&["status"]), "disk is full");
    fs::remove_file(ballast).unwrap();
    assert_eq!(loom.outcome(&queued), Outcome::Completed);
    assert_eq!(messages(&loom.events(), Role::Assistant).last(), Some(&"survived"));
    assert_count(&loom.ok(&["log"]), "say refused", 0);
}
