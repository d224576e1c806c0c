//! The project's memory, across chats and agents.

use loompad_protocol::{Author, Event, Memory, MemoryState, Receipt, Remembered, Speaker};
use loompad_testkit::{Agent, Loom, Reply};
use serde_json::{Value, json};

use crate::lookups::call_over_stdio;
use crate::support::*;

const FAILURE: &str = "Batching the writes of src/ledger.rs deadlocks on the journal lock.";

pub fn remember(loom: &Loom, arguments: &[&str]) -> String {
    loom.json::<Remembered>(&[&["remember"], arguments].concat())[0].id.to_string()
}

pub fn memories(loom: &Loom) -> Vec<Memory> {
    loom.json(&["memory", "list"])
}

pub fn texts(loom: &Loom) -> Vec<String> {
    memories(loom).into_iter().map(|memory| memory.note.text).collect()
}

pub fn proposal(arguments: Value) -> Reply {
    Reply::mcp("loom", "remember", arguments)
}

#[test]
fn a_failure_that_codex_records_reaches_claude_in_another_chat_until_it_is_forgotten() {
    let loom = loom();
    loom.write("src/ledger.rs", "fn append() {}\n");
    loom.model().script([
        Reply::shell("echo 'thread main timed out waiting for the lock'; false"),
        proposal(json!({ "kind": "failure", "text": FAILURE, "evidence": "timed out waiting for the lock" })),
    ]);
    loom.send(Agent::Codex, "Try batching.");
    let [memory] = &memories(&loom)[..] else { panic!("{}", seen(&loom)) };
    let id = memory.id.to_string();
    assert_eq!(memory.note.evidence.as_ref().unwrap().speaker, Speaker::Tool);

    loom.ok(&["chat", "new"]);
    loom.send(Agent::Claude, "Tidy the README.");
    assert_count(&seen(&loom), FAILURE, 0);
    loom.send(Agent::Claude, "Speed up src/ledger.rs.");
    assert_has(&told(&loom), &format!("[#{id} memory: failure, inferred by codex]\n> {FAILURE}"));
    loom.send(Agent::Claude, "Now document src/ledger.rs.");
    assert_count(&seen(&loom), FAILURE, 1);

    loom.ok(&["memory", "forget", &id]);
    loom.send(Agent::Claude, "Back to src/ledger.rs.");
    assert_has(&told(&loom), &format!("[#{id} memory] is withdrawn"));
    assert_count(&told(&loom), FAILURE, 0);
    loom.send(Agent::Claude, "And src/ledger.rs once more.");
    assert_count(&seen(&loom), "is withdrawn", 1);

    // Codex has it from writing it. A new session in its chat never hears of it.
    assert_has(&loom.ok(&["--chat", "1", "context", "-a", "codex"]), "is withdrawn");
    assert_count(&loom.ok(&["--chat", "1", "context", "Fix src/ledger.rs."]), FAILURE, 0);
}

on_each_agent!(an_agent_records_a_decision_and_its_reversal_without_approval);

fn an_agent_records_a_decision_and_its_reversal_without_approval(agent: Agent) {
    let loom = loom();
    let (old, new) = ("Sessions are kept in Redis.", "Sessions are kept in Postgres.");
    let send = |mode, text| loom.ok(&["send", "-a", agent.name(), "--mode", mode, text]);
    loom.model().script([
        proposal(json!({ "kind": "decision", "text": old, "evidence": "We never said this." })),
        proposal(json!({ "kind": "decision", "text": old, "evidence": "put sessions in Redis" })),
    ]);
    send("read-only", "Let's put sessions in Redis.");
    assert_has(&seen(&loom), "the evidence does not occur in this turn");
    assert_eq!(texts(&loom), [old]);

    loom.model().script([
        Reply::mcp("loom", "recall", json!({ "query": "sessions" })),
        proposal(json!({ "kind": "decision", "text": new, "evidence": "move sessions to Postgres", "replaces": 1 })),
    ]);
    send("edit", "I changed my mind: move sessions to Postgres.");

    let [first, second] = &loom.json::<Memory>(&["memory", "list", "--all"])[..] else { panic!() };
    assert_eq!((first.state, first.superseded_by), (MemoryState::Superseded, Some(second.id)));
    assert_eq!(texts(&loom), [new]);
}

#[test]
fn an_agent_cannot_overrule_the_user_who_settles_the_contradiction() {
    let loom = loom();
    let (rule, claim) = ("Deploys go through staging first.", "Deploys go straight to production.");
    let id = remember(&loom, &["--kind", "constraint", rule]);
    let said = "Staging is gone, so I ship directly.";
    loom.model().script([
        Reply::mcp("loom", "recall", json!({ "query": "deploys" })),
        proposal(json!({ "text": claim, "evidence": said, "replaces": 1 })).saying(said),
    ]);
    assert_has(&loom.run(&["send", "-a", "claude", "Ship it."]).err, "contradicts memory");

    assert_has(&loom.ok(&["memory"]), &format!("contradicts {id}"));
    let packet =
        || loom.ok(&["context", "Do deploys go straight to production, or to staging first?"]);
    assert_has(&packet(), &format!("constraint, from the user]\n| {rule}"));
    assert_count(&packet(), claim, 0);

    loom.ok(&["memory", "keep", &memories(&loom)[1].id.to_string()]);
    assert_eq!(texts(&loom), [claim]);
    assert_count(&packet(), rule, 0);
    assert_eq!(loom.json::<Event>(&["memory", "history", &id]).len(), 3);
}

