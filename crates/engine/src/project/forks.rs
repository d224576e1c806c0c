//! Copying a conversation into a new chat.
//!
//! The copy has what was said and done, and none of the runs, sessions or approvals, so it shares
//! nothing with the original and outlives its deletion.

use std::collections::HashMap;
use std::ops::ControlFlow;

use loompad_protocol::{
    Body, Chat, ChatId, Code, Delivery, Event, EventId, Fork, LedgerEdit, Memory, MemoryId,
    MemoryState, NewChat, Problem, Reply, RequestId, Scope, Settlement, ToolKind, ToolStatus,
};
use loompad_store::{Durability, NewEvent, Store, Transaction};

use super::{ProjectActor, ProjectHandle};
use crate::{Result, now};

impl ProjectHandle {
    /// The new chat becomes its tree's current one. The tree's files stay as they are.
    pub async fn fork_chat(&self, from: ChatId, fork: Fork) -> Result<Chat> {
        if fork.through.is_none() {
            self.catch_up(from).await?;
        }
        self.call(move |actor| actor.fork_chat(from, fork)).await
    }
}

impl ProjectActor {
    fn fork_chat(&mut self, from: ChatId, Fork { through, title }: Fork) -> Result<Chat> {
        let source = self.chat(from)?;
        if let Some(id) = through {
            let event = self.store().event(id)?.filter(|event| event.chat == Some(from));
            let is_message = event
                .is_some_and(|it| matches!(it.body, Body::Message { .. } | Body::Command { .. }));
            if !is_message || self.store().is_withheld(id)? {
                return Err(Problem::new(
                    Code::NotFound,
                    format!("chat {from} has sent or received no message {id}"),
                )
                .hint("`loom log` shows each message's id."));
            }
        }
        let (tree, folder) = (source.tree.clone(), source.folder.clone());
        let (chat, created) = self.chat_created(NewChat { tree, folder, title })?;

        self.journal.flush()?;
        let mut transaction = self.store().begin(now(), Durability::PowerLoss)?;
        transaction.append(NewEvent::in_chat(chat, created))?;
        Copier::new(self.store(), &mut transaction, chat).fork(&source, through)?;
        let last = transaction.append(NewEvent::in_chat(chat, Body::ChatSelected))?;
        transaction.commit()?;
        self.journal.publish(last);
        self.chat(chat)
    }
}

/// Copies events into `chat`.
pub(super) struct Copier<'a, 'store> {
    store: &'a Store,
    transaction: &'a mut Transaction<'store>,
    chat: ChatId,
    /// The new id of each event that was copied.
    copies: HashMap<EventId, EventId>,
    messages: HashMap<RequestId, EventId>,
}

impl<'a, 'store> Copier<'a, 'store> {
    pub fn new(store: &'a Store, transaction: &'a mut Transaction<'store>, chat: ChatId) -> Self {
        Self { store, transaction, chat, copies: HashMap::new(), messages: HashMap::new() }
    }

    /// All of `source` up to the message `through`, with its budget and its choice of agent.
    pub fn fork(&mut self, source: &Chat, through: Option<EventId>) -> loompad_store::Result<()> {
        let in_chat = |body| NewEvent::in_chat(self.chat, body);
        let forked =
            Body::ChatForked { from: source.id, through: through.unwrap_or(self.store.head()?) };
        let budget = source.budget.map(|tokens| in_chat(Body::BudgetSet { tokens }));
        let next = source.agent.as_ref().map(|agent| in_chat(Body::Handoff).agent(agent));
        for event in [in_chat(forked)].into_iter().chain(budget).chain(next) {
            self.transaction.append(event)?;
        }
        self.store.visit_events(source.id, EventId(0), |event| {
            self.take(event)?;
            let is_complete = through.is_some_and(|id| self.copies.contains_key(&id));
            Ok(if is_complete { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })
    }

    /// Only what was said in `from` after `since`, and none of the `known` messages.
    pub fn copy_talk(
        &mut self,
        from: ChatId,
        since: EventId,
        known: impl Iterator<Item = EventId>,
    ) -> loompad_store::Result<()> {
        self.copies.extend(known.map(|id| (id, id)));
        self.store.visit_events(from, since, |event| {
            if let Body::Message { .. }
            | Body::RequestQueued { .. }
            | Body::RunStarted { .. }
            | Body::Steered { .. }
            | Body::AskSettled { .. }
            | Body::Pinned { .. }
            | Body::Unpinned { .. } = event.body
                && !self.copies.contains_key(&event.id)
            {
                self.take(event)?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn take(&mut self, mut event: Event) -> loompad_store::Result<()> {
        match &mut event.body {
            // A message that was queued enters the conversation when its turn comes.
            Body::RequestQueued { request, message, .. } => {
                self.messages.insert(request.clone(), *message);
            }
            Body::RunStarted { request, .. }
            | Body::Steered { request, state: Delivery::Retained } => {
                self.copy_earlier(self.messages[request])?;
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
                if let Some(&copy) = self.copies.get(earlier) {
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

    pub fn copy_earlier(&mut self, id: EventId) -> loompad_store::Result<EventId> {
        match self.copies.get(&id) {
            Some(&copy) => Ok(copy),
            None => self.store.event(id)?.map_or(Ok(id), |event| self.copy(event)),
        }
    }

    fn copy(&mut self, Event { id, ts, agent, body, .. }: Event) -> loompad_store::Result<EventId> {
        let event = NewEvent { chat: Some(self.chat), agent, run: None, body };
        let copy = self.transaction.append_at(ts, event)?.id;
        self.copies.insert(id, copy);
        Ok(copy)
    }
}
