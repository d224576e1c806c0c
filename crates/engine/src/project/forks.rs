//! Copying a chat into new ones, a slice at a time between the project's other work.
//!
//! As with an import, the new chats stay hidden until they are whole. If they never are, they are
//! deleted, by the next daemon if need be.

use std::time::{Duration, Instant};

use loompad_protocol::{Body, Chat, ChatId, Code, EventId, Fork, NewChat, Problem};
use loompad_store::{Durability, Load, NewEvent};
use tokio::sync::oneshot;

use super::copier::{Copier, End, Replica};
use super::{Later, ProjectActor, ProjectHandle};
use crate::{Result, now};

/// How long one slice may keep the actor.
const SLICE: Duration = Duration::from_millis(20);

/// A copy that takes more slices than this is indexed afterwards, which takes less in all.
const SHORT_SLICES: u32 = 25;

/// Gets the replicas once they are whole, with all else committed. It shows each with an
/// `import_finished` event.
pub(super) type Finish = Box<dyn FnOnce(&mut ProjectActor, Result<&mut [Replica]>) + Send>;

/// Copies of one chat that are under way.
pub(super) struct Forking {
    pub source: ChatId,
    /// They are a comparison's candidates. The source must not move on without them, and their
    /// packets follow at once, so they need their index.
    pub are_candidates: bool,
    slices: u32,
    end: End,
    replicas: Vec<Replica>,
    finish: Finish,
}

impl ProjectHandle {
    /// The new chat becomes its tree's current one. The tree's files stay as they are.
    pub async fn fork_chat(&self, from: ChatId, fork: Fork) -> Result<Chat> {
        if fork.through.is_none() {
            self.catch_up(from).await?;
        }
        self.call_and_wait(move |actor| actor.fork_chat(from, fork)).await
    }
}

impl ProjectActor {
    fn fork_chat(&mut self, from: ChatId, Fork { through, title }: Fork) -> Result<Later<Chat>> {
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
        let (reply, fork) = oneshot::channel();
        let finish: Finish = Box::new(move |actor, copied| {
            _ = reply.send(copied.and_then(|_| actor.commit_in_chat(chat, Body::ImportFinished)));
        });
        let forking = self.begin_forks(&source, through, vec![created], finish)?;
        self.forkings.push_back(forking);
        Ok(fork)
    }

    /// Begins a hidden chat with each `chat_created`, for all of `source` up to the message
    /// `through`, with its budget and its choice of agent.
    pub(super) fn begin_forks(
        &mut self,
        source: &Chat,
        through: Option<EventId>,
        created: Vec<Body>,
        finish: Finish,
    ) -> Result<Forking> {
        self.journal.flush()?;
        let (head, first) = (self.store().head()?, self.store().next_chat_id()?);
        let (mut events, mut replicas) = (Vec::new(), Vec::new());
        for (chat, created) in (first.0..).map(ChatId).zip(created) {
            let in_chat = |body| NewEvent::in_chat(chat, body);
            let hidden = Body::ImportStarted { source: String::new() };
            let forked = Body::ChatForked { from: source.id, through: through.unwrap_or(head) };
            events.extend([created, hidden, forked].map(in_chat));
            events.extend(source.budget.map(|tokens| in_chat(Body::BudgetSet { tokens })));
            events.extend(source.agent.as_ref().map(|agent| in_chat(Body::Handoff).agent(agent)));
            replicas.push(Replica::new(source.id, EventId(0), chat));
        }
        self.journal.commit(events)?;
        let end = through.map_or(End::Event(head), End::Message);
        Ok(Forking { source: source.id, are_candidates: false, slices: 0, end, replicas, finish })
    }

    /// Gives the next forking its turn.
    pub(super) fn fork_some(&mut self) {
        let Some(mut forking) = self.forkings.pop_front() else { return };
        let outcome = self.copy_slice(&mut forking);
        if outcome == Ok(false) {
            return self.forkings.push_back(forking);
        }
        let Forking { mut replicas, finish, .. } = forking;
        finish(self, outcome.map(|_| &mut replicas[..]));
        let hidden = self.store().unfinished_imports().unwrap_or_default();
        for Replica { chat, .. } in replicas.iter().filter(|it| hidden.contains(&it.chat)) {
            self.discard(*chat);
        }
        self.queue_is_stale = true;
    }

    /// Returns whether all the replicas are ready.
    fn copy_slice(&mut self, forking: &mut Forking) -> Result<bool> {
        let Forking { are_candidates, slices, end, replicas, .. } = forking;
        *slices += 1;
        let load = if *slices <= SHORT_SLICES { Load::Usual } else { Load::Bulk };
        self.journal.flush()?;
        let (store, deadline) = (self.store(), Instant::now() + SLICE);
        let (mut transaction, mut are_whole) = (store.begin(now(), Durability::Crash)?, true);
        for replica in replicas {
            let mut copier = Copier { store, transaction: &mut transaction, replica };
            are_whole = are_whole && copier.copy_on(*end, Some(deadline))?;
        }
        transaction.commit_as(load)?;
        self.journal.index_is_behind |= load == Load::Bulk;
        if are_whole && *are_candidates && load == Load::Bulk {
            return self.index_some().map(|has_more| !has_more);
        }
        Ok(are_whole)
    }
}
