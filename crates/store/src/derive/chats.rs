//! The `chats`, `pins`, `attachments`, `asks` and `grants` tables.

use loompad_protocol::{Body, CHECKER, Reply, Role, Settlement, TreeChange};
use rusqlite::params;

use super::Change;
use crate::sql::Sql;
use crate::{Result, excerpt, mask_secrets};

pub(super) fn apply(&Change { store, db, event, id, chat, agent, run, .. }: &Change) -> Result<()> {
    match &event.body {
        Body::ChatCreated { tree, folder, title } => db.run(
            "INSERT INTO chats (id, tree, folder, title, updated, selected) VALUES (?, ?, ?, ?, ?, ?)",
            params![chat, tree.as_str(), folder.to_string_lossy(), title, event.ts, id],
        ),
        Body::ChatRenamed { title } => {
            db.run("UPDATE chats SET title = ? WHERE id = ?", params![title, chat])
        }
        Body::ChatForked { from, .. } => {
            db.run("UPDATE chats SET forked_from = ? WHERE id = ?", [from.0, chat])
        }
        Body::ChatSelected => db.run("UPDATE chats SET selected = ? WHERE id = ?", [id, chat]),
        Body::BudgetSet { tokens } => {
            db.run("UPDATE chats SET budget = ? WHERE id = ?", params![tokens, chat])
        }
        Body::Handoff => db.run("UPDATE chats SET agent = ? WHERE id = ?", params![agent, chat]),
        // A fallback does not overrule a choice that the user made meanwhile.
        Body::RequestMoved { request, .. } => db.run(
            "UPDATE chats SET agent = ? WHERE id = ? AND agent = (SELECT agent FROM requests WHERE id = ?)",
            params![agent, chat, request.as_str()],
        ),
        Body::RequestQueued { options, .. } if options.moved || agent == Some(CHECKER) => Ok(()),
        Body::RequestQueued { request, .. } => match store.request(request)? {
            None => db.run("UPDATE chats SET agent = ? WHERE id = ?", params![agent, chat]),
            // Edited or released, which is no new choice of agent.
            Some(_) => Ok(()),
        },
        Body::Message { role: Role::User, text, attachments, .. } => {
            for attachment in attachments {
                db.run("REPLACE INTO attachments VALUES (?, ?)", params![attachment.hash, chat])?;
            }
            let title = Some(excerpt(&mask_secrets(text))).filter(|title| !title.is_empty());
            db.run(
                "UPDATE chats SET turns = turns + 1, updated = ?, title = coalesce(title, ?) WHERE id = ?",
                params![event.ts, title, chat],
            )
        }
        Body::RunStarted { snapshot: Some(snapshot), .. }
        | Body::TreeChanged(TreeChange { after: snapshot, .. }) => {
            db.run("UPDATE chats SET snapshot = ? WHERE id = ?", params![snapshot, chat])
        }
        Body::BatonTaken { .. } => db.run(
            "UPDATE chats SET baton_taken = ?, baton_agent = ? WHERE id = ?",
            params![id, agent, chat],
        ),

        Body::Pinned { .. } => db.run("INSERT INTO pins (id, chat) VALUES (?, ?)", [id, chat]),
        Body::Unpinned { pin } => db.run("UPDATE pins SET unpinned = ? WHERE id = ?", [id, pin.0]),

        // A fork copies asks without their runs, and nobody waits on those.
        Body::ApprovalAsked { .. } | Body::QuestionAsked(_) if run.is_none() => Ok(()),
        Body::ApprovalAsked { grant, .. } => db.run(
            "INSERT INTO asks (id, chat, run, blocking, covers) VALUES (?, ?, ?, true, ?)",
            params![id, chat, run, grant],
        ),
        Body::QuestionAsked(question) => db.run(
            "INSERT INTO asks (id, chat, run, blocking) VALUES (?, ?, ?, ?)",
            params![id, chat, run, question.blocking],
        ),
        Body::AskSettled { ask, settlement } => {
            if *settlement == Settlement::User(Reply::Approve { for_chat: true }) {
                db.run("REPLACE INTO grants SELECT chat, covers FROM asks WHERE id = ?", [ask.0])?;
            }
            db.run("DELETE FROM asks WHERE id = ?", [ask.0])
        }
        _ => Ok(()),
    }
}
