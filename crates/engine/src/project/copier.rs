//! What a copy of a conversation has.
//!
//! It has what was said and done, and none of the runs, sessions or approvals, so it shares nothing
//! with the original and outlives its deletion.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::Instant;

use loompad_protocol::{
    Body, ChatId, Delivery, Event, EventId, LedgerEdit, Memory, MemoryId, MemoryState, Reply,
    RequestId, Scope, Settlement, ToolKind, ToolStatus,
};
use loompad_store::{NewEvent, Result, Store, Transaction};

/// A copy of the chat `source` in `chat`, and how far it has come.
pub(super) struct Replica {
    pub chat: ChatId,
    source: ChatId,
    /// The last of the source's events that was looked at.
    read: EventId,
    /// The new id of each event that was copied, but for tools' work, which no other event names.
    copies: HashMap<EventId, EventId>,
    messages: HashMap<RequestId, EventId>,
}

/// Where a copy stops.
#[derive(Clone, Copy)]
pub(super) enum End {
    Event(EventId),
    /// Where this message enters the conversation, which for a queued one is when its turn comes.
    Message(EventId),
}

impl Replica {
    /// Of what follows `since`.
    pub fn new(source: ChatId, since: EventId, chat: ChatId) -> Self {
        Self { chat, source, read: since, copies: HashMap::new(), messages: HashMap::new() }
    }

    fn has_reached(&self, end: End, next: &Event) -> bool {
        match end {
            End::Event(last) => next.id > last,
            End::Message(id) => self.copies.contains_key(&id),
        }
    }
}

/// Adds to a replica, which is of no more use if the transaction fails.
pub(super) struct Copier<'a, 'store> {
    pub store: &'a Store,
    pub transaction: &'a mut Transaction<'store>,
    pub replica: &'a mut Replica,
}

impl Copier<'_, '_> {
    /// Returns whether it got to the end before the `deadline`.
    pub fn copy_on(&mut self, end: End, deadline: Option<Instant>) -> Result<bool> {
        let mut is_late = false;
        self.store.visit_events(self.replica.source, self.replica.read, |event| {
            if self.replica.has_reached(end, &event) {
                return Ok(ControlFlow::Break(()));
            }
            self.replica.read = event.id;
            self.take(event)?;
            is_late = deadline.is_some_and(|deadline| Instant::now() > deadline);
            Ok(if is_late { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
        Ok(!is_late)
    }

    /// Copies all up to this message, and returns the id of its copy.
    pub fn copy_through(&mut self, message: EventId) -> Result<EventId> {
        self.copy_on(End::Message(message), None)?;
        self.copy_earlier(message)
    }

    /// Only what was said, and none of the `known` messages.
    pub fn copy_talk(&mut self, known: impl Iterator<Item = EventId>) -> Result<()> {
        self.replica.copies.extend(known.map(|id| (id, id)));
        self.store.visit_events(self.replica.source, self.replica.read, |event| {
            if let Body::Message { .. }
            | Body::RequestQueued { .. }
            | Body::RunStarted { .. }
            | Body::Steered { .. }
            | Body::AskSettled { .. }
            | Body::Pinned { .. }
            | Body::Unpinned { .. } = event.body
                && !self.replica.copies.contains_key(&event.id)
            {
                self.take(event)?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn take(&mut self, mut event: Event) -> Result<()> {
        match &mut event.body {
            // A message that was queued enters the conversation when its turn comes.
            Body::RequestQueued { request, message, .. } => {
                self.replica.messages.insert(request.clone(), *message);
            }
            Body::RunStarted { request, .. }
            | Body::Steered { request, state: Delivery::Retained } => {
                if let Some(&message) = self.replica.messages.get(request) {
                    self.copy_earlier(message)?;
                }
            }
            Body::Message { .. } | Body::Command { .. } if self.store.was_queued(event.id)? => {}
            Body::MemoryAdded { note, .. } | Body::MemoryUpdated { note, .. }
                if note.scope == Scope::Chat =>
            {
                let note = note.clone();
                let id = if let Body::MemoryUpdated { memory, .. } = event.body {
                    memory
                } else {
                    MemoryId(event.id.0)
                };
                let stands = |it: Memory| {
                    it.version == event.id
                        && it.state == MemoryState::Active
                        && it.contradicts.is_none()
                };
                if self.store.memory(id)?.is_some_and(stands) {
                    let body = Body::MemoryAdded { note, supersedes: None, contradicts: None };
                    self.copy(Event { body, ..event })?;
                }
            }
            // Its `file_edit` says more.
            Body::ToolResult(result)
                if event.run.is_some()
                    && (result.call.tool, result.status)
                        == (ToolKind::Edit, ToolStatus::Succeeded) => {}
            Body::AskSettled {
                ask,
                settlement: Settlement::User(Reply::Answer { .. } | Reply::Deny { .. }),
            } => {
                *ask = self.copy_earlier(*ask)?;
                self.copy(event)?;
            }
            Body::Unpinned { pin: earlier }
            | Body::LedgerEdited(LedgerEdit { source: earlier, .. }) => {
                if let Some(&copy) = self.replica.copies.get(earlier) {
                    *earlier = copy;
                    self.copy(event)?;
                }
            }
            Body::Message { .. }
            | Body::Command { .. }
            | Body::Pinned { .. }
            | Body::Plan { .. }
            | Body::ToolResult(_)
            | Body::FileEdit(_)
            | Body::TreeChanged(_)
            | Body::Compared { .. }
            | Body::QuestionAsked(_)
            | Body::CommandsEnded { .. } => _ = self.copy(event)?,
            _ => {}
        }
        Ok(())
    }

    fn copy_earlier(&mut self, id: EventId) -> Result<EventId> {
        match self.replica.copies.get(&id) {
            Some(&copy) => Ok(copy),
            None => self.store.event(id)?.map_or(Ok(id), |event| self.copy(event)),
        }
    }

    fn copy(&mut self, Event { id, ts, agent, body, .. }: Event) -> Result<EventId> {
        let is_tools_work = matches!(body, Body::ToolResult(_) | Body::FileEdit(_));
        let event = NewEvent { chat: Some(self.replica.chat), agent, run: None, body };
        let copy = self.transaction.append_at(ts, event, None)?.id;
        if !is_tools_work {
            self.replica.copies.insert(id, copy);
        }
        Ok(copy)
    }
}
