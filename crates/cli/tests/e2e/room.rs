//! How many projects, chats, pins and memories there may be.

use loompad_protocol::{Chat, Memory, Pin, Project, limits};
use loompad_testkit::{Agent, Loom, McpClient, Reply};
use serde_json::{Value, json};

use crate::api::Session;
use crate::support::*;

/// Adds rows for `n` from 1 to `count` to a derived table. Real ones would take minutes to make.
fn fill(loom: &Loom, count: usize, rows: &str) {
    let db = rusqlite::Connection::open(project_folder(loom).join("log.db")).unwrap();
    let numbers = "WITH numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)";
    db.execute(&format!("{numbers} INSERT INTO {rows} FROM numbers"), [count as i64]).unwrap();
}

pub fn fill_memory(loom: &Loom, count: usize) {
    fill(loom, count, "memory_terms_docsize (id) SELECT 1000000 + n");
}

/// It fails with the limit and a next step, and adds nothing to the log.
#[track_caller]
fn assert_refused(loom: &Loom, command: &[&str], what: &str, limit: usize) {
    let log = || loom.ok(&["log", "--all-chats", "--json"]);
    let before = log();
    assert_has(&loom.run(command).err, &format!("{what}, and the limit is {limit}\nHint: "));
    assert_eq!(log(), before);
}

/// A file of the TypeScript Loom, with one event in each of these chats.
fn write_old_log(loom: &Loom, kind: &str, chats: &[&str]) {
    let row = |(id, chat)| {
        let payload = json!({ "text": format!("Keep to plan {chat}.") });
        format!(
            "{}\n",
            json!({ "id": id, "ts": 1, "kind": kind, "chat": chat, "payload": payload })
        )
    };
    loom.write("../old.jsonl", (1..).zip(chats).map(row).collect::<String>());
}

#[test]
fn no_way_leads_to_a_chat_past_the_limit_until_one_is_deleted() {
    let loom = scripted(&["a", "b"]);
    loom.send("a", "say hello");
    loom.write("../export.jsonl", loom.ok(&["export"]));
    fill(
        &loom,
        limits::CHATS - 2,
        "chats (id, tree, folder, updated, selected) SELECT -n, '', '', 0, 0",
    );
    let refused = |command: &[&str]| assert_refused(&loom, command, "100001 chats", limits::CHATS);

    refused(&["compare", "-a", "a", "-a", "b", "say hello"]);
    write_old_log(&loom, "message", &["one", "two"]);
    refused(&["import", "../old.jsonl"]);
    let last: Chat = loom.json(&["chat", "new"]).remove(0);
    refused(&["chat", "new"]);
    refused(&["chat", "new", "--worktree"]);
    refused(&["chat", "fork"]);
    refused(&["import", "../export.jsonl"]);

    assert_eq!(loom.send("a", "say still here"), "still here\n");
    loom.ok(&["chat", "delete", &last.id.to_string(), "--yes"]);
    loom.ok(&["chat", "new"]);
}

#[test]
fn pins_of_every_kind_count_towards_their_chats_limit() {
    let loom = scripted(&["a"]);
    let rules = "Never touch the vendor folder. Always run the linter.";
    let said = [("user", rules), ("assistant", "Noted."), ("user", "Use pnpm, never npm.")];
    import(&loom, said.map(|(role, text)| json!({ "type": role, "text": text })));
    let [rules, answer, last] = said.map(|(_, text)| id_of(&loom, text));
    let session = Session::of(&loom, &[]);
    let pin_event =
        |id| session.call::<Value>(&format!("POST ~/chats/1/events/{id}/pin"), json!({}));
    fill(&loom, limits::PINS - 2, "pins (id, chat) SELECT -n, 1");

    pin_event(rules).unwrap();
    let pin: Pin = loom.json(&["pin", "The API is frozen."]).remove(0);

    assert_refused(&loom, &["pin", "One more."], "1001 pins", limits::PINS);
    for event in [answer, last] {
        assert_has(&pin_event(event).unwrap_err().message, "1001 pins");
    }
    assert_eq!(loom.json::<Pin>(&["pin", "The API is frozen."])[0], pin);
    loom.ok(&["pin", "--remove", &pin.id.to_string()]);
    pin_event(last).unwrap();
    loom.ok(&["chat", "new"]);
    loom.ok(&["pin", "One more."]);
}

