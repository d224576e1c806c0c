//! Past its limit, an input is refused with that limit and a next step, and nothing is stored.

use loompad_protocol::{Acknowledgement, Code, Problem, limits};
use serde_json::{Value, json};

use crate::api::Session;
use crate::support::*;

#[track_caller]
fn assert_refused(session: &Session, line: &str, body: Value, limit: impl ToString) {
    let Problem { message, hint, .. } = session.call::<Value>(line, body).expect_err(line);
    assert_has(&message, &limit.to_string());
    assert!(hint.is_some(), "{line} has no hint");
}

#[test]
fn a_text_or_list_past_its_limit_is_refused_and_changes_nothing() {
    let loom = scripted(&["a"]);
    loom.send("a", "say hello");
    let session = Session::of(&loom, &["--terminal"]);
    let mut file: Value = session.call("POST ~/attachments?name=a.json", json!({})).unwrap();
    let before = (loom.ok(&["log", "--all-chats", "--json"]), loom.ok(&["config", "get"]));
    let refused = |line, body, limit: usize| assert_refused(&session, line, body, limit);

    let (text, bytes) = ("x".repeat(limits::MESSAGE_BYTES + 1), limits::MESSAGE_BYTES);
    refused("POST ~/chats/1/preview", json!({ "text": text }), bytes);
    refused("POST ~/chats/1/lookups", json!({ "tool": "recall", "query": text }), bytes);
    refused("POST ~/memories/search?tree=main", json!({ "text": text }), bytes);
    refused("PUT /v1/settings/agents.a.role", json!({ "value": text }), limits::SETUP_FILE_BYTES);

    file["image_type"] = "x".repeat(limits::NAME_BYTES + 1).into();
    refused("POST ~/chats/1/messages", json!({ "text": "x", "attachments": [file] }), 200);

    let fallback = ["a"; limits::FALLBACKS + 1];
    refused("POST ~/chats/1/messages", json!({ "text": "x", "fallback": fallback }), 20);
    refused("POST ~/chats/1/route", json!({ "spec": "a", "task": "x", "fallback": fallback }), 20);

    let remember = "POST ~/memories?tree=main";
    let memories = vec![json!({ "text": "x" }); limits::MEMORIES_AT_ONCE + 1];
    refused(remember, memories.into(), limits::MEMORIES_AT_ONCE);
    refused(remember, json!([{ "text": "x", "expires": i64::MAX }]), 9_000);
    refused("POST /v1/sign-in", json!({ "pairing": "x".repeat(3_000) }), 2_000);

    let long = "é".repeat(20_000);
    for command in [&["search", &long][..], &["config", "unset", &long]] {
        assert_has(&loom.run(command).err, "in a URL, and the limit is 65534\nHint: ");
    }
    assert_eq!((loom.ok(&["log", "--all-chats", "--json"]), loom.ok(&["config", "get"])), before);
}

#[test]
fn a_refusal_does_not_repeat_all_of_a_huge_input() {
    let loom = loom();
    let session = Session::of(&loom, &[]);

    let chat = json!({ "tree": "main", "folder": "é".repeat(500_000) });
    let message = session.call::<Value>("POST ~/chats", chat).unwrap_err().message;

    assert!(message.len() < 5_000 && message.ends_with("é is not a folder of the tree"));
}

#[test]
fn memories_are_not_synced_into_a_file_that_no_agent_would_then_be_passed() {
    let loom = loom();
    loom.ok(&["remember", "The API is frozen."]);
    for bytes in [limits::SETUP_FILE_BYTES - 10, limits::SETUP_FILE_BYTES + 1] {
        loom.write("AGENTS.md", "x".repeat(bytes));

        assert_has(&loom.run(&["memory", "sync", "--yes"]).err, "and the limit is 1000000");
        assert_eq!(loom.read("AGENTS.md").unwrap().len(), bytes);
    }
}

#[test]
fn a_full_queue_takes_a_message_again_once_one_is_withdrawn() {
    let loom = scripted(&["a"]);
    occupy(&loom, "a", UNTIL_GO);
    let session = Session::of(&loom, &[]);
    let send = |id: usize| {
        let message = json!({ "id": id.to_string(), "text": "say hello" });
        session.call::<Acknowledgement>("POST ~/chats/1/messages", message)
    };
    (1..limits::OPEN_REQUESTS).for_each(|id| _ = send(id).unwrap());

    assert_eq!(send(0).unwrap_err().code, Code::TooLarge);
    assert_has(&loom.run(&["route", "a", "Go on"]).err, "has 500 requests, and holds 500\nHint: ");
    assert!(send(1).is_ok(), "a repeat is still acknowledged");
    loom.ok(&["queue", "cancel", "1"]);
    assert!(send(0).is_ok());
}

#[test]
fn a_device_past_the_limit_is_refused_until_one_is_revoked() {
    let loom = loom();
    let session = Session::of(&loom, &["--terminal"]);
    for number in 1..limits::DEVICES {
        session.call::<Value>("POST /v1/devices", json!({ "name": format!("d{number}") })).unwrap();
    }

    assert_refused(&session, "POST /v1/devices", json!({ "name": "late" }), limits::DEVICES);
    loom.ok(&["device", "revoke", "d1"]);
    loom.ok(&["device", "add", "late"]);
}
