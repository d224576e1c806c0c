//! The `runs`, `bindings` and `changes` tables.

use loompad_protocol::{Body, Cause, ChatId, Delivery, Outcome, RequestId, Usage};
use rusqlite::params;

use super::Change;
use crate::Result;
use crate::sql::{Json, Sql};

pub(super) fn apply(change: &Change) -> Result<()> {
    let &Change { db, event, id, chat, agent, run, .. } = change;
    match &event.body {
        Body::SessionStarted { epoch, session } => db.run(
            "INSERT INTO bindings (chat, agent, epoch, session) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE
             SET epoch = ?3, session = ?4, covered = 0, compacted = NULL, spent = '{}', instructions = '[]'",
            params![chat, agent, epoch, session],
        ),
        Body::RunStarted { epoch, snapshot, .. } => db.run(
            "INSERT INTO runs (id, chat, agent, epoch, snapshot, started) VALUES (?, ?, ?, ?, ?, ?)",
            params![id, chat, agent, epoch, snapshot, event.ts],
        ),
        Body::PacketPrepared { receipt, .. } => db.run(
            "UPDATE runs SET packet = ?, through = ?, files = ? WHERE id = ?",
            params![id, receipt.through.0, Json(&receipt.instructions), run],
        ),
        Body::Delivery { state } => {
            db.run("UPDATE runs SET delivery = ? WHERE id = ?", params![Json(state), run])?;
            if *state == Delivery::Retained { advance_coverage(change) } else { Ok(()) }
        }
        Body::Compacted => db.run(
            "UPDATE bindings SET compacted = ? WHERE chat = ? AND agent = ?",
            params![id, chat, agent],
        ),
        Body::SnapshotFailed { .. } => db.run("UPDATE runs SET snapshot = NULL WHERE id = ?", [run]),
        Body::TreeChanged(tree) => {
            let undoes = match tree.cause {
                Cause::Undo { of, .. } => Some(of.0),
                Cause::Run | Cause::Outside | Cause::Pick { .. } => None,
            };
            db.run(
                "INSERT INTO changes (id, chat, run, undoes, before, after) VALUES (?, ?, ?, ?, ?, ?)",
                params![id, chat, run, undoes, tree.before, tree.after],
            )
        }
        Body::RunEnded { request, outcome, usage, .. } => {
            db.run("UPDATE runs SET ended = ?, usage = ? WHERE id = ?", params![event.ts, Json(usage), run])?;
            add_usage(change, *usage)?;
            // Only a model that worked is kept, so that a mistyped one fails a single turn.
            if *outcome == Outcome::Completed { keep_model(change, request) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

/// A compaction is made good only by a packet that was assembled after it.
fn advance_coverage(change: &Change) -> Result<()> {
    change.db.run(
        "UPDATE bindings
         SET covered = through, instructions = files, compacted = iif(compacted > through, compacted, NULL)
         FROM runs WHERE runs.id = ?
         AND (bindings.chat, bindings.agent, bindings.epoch) = (runs.chat, runs.agent, runs.epoch)",
        [change.run],
    )
}

fn add_usage(&Change { store, db, event, chat, agent, .. }: &Change, usage: Usage) -> Result<()> {
    let binding = event.agent.as_ref().map(|agent| store.binding(ChatId(chat), agent));
    let Some(mut binding) = binding.transpose()?.flatten() else { return Ok(()) };
    binding.spent += usage;
    db.run(
        "UPDATE bindings SET spent = ? WHERE chat = ? AND agent = ?",
        params![Json(binding.spent), chat, agent],
    )
}

/// A route's choice is for its step alone.
fn keep_model(change: &Change, request: &RequestId) -> Result<()> {
    change.db.run(
        "UPDATE bindings SET model = options ->> 'model', effort = options ->> 'effort'
         FROM requests WHERE requests.id = ? AND options ->> 'hop' IS NULL
         AND (bindings.chat, bindings.agent) = (requests.chat, requests.agent)",
        [request.as_str()],
    )
}
