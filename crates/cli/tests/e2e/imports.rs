//! Files that are imported, and imports that do not end well.

use std::fs;
use std::process::{Child, Stdio};

use loompad_protocol::{Body, Chat, ChatId, Event, Hit, Imported, Memory, Role};
use loompad_testkit::{Agent, Loom, wait_until};
use serde_json::json;

use crate::support::{assert_has, loom, messages, scripted, seen};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../transcripts/tests/samples");

/// More than the search index keeps up with.
const LONG: usize = 20_000;

fn long_transcript() -> String {
    let row = |n| json!({ "type": "assistant", "text": format!("step{n}") });
    (0..LONG).map(|n| format!("{}\n", row(n))).collect()
}

/// Returns once a part of the transcript is in the log.
fn begin_long_import(loom: &Loom, since: usize) -> Child {
    loom.write("../long.jsonl", long_transcript().repeat(20));
    let import = loom.cli(&["import", "../long.jsonl"]).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the import has begun", || count_rows(loom) > since + 100);
    import
}

fn count_rows(loom: &Loom) -> usize {
    loom.json::<Event>(&["log", "--all-chats", "--since", "0", "-n", "1000"]).len()
}

fn chat_ids(loom: &Loom) -> Vec<ChatId> {
    loom.json::<Chat>(&["chat", "list"]).iter().map(|chat| chat.id).collect()
}

#[test]
fn a_session_file_reaches_the_next_agent_with_its_times_and_attachments() {
    let loom = loom();
    let file = fs::read(format!("{SAMPLES}/claude-2.1.358.jsonl")).unwrap();
    let ran = loom
        .run_with_input(&["import", "-"], [&file[..], b"{\"type\":\"hologram\"}\n{\"ty"].concat());
    assert_has(&ran.err, "Skipped 1 row of unknown types: hologram (1).");
    assert_has(&ran.ok(), "My title");

    loom.send(Agent::Codex, "Go on.");

    let seen = seen(&loom);
    for typed in [
        "first words",
        "queued words",
        "/tidy the args",
        "use trash instead",
        "Colour?",
        "image-1.png",
    ] {
        assert_has(&seen, typed);
    }
    for other in
        ["abandoned", "SUMMARY TEXT", "Tidy expansion", "command-name", "task-notification"]
    {
        assert!(!seen.contains(other), "{other} in {seen}");
    }
    let first =
        loom.events().into_iter().find(|it| matches!(it.body, Body::Message { .. })).unwrap();
    assert_eq!(first.ts, 1_799_035_444_285);
}

#[test]
fn the_typescript_looms_chats_stay_apart_and_its_decisions_become_memories() {
    let loom = loom();
    let rows = [
        ("message", "main", "One."),
        ("decision", "side", "We use tabs."),
        ("message", "main", "Two."),
    ];
    let rows = rows.map(|(kind, chat, text)| json!({ "id": 1, "ts": 1, "kind": kind, "chat": chat, "payload": { "text": text } }));
    loom.write("log.jsonl", rows.map(|row| format!("{row}\n")).concat());

    for _ in 0..2 {
        let imported: Imported = loom.json(&["import", "log.jsonl"]).remove(0);
        assert_eq!((imported.chats, imported.rows), (2, 3));
    }

    assert_eq!(messages(&loom.events(), Role::User), ["One.", "Two."]);
    let memories: Vec<Memory> = loom.json(&["memory", "list"]);
    assert_eq!(memories.iter().map(|it| &*it.note.text).collect::<Vec<_>>(), ["We use tabs."]);
}

#[test]
fn a_long_import_is_whole_or_absent_and_all_of_it_can_be_found() {
    let loom = loom();
    loom.write("long.jsonl", long_transcript() + "{\"type\":\"user\"}\n");
    let failed = loom.run(&["import", "long.jsonl"]);
    assert_has(&failed.err, &format!("long.jsonl, line {}: missing field `text`", LONG + 1));
    assert_eq!(chat_ids(&loom), []);
    assert!(count_rows(&loom) < 10);

    loom.run_with_input(&["import", "-"], long_transcript()).ok();
    let hits: Vec<Hit> = loom.json(&["search", "--all-chats", &format!("step{}", LONG - 1)]);
    assert_eq!(hits.len(), 1);
}

#[test]
fn a_turn_runs_during_an_import_which_leaves_nothing_if_it_is_cut_off() {
    let loom = scripted(&["a"]);
    loom.send("a", "say Hello.");
    let (chats, rows) = (chat_ids(&loom), count_rows(&loom));

    let mut import = begin_long_import(&loom, rows);
    assert_eq!(loom.send("a", "say Meanwhile.").trim(), "Meanwhile.");
    assert_eq!((chat_ids(&loom), import.try_wait().unwrap()), (chats.clone(), None));
    import.kill().unwrap();
    import.wait().unwrap();
    wait_until("the import is undone", || count_rows(&loom) < rows + 100);

    let mut import = begin_long_import(&loom, rows);
    loom.kill_daemon();
    assert!(!import.wait().unwrap().success());
    assert_eq!(chat_ids(&loom), chats);
    assert!(count_rows(&loom) < rows + 100);
}