#[test]
fn nobody_adds_a_memory_past_the_limit_until_one_is_forgotten() {
    let loom = loom();
    loom.ok(&["chat", "new"]);
    loom.ok(&["remember", "The API is frozen."]);
    fill_memory(&loom, limits::MEMORIES - 2);
    let full = "200001 memories";
    let refused = |command: &[&str]| assert_refused(&loom, command, full, limits::MEMORIES);

    write_old_log(&loom, "decision", &["one", "two"]);
    refused(&["import", "../old.jsonl"]);
    let session = Session::of(&loom, &[]);
    let remember = |memories| session.call::<Value>("POST ~/memories?tree=main", memories);
    assert_has(
        &remember(json!([{ "text": "One." }, { "text": "Two." }])).unwrap_err().message,
        full,
    );
    loom.ok(&["remember", "Deploys are on Fridays."]);
    refused(&["remember", "One more."]);

    let claim = json!({ "op": "add", "kind": "fact", "text": "The port is 8080.", "evidence": "the port is 8080" });
    assert_has(&McpClient::start(loom.cli(&["mcp"])).call("remember", &claim).unwrap_err(), full);
    loom.model().script([Reply::mcp("loom", "remember", claim)]);
    loom.send(Agent::Claude, "Note that the port is 8080.");
    assert_has(&loom.model().last_request().tool_results().concat(), full);

    let [first, second] = &loom.json::<Memory>(&["memory", "list"])[..] else { panic!() };
    remember(json!([{ "text": "The API is open.", "supersedes": first.id }])).unwrap();
    loom.ok(&["memory", "forget", &second.id.to_string()]);
    loom.ok(&["remember", "One more."]);
}

#[test]
fn a_fork_is_refused_only_once_copies_have_passed_the_limit_of_memories() {
    let loom = loom();
    loom.ok(&["chat", "new"]);
    let memory = json!([{ "text": "The API is frozen.", "scope": "chat" }]);
    Session::of(&loom, &[]).call::<Value>("POST ~/memories?tree=main&chat=1", memory).unwrap();
    fill_memory(&loom, limits::MEMORIES - 1);

    loom.ok(&["chat", "fork"]);

    assert_has(&loom.ok(&["memory", "list"]), "The API is frozen.");
    assert_refused(&loom, &["chat", "fork"], "200001 memories", limits::MEMORIES);
}

#[test]
fn a_project_past_the_limit_is_refused_but_can_be_restored() {
    let loom = loom();
    loom.ok(&["remember", "The API is frozen."]);
    loom.ok(&["backup", "../saved"]);
    let own: Project = loom.json(&["project", "list"]).remove(0);
    loom.ok(&["project", "remove", own.id.as_str(), "--yes"]);
    loom.ok(&["down"]);
    for number in 0..limits::PROJECTS {
        let folder = loom.loom_home().join(format!("projects/p{number}"));
        loom.write(folder.join("project.json"), json!({ "root": folder }).to_string());
        // Or the daemon would make each a log.
        loom.write(folder.join("log.db/in-the-way"), "");
    }

    assert_has(&loom.run(&["init"]).err, "has 1000 projects, and the limit is 1000\nHint: ");

    loom.ok(&["restore", "../saved"]);
    assert_has(&loom.ok(&["memory", "list"]), "The API is frozen.");
    for id in ["p0", "p1"] {
        loom.ok(&["project", "remove", id, "--yes"]);
    }
    loom.write("../another/file", "");
    loom.run_in("../another", &["init"]).ok();
}
