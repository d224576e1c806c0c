//! What the helper's answers lead to.

use loompad_protocol::{Author, Body, Event, EventId, HelperResult, Recap, Receipt, limits};
use loompad_testkit::{Agent, Loom, Reply};
use serde_json::{Value, json};

use super::{answer, calls, helped_by, results, settle, turn, turn_in_new_chat};
use crate::room::fill_memory;
use crate::support::{assert_count, assert_has, id_of};

on_each_helper!(memories_are_added_updated_and_forgotten, what_cannot_be_verified_stores_nothing);

/// In the strict form, which has every field.
fn proposal(op: &str, candidate: Option<u32>, text: &str, evidence: &str) -> Value {
    json!({
        "op": op, "candidate": candidate, "kind": "constraint", "text": text, "evidence": evidence,
        "entities": [], "confidence": 0.9,
    })
}

fn propose(loom: &Loom, proposals: &[Value]) {
    loom.model().script_helper([answer(json!({ "proposals": proposals }))]);
}

fn memory_events(loom: &Loom) -> Vec<Body> {
    let bodies = loom.json::<Event>(&["log", "--all-chats"]).into_iter().map(|event| event.body);
    bodies
        .filter(|it| matches!(it, Body::MemoryAdded { .. } | Body::MemoryForgotten { .. }))
        .collect()
}

fn memories_are_added_updated_and_forgotten(helper: Agent) {
    let loom = helped_by(helper, &["memory"]);
    let (tabs, spaces) =
        ("The importer is indented with tabs.", "The importer is indented with spaces.");

    propose(&loom, &[proposal("add", None, tabs, "indent the importer with tabs")]);
    turn(&loom, "Always indent the importer with tabs.");
    propose(&loom, &[proposal("update", Some(1), spaces, "indent the importer with spaces")]);
    turn_in_new_chat(&loom, "From now on, indent the importer with spaces.");
    propose(&loom, &[proposal("forget", Some(1), "", "Drop the rule on spaces")]);
    turn_in_new_chat(&loom, "Drop the rule on spaces: indent the importer as you like.");

    let events = memory_events(&loom);
    let [
        Body::MemoryAdded { note: first, supersedes: None, contradicts: None },
        Body::MemoryAdded { note: second, supersedes: Some(old), contradicts: None },
        Body::MemoryForgotten { memory: forgotten, author: Author::Helper, .. },
    ] = &events[..]
    else {
        panic!("{events:#?}");
    };
    assert_eq!(
        [(&*first.text, first.author), (&*second.text, second.author)],
        [(tabs, Author::Helper), (spaces, Author::Helper)]
    );
    assert!(old < forgotten);
    let asked = loom.model().side_requests()[2].text();
    assert_has(&asked, r#""memory":1"#);
    assert_has(&asked, spaces);
    assert_count(&asked, tabs, 0);
}

fn what_cannot_be_verified_stores_nothing(helper: Agent) {
    let loom = helped_by(helper, &["memory"]);
    let (rule, said) = ("Deploy on Fridays.", "Tidy the deploy script");
    propose(
        &loom,
        &[
            proposal("add", None, rule, "the user said to deploy on Fridays"),
            proposal("update", Some(7), rule, said),
            proposal("forget", Some(1), "", said),
            proposal("erase", None, rule, said),
        ],
    );
    turn(&loom, "Tidy the deploy script for staging.");
    let whole = json!({ "proposals": [proposal("add", None, rule, said)] }).to_string();
    loom.model().script_helper([Reply::text(&whole[..whole.len() - 2])]);
    turn(&loom, "Tidy the deploy script for production.");

    let tallies = results(&loom).into_iter().map(|it| (it.kept, it.dropped, it.error.is_some()));
    assert_eq!(tallies.collect::<Vec<_>>(), [(0, 4, false), (0, 0, true)]);
    assert_eq!((memory_events(&loom), calls(&loom)), (Vec::new(), 2));
}

#[test]
fn a_checked_summary_reaches_the_next_agent_in_place_of_old_work() {
    let loom = helped_by(Agent::Claude, &["summary"]);
    loom.ok(&["config", "set", "packet.target", "2000"]);
    turn(&loom, "say The importer reopens the file for each row.");
    let event = id_of(&loom, "The importer reopens the file for each row.");
    loom.model().script_helper([answer(json!({ "claims": [
        { "text": "Reopening makes it slow.", "event": event, "quote": "reopens the file" },
        { "text": "It also leaks memory.", "event": event, "quote": "the importer leaks" },
    ]}))]);
    turn(&loom, &("shell seq 1000\n".repeat(45) + "say Done."));

    loom.send("codex", "Go on.");
    settle(&loom);

    let packet = loom.model().last_request().text();
    assert_has(&packet, "a helper's summary of work from");
    assert_has(&packet, &format!("> Reopening makes it slow. (#{event}: \"reopens the file\")"));
    assert_count(&packet, "leaks", 0);
    let [HelperResult { kept: 1, dropped: 1, call, .. }] = results(&loom)[..] else { panic!() };
    let receipt: Receipt = loom.json(&["context"]).remove(0);
    assert_eq!(receipt.summaries, [EventId(call.0 + 1)]);
}

#[test]
fn a_recap_costs_one_call_until_the_chat_moves_on() {
    let loom = helped_by(Agent::Codex, &["recap"]);
    turn(&loom, "say The tests pass now.");
    let event = id_of(&loom, "The tests pass now.");
    let claim = json!({ "text": "All is green.", "event": event, "quote": "tests pass" });
    loom.model().script_helper([answer(json!({ "claims": [claim] })), Reply::text("{\"claims")]);

    assert_has(&loom.ok(&["helper", "recap"]), "All is green.");
    loom.ok(&["down"]);
    let again: Recap = loom.json(&["helper", "recap"]).remove(0);
    assert_eq!((again.by, again.claims.len(), calls(&loom)), (Some("codex".into()), 1, 1));

    turn(&loom, "say One fails again.");
    let plain = loom.run(&["helper", "recap"]);
    assert_has(&plain.out, "One fails again.");
    assert_has(&plain.err, "Made without the helper: the answer was malformed");
}

#[test]
fn a_turn_with_nothing_new_costs_no_call() {
    let loom = helped_by(Agent::Codex, &["memory"]);
    let rule = "Always indent the importer with tabs.";
    propose(&loom, &[proposal("add", None, "The importer has tabs.", rule)]);
    turn(&loom, rule);
    loom.ok(&["down"]);

    turn(&loom, "Thanks!");
    turn_in_new_chat(&loom, rule);
    assert_eq!(loom.run(&["send", "-a", "a", "Rewrite the billing module.\nfail 1"]).code, Some(1));
    settle(&loom);

    assert_eq!((memory_events(&loom).len(), calls(&loom)), (1, 1));
}

#[test]
fn a_proposal_that_the_memory_has_no_room_for_is_dropped() {
    let loom = helped_by(Agent::Claude, &["memory"]);
    loom.ok(&["chat", "new"]);
    fill_memory(&loom, limits::MEMORIES);

    let rule = "The importer is indented with tabs.";
    propose(&loom, &[proposal("add", None, rule, "indent the importer with tabs")]);
    turn(&loom, "Always indent the importer with tabs.");

    let HelperResult { kept, dropped, error, .. } = results(&loom).remove(0);
    assert_eq!((kept, dropped, error), (0, 1, None));
}
