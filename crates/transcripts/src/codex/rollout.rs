//! The rows of a thread, in whichever files they lie.
//!
//! A fork or a rewind starts a new file, which names the part of an earlier one that it goes on
//! from. Those parts and the file are read as one, and offsets count through them all.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use loompad_protocol::Millis;
use serde::Deserialize;
use serde_json::Value;

use crate::prompt::is_content;
use crate::teller::millis;
use crate::{Result, Rows, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Until September 2025: the model's items, one to a line.
    Bare,
    /// The same in an envelope, among events that say which messages the user typed and saw.
    Events,
    /// All that the user saw is in `item_completed` events.
    Items,
}

pub(super) struct Rollout<'a> {
    pub form: Form,
    pub is_subagents: bool,
    /// The earlier files, oldest first, each with how many of its bytes count.
    bases: Vec<(Source, u64)>,
    source: &'a Source,
}

pub(crate) fn is_header(row: &Value) -> bool {
    let is_bare =
        row.get("type").is_none() && row["id"].is_string() && row["timestamp"].is_string();
    is_bare || row["type"] == "session_meta"
}

impl<'a> Rollout<'a> {
    pub fn of(source: &'a Source) -> Result<Self> {
        let header = header(source)?;
        let form = match header["payload"]["history_mode"].as_str() {
            _ if header.get("payload").is_none() => Form::Bare,
            Some("paginated") => Form::Items,
            _ => Form::Events,
        };
        let is_subagents = header["payload"]["source"].get("subagent").is_some();
        Ok(Self { form, is_subagents, bases: bases(source, header)?, source })
    }

    /// Shows `visit` each row from the byte `start` on, with its own offset.
    pub fn visit(&self, start: u64, mut visit: impl FnMut(u64, Value) -> Result<()>) -> Result<()> {
        for (source, part) in self.parts().filter(|(_, part)| part.end > start) {
            let mut rows = Rows::starting_at(source, start.saturating_sub(part.start))?;
            while let Some(row) =
                rows.read::<Value>()?.filter(|_| rows.offset() < part.end - part.start)
            {
                check(&row).map_err(|cause| rows.fault(cause))?;
                visit(part.start.saturating_add(rows.offset()), row)?;
            }
        }
        Ok(())
    }

    pub fn time_at(&self, offset: u64) -> Option<Millis> {
        let (source, part) = self.parts().find(|(_, part)| part.contains(&offset))?;
        let row: Value =
            Rows::lines_from(source, offset - part.start).ok()?.quietly().read().ok()??;
        millis(&row["timestamp"])
    }

    /// The rows from `start` on that were taken back, in order. Only one form records that so.
    pub fn rolled_back(&self, start: u64) -> Result<Vec<Range<u64>>> {
        let (mut turns, mut dropped) = (Vec::new(), Vec::<Range<u64>>::new());
        let mut rows = Rows::starting_at(self.source, start)?.quietly();
        while self.form == Form::Events
            && let Some(Event { payload }) = rows.read()?
        {
            if payload.r#type == "user_message" {
                turns.push(rows.offset());
            } else if payload.r#type == "thread_rolled_back" {
                let count = payload.num_turns.as_u64().unwrap_or(0) as usize;
                if let Some(from) = turns.drain(turns.len().saturating_sub(count)..).next() {
                    dropped.retain(|earlier| earlier.start < from);
                    dropped.push(from..rows.offset());
                }
            }
        }
        Ok(dropped)
    }

    /// Each file, with the offsets that its bytes have in the whole.
    fn parts(&self) -> impl Iterator<Item = (&Source, Range<u64>)> {
        let files = self.bases.iter().map(|(source, bytes)| (source, *bytes));
        files.chain([(self.source, u64::MAX)]).scan(0, |start: &mut u64, (source, bytes)| {
            let part = *start..start.saturating_add(bytes);
            *start = part.end;
            Some((source, part))
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Event {
    payload: Payload,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object")]
struct Payload {
    r#type: Value,
    num_turns: Value,
}

fn check(row: &Value) -> std::result::Result<(), &'static str> {
    let body = row.get("payload").unwrap_or(row);
    let is_whole = match body["type"].as_str() {
        Some("user_message") => body["message"].is_string(),
        Some("message") if body["role"] == "user" => is_content(&body["content"]),
        _ => body["item"]["type"] != "UserMessage" || is_content(&body["item"]["content"]),
    };
    if !row.is_object() {
        return Err("expected an object");
    }
    if is_whole { Ok(()) } else { Err("the message has no text") }
}

fn header(source: &Source) -> Result<Value> {
    let mut rows = Rows::open(source)?.quietly();
    while let Some(row) = rows.read()? {
        if is_header(&row) {
            return Ok(row);
        }
    }
    Err(source.invalid("it is no rollout"))
}

fn bases(source: &Source, mut last: Value) -> Result<Vec<(Source, u64)>> {
    let mut bases: Vec<(Source, u64)> = Vec::new();
    loop {
        let base = &last["payload"]["history_base"];
        let Some((id, bytes)) = base["thread_id"].as_str().zip(base["end_byte_offset"].as_u64())
        else {
            return Ok(bases);
        };
        let is_unread =
            |file: &PathBuf| file != source.path() && bases.iter().all(|(it, _)| it.path() != file);
        let file = near(source.path()).into_iter().find(|it| ids(it).is_some_and(|it| it.1 == id));
        let file = file.filter(is_unread).ok_or_else(|| {
            source
                .invalid(format!("it goes on from the rollout {id}, which Loom cannot find"))
                .hint("Nothing was imported. Put that rollout beside it, or use `loom adopt`.")
        })?;
        let base = Source::new(file.display(), &file)?;
        last = header(&base)?;
        bases.insert(0, (base, bytes));
    }
}

/// The rollouts in the Codex home that holds `file`, or else beside it.
fn near(file: &Path) -> Vec<PathBuf> {
    let store = file.ancestors().take(5).find(|it| STORES.iter().any(|name| it.ends_with(name)));
    match store.and_then(Path::parent) {
        Some(home) => rollouts(home),
        None => file.parent().map(|folder| files(folder, 0)).unwrap_or_default(),
    }
}

const STORES: [&str; 2] = ["sessions", "archived_sessions"];

pub(super) fn rollouts(home: &Path) -> Vec<PathBuf> {
    // By year, month and day.
    STORES.iter().flat_map(|name| files(&home.join(name), 3)).collect()
}

fn files(folder: &Path, depth: u8) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let found = entries.flat_map(|path| match ids(&path) {
        None if depth > 0 => files(&path, depth - 1),
        _ => vec![path],
    });
    found.collect()
}

/// The ids of the thread and of the file, from `rollout-TIME-THREAD[_FILE].jsonl[.zst]`.
pub(super) fn ids(file: &Path) -> Option<(&str, &str)> {
    let name = file.file_name()?.to_str()?.trim_end_matches(".zst").strip_suffix(".jsonl")?;
    let ids = name.strip_prefix("rollout-")?.get("0000-00-00T00-00-00-".len()..)?;
    Some(ids.split_once('_').unwrap_or((ids, ids)))
}
