//! The log of the TypeScript Loom: `.loom/log.db`, or the same events as JSON Lines.

use loompad_protocol::{AgentId, Body, Change, FileEdit, Role};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde::Deserialize;
use serde_json::Value;

use crate::plain::check_agent;
use crate::teller::{millis, take_text};
use crate::tools::as_text;
use crate::{Deed, Entry, Result, Rows, Sink, Source};

/// The chat of an event that names none.
const MAIN_CHAT: &str = "main";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object")]
struct Event {
    #[serde(default)]
    ts: Value,
    kind: String,
    #[serde(alias = "agent_id")]
    agent_id: Option<String>,
    #[serde(default)]
    chat: Value,
    #[serde(default)]
    payload: Value,
}

pub(crate) fn read_lines(source: &Source, sink: Sink) -> Result<()> {
    let mut rows = Rows::open(source)?;
    while let Some(event) = rows.read()? {
        entries(event).map_err(|cause| rows.fault(cause))?.into_iter().try_for_each(&mut *sink)?;
    }
    Ok(())
}

pub(crate) fn read_database(source: &Source, sink: Sink) -> Result<()> {
    let invalid = |error: rusqlite::Error| source.invalid(error);
    let db = open(source).map_err(invalid)?;
    let has = |column| db.column_exists(None::<&str>, "events", column).map_err(invalid);
    for column in ["id", "ts", "kind", "agent_id", "payload"] {
        if !has(column)? {
            return Err(source.invalid("it is a database, but not the TypeScript Loom's log"));
        }
    }
    let mut statement = db.prepare("SELECT * FROM events ORDER BY id").map_err(invalid)?;
    let total: i64 =
        db.query_row("SELECT count(*) FROM events", [], |row| row.get(0)).map_err(invalid)?;
    let (mut rows, mut done) = (statement.query([]).map_err(invalid)?, 0);
    while let Some(row) = rows.next().map_err(invalid)? {
        // An old file has no `chat`.
        let column = |name| row.get_ref(name).map(as_json).unwrap_or_default();
        let event = Event {
            ts: column("ts"),
            kind: as_text(column("kind")),
            agent_id: Some(as_text(column("agent_id"))),
            chat: column("chat"),
            payload: column("payload"),
        };
        let at_fault = |cause| source.invalid(format!("event {}: {cause}", column("id")));
        entries(event).map_err(at_fault)?.into_iter().try_for_each(&mut *sink)?;
        done += 1;
        source.advance_in(done, total as u64);
    }
    Ok(())
}

/// Its newest events may be in a write-ahead log beside it. With none, SQLite must not make one.
fn open(source: &Source) -> rusqlite::Result<Connection> {
    let mut log = source.path().as_os_str().to_owned();
    log.push("-wal");
    let mode = if std::path::Path::new(&log).exists() { "mode=ro" } else { "immutable=1" };
    let path = source.path().as_os_str().as_encoded_bytes();
    let path = percent_encoding::percent_encode(path, percent_encoding::NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(format!("file:{path}?{mode}"), flags)?;
    // A view in a file from elsewhere could run without end.
    db.set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    Ok(db)
}

fn as_json(value: ValueRef) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}

fn entries(
    Event { ts, kind, agent_id, chat, payload }: Event,
) -> std::result::Result<Vec<Entry>, String> {
    if !matches!(&*kind, "message" | "decision" | "file_edit") {
        return Ok(vec![Entry::Unknown(kind)]);
    }
    let mut payload = match payload {
        Value::String(json) => crate::rows::parse(&mut json.into_bytes())
            .map_err(|error| format!("its payload is not JSON: {error}"))?,
        payload => payload,
    };
    let agent = agent_id.filter(|id| !id.is_empty()).map(AgentId);
    check_agent(agent.as_ref())?;
    let deed = if kind == "file_edit" {
        let (path, diff) = (take_text(&mut payload, "/path"), take_text(&mut payload, "/diff"));
        if path.is_empty() {
            return Ok(vec![Entry::Unknown(kind)]);
        }
        Deed::Event(Body::FileEdit(FileEdit { path, change: Change::Modified, diff }))
    } else {
        let text = payload["text"].as_str().ok_or(format!("the {kind} has no text"))?.to_owned();
        match &agent {
            _ if kind == "decision" => Deed::Decision(text),
            None => Deed::Event(Body::said(Role::User, text)),
            Some(_) => Deed::Event(Body::said(Role::Assistant, text)),
        }
    };
    // The chat that every project has is better known by its first message.
    let chat = Some(as_text(chat)).filter(|name| name != MAIN_CHAT).unwrap_or_default();
    Ok(vec![Entry::Chat(chat), Entry::Deed { time: millis(&ts), agent, deed }])
}
