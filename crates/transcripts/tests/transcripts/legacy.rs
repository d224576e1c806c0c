use std::fs;

use insta::assert_snapshot;
use rusqlite::Connection;
use serde_json::json;

use crate::support::{lines, story, story_at};

const OLD_TABLE: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE events (id INTEGER PRIMARY KEY, ts INTEGER, kind TEXT, agent_id TEXT, payload TEXT);
    INSERT INTO events VALUES (1, 1, 'message', NULL, '{\"text\":\"Hello.\"}');";

#[test]
fn the_database_and_its_lines_tell_the_same() {
    let events = [
        ("message", None, "main", "Hello."),
        ("message", Some("codex"), "main", "Hi."),
        ("handoff", None, "main", ""),
        ("decision", None, "side", "Use tabs."),
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    let db = Connection::open(file.path()).unwrap();
    db.execute_batch(
        "CREATE TABLE events (id INTEGER PRIMARY KEY, ts, kind, agent_id, chat, payload)",
    )
    .unwrap();
    let rows = events.map(|(kind, agent, chat, text)| {
        let payload = json!({ "text": text });
        let sql = "INSERT INTO events VALUES (NULL, 1, ?, ?, ?, ?)";
        db.execute(sql, (kind, agent, chat, payload.to_string())).unwrap();
        json!({ "id": 1, "ts": 1, "kind": kind, "agentId": agent, "chat": chat, "payload": payload })
    });

    let told = story_at(file.path()).unwrap();

    assert_snapshot!(told, @r#"
    user: "Hello."
    reply: "Hi."
    unknown: handoff
    chat: side
    decision: "Use tabs."
    "#);
    assert_eq!(story(lines(&rows)), told);
}

#[test]
fn an_old_file_is_read_with_its_write_ahead_log_and_left_as_it_was() {
    let folder = tempfile::Builder::new().prefix("a b?c%").tempdir().unwrap();
    let path = folder.path().join("log.db");
    let writer = Connection::open(&path).unwrap();
    writer.execute_batch(OLD_TABLE).unwrap();
    assert_eq!(story_at(&path).unwrap(), "user: \"Hello.\"\n");

    drop(writer);
    let before = fs::read(&path).unwrap();
    assert_eq!(story_at(&path).unwrap(), "user: \"Hello.\"\n");
    assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (before, 1));
}

#[test]
fn a_fault_names_its_event() {
    let fault = |sql: &str| {
        let file = tempfile::NamedTempFile::new().unwrap();
        Connection::open(file.path()).unwrap().execute_batch(sql).unwrap();
        story_at(file.path()).unwrap_err().message
    };
    let faults = [
        fault(&format!("{OLD_TABLE} INSERT INTO events VALUES (2, 1, 'message', NULL, '{{')")),
        fault(&format!("{OLD_TABLE} INSERT INTO events VALUES (2, 1, 'decision', NULL, '{{}}')")),
        fault("CREATE TABLE events (id, body)"),
        fault("CREATE TABLE notes (text)"),
    ];
    assert_snapshot!(faults.join("\n"), @r#"
    cannot read the file: event 2: its payload is not JSON: EOF while parsing an object
    cannot read the file: event 2: the decision has no text
    cannot read the file: it is a database, but not the TypeScript Loom's log
    cannot read the file: it is a database, but not the TypeScript Loom's log
    "#);
}
