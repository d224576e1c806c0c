//! The facts behind the board, and the news that they have changed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use loompad_protocol::{Body, Card, ChatId, Column, EventId, Pulse, Role, Standing};
use loompad_store::Stage;

use super::ProjectActor;
use crate::board::{self, Past, Present};
use crate::{Result, now};

impl ProjectActor {
    /// A card for every chat, the most recently used first.
    pub fn cards(&self) -> Result<Vec<Card>> {
        let (open, asks) = (self.store().open_requests()?, self.store().open_asks()?);
        let routes = self.store().open_routes()?;
        let (mut cards, mut paths) = (Vec::new(), HashMap::new());
        for chat in self.chats()? {
            let requests = || open.iter().filter(|request| request.chat == chat.id);
            let present = Present {
                stages: requests().map(|request| request.stage).collect(),
                is_asking: asks.iter().any(|ask| ask.chat == chat.id),
                stall: requests().find_map(|request| self.stall_of(request)).cloned(),
                route: routes.iter().find(|route| route.chat == chat.id).map(|route| route.state),
            };
            let standing = match board::standing_now(present) {
                Some(standing) => standing,
                None if board::is_recent(&chat, now()) => {
                    board::standing_after(&self.past(chat.id)?)
                }
                None => Standing::Idle,
            };
            // Reading a tree reads all of its chats.
            let path = match paths.entry(chat.tree.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.tree(&chat.tree)?.path),
            };
            let column = board::column(&standing);
            cards.push(Card { chat, path: path.clone(), standing, column });
        }
        Ok(cards)
    }

    pub(crate) fn pulse(&self) -> Result<Pulse> {
        let cards = self.cards()?;
        let count = |column| cards.iter().filter(|card| card.column == Some(column)).count() as u32;
        Ok(Pulse {
            revision: self.journal.revision,
            working: count(Column::Working),
            needs_you: count(Column::NeedsYou),
        })
    }

    fn past(&self, chat: ChatId) -> Result<Past> {
        let store = self.store();
        let outcome = store.last_ended_request(chat)?.and_then(|request| match request.stage {
            Stage::Ended(outcome) => Some(outcome),
            _ => None,
        });
        let run = store.last_run_with_changes(chat)?;
        let change = run.map(|run| store.change_of(chat, run)).transpose()?.flatten();
        Ok(Past {
            outcome,
            changed: change.map(|change| self.files_changed_by(change)).transpose()?.flatten(),
            verdict: store.route(chat)?.and_then(|route| board::verdict(&route, run)),
        })
    }

    /// `None` if the change is undone, and that undo is not.
    fn files_changed_by(&self, change: EventId) -> Result<Option<u32>> {
        let (mut last, mut stands) = (change, true);
        while let Some(undo) = self.store().last_undo_of(last)? {
            (last, stands) = (undo, !stands);
        }
        Ok(match self.store().event(change)?.map(|event| event.body) {
            Some(Body::TreeChanged(it)) if stands => Some(it.files.len() as u32 + it.more),
            _ => None,
        })
    }
}

/// Whether it is only an agent's work in the middle of a run, which changes no status or card.
pub(super) fn is_routine(body: &Body) -> bool {
    matches!(
        body,
        Body::Message { role: Role::Assistant, .. }
            | Body::Reasoning { .. }
            | Body::Plan { .. }
            | Body::ToolCall(_)
            | Body::ToolResult(_)
            | Body::FileEdit(_)
    )
}
