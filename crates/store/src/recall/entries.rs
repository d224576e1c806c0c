//! The `entries` table: which events a packet can be made from, and in what order.

use std::array;

use loompad_protocol::{
    Body, Cause, ChatId, Delivery, EventId, LedgerAction, Outcome, Reply, RequestId, Role, Roots,
    RunId, Settlement, ToolKind, ToolResult, ToolStatus,
};
use rusqlite::params;
use sha2::{Digest, Sha256};

use super::files;
use super::history::Tally;
use super::searchable::is_recalled;
use crate::derive::Change;
use crate::sql::Sql;
use crate::{Result, Strand};

/// A command with one of these words checks the work, so a later edit makes its result stale.
const CHECKS: [&str; 20] = [
    "build",
    "check",
    "clippy",
    "compile",
    "eslint",
    "jest",
    "lint",
    "make",
    "mypy",
    "nextest",
    "pytest",
    "rspec",
    "test",
    "tests",
    "tsc",
    "typecheck",
    "unittest",
    "verify",
    "vet",
    "vitest",
];

pub(super) fn apply(change: &Change) -> Result<()> {
    apply_words(change)?;
    apply_work(change)
}

fn apply_words(change: &Change) -> Result<()> {
    let run = change.run;
    let enter = || append(change, Strand::Words, change.event.id, run);
    match &change.event.body {
        Body::Message { role: Role::User, .. } | Body::Command { .. } => enter(),
        // The reply is shown with what it answers, which then needs no entry of its own.
        Body::AskSettled {
            ask,
            settlement: Settlement::User(Reply::Answer { .. } | Reply::Deny { .. }),
        } => {
            remove(change, Strand::Work, *ask)?;
            enter()
        }
        Body::LedgerEdited(edit) => match edit.action {
            LedgerAction::Retire | LedgerAction::Correct { .. } => enter(),
            _ => Ok(()),
        },
        // A queued message can be cancelled, so it is not in the conversation until its turn comes.
        Body::RequestQueued { message, .. } => match place(change, *message)? {
            Some(position) if position == *message => leave(change, *message, position),
            _ => Ok(()),
        },
        Body::RunStarted { request, .. } => start(change, request, Some(change.id)),
        Body::Steered { request, state: Delivery::Submitting } => start(change, request, None),
        Body::Steered { request, state } => {
            let Some(message) = message_of(change, request)? else { return Ok(()) };
            match (state, place(change, message)?) {
                (Delivery::Retained, Some(position)) => {
                    change.db.run(
                        "UPDATE entries SET run = ? WHERE chat = ? AND strand = ? AND position = ?",
                        params![run, change.chat, Strand::Words as u8, position.0],
                    )?;
                    set_place(change, message, Some(position), run)
                }
                (Delivery::Failed, Some(position)) => leave(change, message, position),
                _ => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// A retried message stays where its first run put it.
fn start(change: &Change, request: &RequestId, run: Option<i64>) -> Result<()> {
    match message_of(change, request)? {
        Some(message) if place(change, message)?.is_none() => {
            append(change, Strand::Words, message, run)?;
            set_place(change, message, Some(change.event.id), run)
        }
        _ => Ok(()),
    }
}

fn message_of(change: &Change, request: &RequestId) -> Result<Option<EventId>> {
    Ok(change.store.request(request)?.map(|request| request.message))
}

fn place(change: &Change, words: EventId) -> Result<Option<EventId>> {
    Ok(change.db.value("SELECT position FROM statements WHERE event = ?", [words.0])?.map(EventId))
}

fn leave(change: &Change, words: EventId, position: EventId) -> Result<()> {
    remove(change, Strand::Words, position)?;
    set_place(change, words, None, None)
}

fn set_place(change: &Change, words: EventId, at: Option<EventId>, run: Option<i64>) -> Result<()> {
    change.db.run(
        "UPDATE statements SET position = ?, run = ? WHERE event = ?",
        params![at.map(|position| position.0), run, words.0],
    )
}

fn apply_work(change: &Change) -> Result<()> {
    let &Change { store, event, run, .. } = change;
    match &event.body {
        Body::Message { role: Role::Assistant, .. } => set_latest(change, Strand::LastReply)?,
        Body::ToolResult(result) if is_recalled(result) => return Ok(()),
        Body::ToolResult(result) if result.call.tool == ToolKind::Edit => {
            match (result.status, run) {
                // Its `file_edit` says more. An imported edit has none.
                (ToolStatus::Succeeded, Some(_)) => return Ok(()),
                (ToolStatus::Succeeded, None) => files::note_imported(change, &result.call.input)?,
                _ => return append(change, Strand::Work, event.id, run),
            }
            set_latest(change, Strand::LastChange)?;
        }
        Body::ToolResult(result) => note_outcome(change, result)?,
        Body::FileEdit(edit) => {
            files::note(change, &edit.path, change.agent, edit.change)?;
            set_latest(change, Strand::LastChange)?;
        }
        Body::TreeChanged(tree) => {
            if files::note_tree(change, tree)? {
                set_latest(change, Strand::LastChange)?;
            }
            if tree.cause == Cause::Run {
                return Ok(());
            }
            return announce(change);
        }
        Body::WorktreeAdded(Roots { comparison: Some(_), .. }) => return announce(change),
        Body::Plan { .. } => return set_latest(change, Strand::Plan),
        Body::QuestionAsked(_) | Body::CommandsEnded { .. } | Body::Compared { .. } => {}
        Body::RunEnded { outcome: Outcome::Completed, .. } => {
            return withdraw(change, Strand::Unfinished as i64);
        }
        Body::RunEnded { .. } => {
            // An agent that never started has left no work unfinished.
            if store.run(RunId(run.unwrap_or_default()))?.is_none_or(|run| run.epoch.is_none()) {
                return Ok(());
            }
            set_latest(change, Strand::Unfinished)?;
        }
        _ => return Ok(()),
    }
    append(change, Strand::Work, event.id, run)
}

/// With no run, it is news to every session.
fn announce(change: &Change) -> Result<()> {
    append(change, Strand::Upheavals, change.event.id, None)?;
    append(change, Strand::Work, change.event.id, None)
}

/// A command's last result stands in one strand or the other.
fn note_outcome(change: &Change, ToolResult { call, status, .. }: &ToolResult) -> Result<()> {
    let command = || key_of(&call.input);
    match (call.tool, status) {
        (ToolKind::Shell, ToolStatus::Failed) => replace(change, Strand::Failures, command()),
        (ToolKind::Shell, ToolStatus::Succeeded) if is_check(&call.input) => {
            replace(change, Strand::Passes, command())
        }
        (ToolKind::Shell, ToolStatus::Succeeded) => withdraw(change, command()),
        _ => Ok(()),
    }
}

fn key_of(command: &str) -> i64 {
    let digest = Sha256::digest(command.trim());
    i64::from_be_bytes(array::from_fn(|at| digest[at]))
}

fn is_check(command: &str) -> bool {
    let mut words = command.split([' ', ':', '\'', '"', '\n']).take(12);
    words.any(|word| CHECKS.contains(&word))
}

/// Adds to a strand that keeps everything.
fn append(change: &Change, strand: Strand, event: EventId, run: Option<i64>) -> Result<()> {
    let &Change { store, db, id, chat, .. } = change;
    let before = store.tally(ChatId(chat), strand, EventId(id))?;
    let Tally { count, bytes, first, last } = before.unwrap_or(Tally::empty_at(event));
    db.run(
        "INSERT INTO entries (chat, strand, position, event, run, count, bytes, first, last)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            chat,
            strand as u8,
            id,
            event.0,
            run,
            count + 1,
            bytes + size(change, strand, event)?,
            first.min(event).0,
            last.max(event).0
        ],
    )
}

fn remove(change: &Change, strand: Strand, position: EventId) -> Result<()> {
    let &Change { db, chat, .. } = change;
    let place = params![chat, strand as u8, position.0];
    let entry = "FROM entries WHERE chat = ? AND strand = ? AND position = ?";
    let Some(event) = db.value(&format!("SELECT event {entry}"), place)? else { return Ok(()) };
    db.run(&format!("DELETE {entry}"), place)?;
    let bytes = size(change, strand, EventId(event))?;
    db.run(
        "UPDATE entries SET count = count - 1, bytes = bytes - ?
         WHERE chat = ? AND strand = ? AND position > ?",
        params![bytes, chat, strand as u8, position.0],
    )
}

/// About what the words of an event take in a packet. What they answer comes with a heading and is
/// quoted, and a paste or an attachment may be only a line that names it.
fn size(change: &Change, strand: Strand, event: EventId) -> Result<i64> {
    if strand != Strand::Words {
        return Ok(0);
    }
    let sql = "SELECT sum(iif(digest IS NULL AND text != '', octet_length(text), 100)
                          + coalesce(octet_length(about) * 9 / 8 + 50, 0))
               FROM statements WHERE event = ?";
    Ok(change.db.value(sql, [event.0])?.unwrap_or(0))
}

/// Replaces the only entry of a strand.
fn set_latest(change: &Change, strand: Strand) -> Result<()> {
    replace(change, strand, strand as i64)
}

/// Adds an entry in the place of any other with this key, in whichever strand.
fn replace(change: &Change, strand: Strand, key: i64) -> Result<()> {
    let &Change { db, id, chat, run, .. } = change;
    // `REPLACE` would first copy each page that it changes, to be able to fail halfway.
    withdraw(change, key)?;
    db.run(
        "INSERT INTO entries (chat, strand, position, event, run, key) VALUES (?1, ?2, ?3, ?3, ?4, ?5)",
        params![chat, strand as u8, id, run, key],
    )
}

fn withdraw(change: &Change, key: i64) -> Result<()> {
    change.db.run("DELETE FROM entries WHERE chat = ? AND key = ?", [change.chat, key])
}