#[test]
fn what_an_outside_agent_adds_waits_for_the_user_and_goes_with_its_chat() {
    let loom = loom();
    loom.ok(&["chat", "new"]);
    let add = |text: &str| ("remember", json!({ "text": text, "evidence": "unchecked" }));
    let recall = || ("recall", json!({ "query": "src/ledger.rs" }));
    let [added, _, hidden] =
        call_over_stdio(&loom, [add(FAILURE), add("Tabs are fine."), recall()]);
    assert_has(&added, "until the user confirms it");
    assert_count(&hidden, FAILURE, 0);

    let kept = loom.json::<Memory>(&["memory", "keep", &memories(&loom)[0].id.to_string()]);
    assert_eq!(kept[0].note.author, Author::User);
    assert_has(&call_over_stdio(&loom, [recall()])[0], FAILURE);

    loom.ok(&["chat", "delete", "1", "--yes"]);
    assert_eq!(texts(&loom), [FAILURE]);
}

#[test]
fn a_memory_is_stale_once_its_file_has_gone_or_changed_a_lot() {
    let loom = loom();
    let lines = |from: u32| (from..from + 200).map(|n| format!("line {n}\n")).collect::<String>();
    loom.write("src/ledger.rs", lines(0));
    let id = remember(&loom, &[FAILURE]);
    let stale = || memories(&loom).remove(0).stale;

    loom.write("src/ledger.rs", lines(20));
    assert_eq!(stale(), [""; 0]);
    loom.write("src/ledger.rs", lines(180));
    assert_eq!(stale(), ["src/ledger.rs"]);
    loom.ok(&["memory", "keep", &id]);
    assert_eq!(stale(), [""; 0]);
    shell(&loom, "rm src/ledger.rs");
    loom.ok(&["chat", "new"]);
    assert_has(&loom.ok(&["context", "Open ledger.rs"]), "STALE: src/ledger.rs");
}

#[test]
fn the_user_adds_scopes_and_edits_memories_without_their_secrets() {
    let loom = loom();
    let token = made_up_token();
    let wide = remember(&loom, &["--entity", "deploy.sh", &format!("Push with {token}.")]);
    assert_eq!(remember(&loom, &[&format!("push  with {token}")]), wide);
    remember(&loom, &["--scope", "chat", "--expires", "3d", "Skip deploy.sh for now."]);
    let sent = || loom.json::<Receipt>(&["context", "Run deploy.sh"]).remove(0).memories.len();
    assert_eq!(sent(), 2);
    loom.ok(&["chat", "new"]);
    assert_eq!((sent(), texts(&loom)), (1, vec!["Push with [secret].".to_owned()]));

    loom.ok(&["memory", "edit", &wide, "Releases need a signed tag."]);
    let found = loom.json::<Memory>(&["memory", "search", "deploy.sh"]);
    assert_eq!(found[0].note.text, "Releases need a signed tag.");
    assert_count(&loom.ok(&["memory", "history", &wide, "--json"]), &token, 0);
    assert_has(&loom.run(&["memory", "forget", "999"]).err, "no memory 999");
}

#[test]
fn a_file_of_memories_is_added_whole_or_not_at_all() {
    let loom = loom();
    let add = |lines: &str| loom.run_with_input(&["remember", "--file", "-"], lines);
    assert_has(&add("Fine.\n\n{\"txet\":\"typo\"}\n").err, "line 3");
    assert_has(&add("Fine.\n{\"text\":\" \"}\n").err, "entry 2: the memory is empty");
    assert_eq!(texts(&loom), [""; 0]);

    add("\u{feff}```\r\nOne.\r\n{\"text\":\"Two.\",\"kind\":\"task\"}\r\none\r\n").ok();
    assert_eq!(texts(&loom), ["One.", "Two."]);

    add("[\n  {\n    \"text\": \"Mind cafe\u{301}.rs.\"\n  },\n  {\"text\": \"Mind café.rs.\"}\n]\n").ok();
    assert_eq!(texts(&loom), ["One.", "Two.", "Mind café.rs."]);
    assert_has(&loom.ok(&["memory", "list", "--json"]), r#""entities":["café.rs"]"#);
    assert_has(
        &add("One.\n{\"text\":null}\n").err,
        "line 2: invalid type: null, expected a string\n",
    );
}
