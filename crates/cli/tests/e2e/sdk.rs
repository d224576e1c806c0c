//! The example agent, and `loom agent check`.

use loompad_protocol::Trial;
use loompad_testkit::{Agent, Failure, Loom, Reply, Terminal};

use crate::support::*;

on_each_agent!(a_check_spends_a_turn_only_when_told_to);

fn with_parrot() -> Loom {
    let (loom, parrot) =
        (loom(), concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/parrot.mjs"));
    let config = format!("[agents.parrot]\nkind = 'acp'\ncommand = ['node', '{parrot}']\n");
    loom.write(loom.loom_home().join("config.toml"), config);
    loom
}

#[test]
fn the_example_joins_by_config_alone_and_is_handed_the_chat_both_ways() {
    let loom = with_parrot();
    loom.model().script([Reply::text("The port is 7421."), Reply::text("Heard.")]);
    loom.send(Agent::Claude, "Which port?");

    let reply = loom.send("parrot", "Polly wants a port.");

    for words in ["You said: Polly wants a port.", "Which port?", "The port is 7421."] {
        assert_has(&reply, words);
    }
    loom.send(Agent::Claude, "And then?");
    assert_has(&seen(&loom), "You said: Polly wants a port.");
}

#[test]
fn at_a_terminal_a_check_asks_before_its_turn() {
    let loom = with_parrot();
    let mut terminal = Terminal::run(&loom, &["agent", "check", "parrot"]);
    assert_count(&terminal.wait_for("[y/N]"), "✓ a turn", 0);

    terminal.press("y\r");

    insta::assert_snapshot!(terminal.wait_for("- resume"), @r"
    ✓ handshake
    - a choice of models
    - images
    - steering
    ✓ Loom's tools
    - read-only mode
    Spend one short turn of parrot, to try a prompt and a resume?
    [y/N] y
    ✓ a turn · usage not reported
    ✓ the packet
    - resume
    ");
    assert_eq!(loom.ok(&["project", "list"]), "");
}

fn a_check_spends_a_turn_only_when_told_to(agent: Agent) {
    let (loom, name) = (loom(), agent.to_string());
    let trial: Trial = loom.json(&["agent", "check", &name]).remove(0);
    assert!(
        trial.models > 0 && trial.tools && trial.read_only && trial.turn.is_none(),
        "{trial:?}"
    );
    assert_eq!(loom.model().requests().len(), 0);

    loom.model().script([Reply::text("I cannot say.")]);
    let ran = loom.run(&["agent", "check", &name, "--turn", "--json"]);

    let turn = serde_json::from_str::<Trial>(&ran.out).unwrap().turn.unwrap();
    assert_eq!(
        (turn.problem, turn.resumed, turn.read_packet, ran.code),
        (None, true, false, Some(1))
    );
    assert_eq!(loom.model().requests().len(), 1);
    assert_has(&seen(&loom), "The check word is loom-");
}

#[test]
fn a_check_says_why_an_agent_does_not_start() {
    let loom = loom();
    loom.ok(&[
        "agent",
        "add",
        "mute",
        "--kind",
        "acp",
        "--",
        "sh",
        "-c",
        "echo no licence >&2; exit 3",
    ]);
    let ran = loom.run(&["agent", "check", "mute"]);
    assert_eq!(ran.code, Some(1));
    assert_has(&ran.err, "no licence");
    assert_has(&ran.err, "then run `loom agent check mute`.");
}

#[test]
fn a_check_has_no_request_to_retry() {
    let loom = loom();
    for (failure, hint) in [
        (Failure::BadKey, "Sign in with `grok login`, then run `loom agent check grok`."),
        (Failure::UsageLimit, "Run `loom agent check grok` later."),
    ] {
        loom.model().reset();
        loom.model().script([Reply::failure(failure)]);
        assert_has(&loom.run(&["agent", "check", "grok", "--turn"]).err, hint);
    }
}
