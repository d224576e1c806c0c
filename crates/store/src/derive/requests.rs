//! The `requests`, `queued_messages` and `outages` tables.

use loompad_protocol::{Body, Delivery, Outcome, Reason, RequestId, RunId};
use rusqlite::params;

use super::Change;
use crate::sql::{Json, Sql};
use crate::{Result, Stage};

pub(super) fn apply(change: &Change) -> Result<()> {
    let &Change { db, event, id, chat, agent, .. } = change;
    let run = event.run.unwrap_or_default();
    match &event.body {
        Body::RequestQueued { request, message, options } => {
            // A route's step comes after what the user has sent since the task.
            let place = options.hop.unwrap_or(*message);
            // It carries the offer to go back, which is made once.
            db.run("DELETE FROM outages WHERE chat = ? AND over", [chat])?;
            db.run(
                "INSERT INTO requests (id, queued, chat, agent, message, place, options, stage, open)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?8, ?6, ?7, true)
                 ON CONFLICT DO UPDATE SET message = ?5, options = ?6, stage = ?7",
                params![request.as_str(), id, chat, agent, message.0, Json(options), Json(Stage::Queued), place.0],
            )?;
            db.run(
                "INSERT OR IGNORE INTO queued_messages (id, chat) VALUES (?, ?)",
                [message.0, chat],
            )?;
            if options.hop.is_some() { Ok(()) } else { keep_place(change, request) }
        }
        Body::RequestHeld { request, reason } => {
            set_stage(change, request, Stage::Held { event: event.id, reason: *reason })
        }
        Body::BudgetSet { .. } => move_on(change, |stage| {
            matches!(stage, Stage::Held { reason: Reason::Room(_), .. }).then_some(Stage::Queued)
        }),
        Body::RequestCancelled { request } => set_stage(change, request, Stage::Cancelled),
        Body::Steered { request, state } => match state {
            Delivery::Failed => set_stage(change, request, Stage::Queued),
            Delivery::Retained => set_stage(change, request, Stage::Joined),
            _ => set_stage(change, request, Stage::Steering),
        },
        Body::RunStarted { request, .. } => {
            set_stage(change, request, Stage::Running { run: RunId(id), started: event.ts })
        }
        Body::RequestInDoubt { request } => set_stage(change, request, Stage::InDoubt { run }),
        Body::Delivery { state: Delivery::Retained } => move_on(change, |stage| {
            (stage == Stage::InDoubt { run }).then_some(Stage::Ended(Outcome::Interrupted))
        }),
        Body::Delivery { state: Delivery::Failed } => {
            move_on(change, |stage| (stage == Stage::InDoubt { run }).then_some(Stage::Queued))
        }
        Body::RunEnded { request, outcome, error, .. } => {
            match error.as_ref().filter(|problem| problem.code.is_outage()) {
                Some(problem) => db.run(
                    "REPLACE INTO outages (chat, agent, since, problem) VALUES (?, ?, ?, ?)",
                    params![chat, agent, event.ts, Json(problem)],
                )?,
                None if *outcome == Outcome::Completed => {
                    db.run(
                        "DELETE FROM outages WHERE chat = ? AND agent = ?",
                        params![chat, agent],
                    )?;
                }
                None => {}
            }
            set_stage(change, request, Stage::Ended(*outcome))
        }
        Body::LimitReset => db.run(
            "UPDATE outages SET over = true WHERE chat = ? AND agent = ?",
            params![chat, agent],
        ),
        _ => Ok(()),
    }
}

fn set_stage(change: &Change, request: &RequestId, stage: Stage) -> Result<()> {
    if matches!(stage, Stage::Running { .. } | Stage::Joined) {
        change.db.run(
            "UPDATE queued_messages SET told = true WHERE id = (SELECT message FROM requests WHERE id = ?)",
            [request.as_str()],
        )?;
    }
    change.db.run(
        "UPDATE requests SET stage = ?, open = ? WHERE id = ?",
        params![Json(stage), stage.is_open(), request.as_str()],
    )
}

/// Moves each of the chat's open requests for which `next` has a stage.
fn move_on(change: &Change, next: impl Fn(Stage) -> Option<Stage>) -> Result<()> {
    for request in change.store.open_requests()? {
        if let Some(stage) = next(request.stage).filter(|_| request.chat.0 == change.chat) {
            set_stage(change, &request.id, stage)?;
        }
    }
    Ok(())
}

/// A retry of an edited message stands where the message stood before the edit.
fn keep_place(change: &Change, request: &RequestId) -> Result<()> {
    change.db.run(
        "UPDATE requests SET place = (SELECT min(place) FROM requests AS other WHERE other.message = requests.message)
         WHERE id = ?",
        [request.as_str()],
    )
}
