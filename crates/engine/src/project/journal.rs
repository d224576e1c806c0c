//! Commits events, and only then shows them to subscribers.

use std::sync::Arc;

use loompad_protocol::{Alert, Delta, Event, EventId, Frame, Problem};
use loompad_store::{Durability, Load, NewEvent, Store};
use tokio::sync::{broadcast, watch};

use super::cards::is_routine;
use super::room::check_room;
use crate::notify::alert_of;
use crate::{Result, now};

/// A subscriber that falls further behind than this reads on from the store.
const LIVE_FRAMES: usize = 512;

/// Indexing is most of what an event costs, so that of a commit with so many is left for later.
const BURST_EVENTS: usize = 64;

pub(super) struct Journal {
    pub store: Store,
    /// What agents have reported since the last commit.
    pending: Vec<NewEvent>,
    live: broadcast::Sender<Frame>,
    /// Committed events may be waiting for the search index.
    pub index_is_behind: bool,
    /// Committed events that the user has yet to be notified of.
    pub alerts: Vec<(Alert, Arc<Event>)>,
    /// Why the last commit failed, until one succeeds.
    pub trouble: Option<Problem>,
    /// How many commits have failed.
    pub failures: u64,
    /// Rises when a status or a card may have changed, which `changes` is then told.
    pub revision: u64,
    changes: watch::Sender<()>,
}

impl Journal {
    pub fn new(store: Store, changes: watch::Sender<()>) -> Self {
        let live = broadcast::Sender::new(LIVE_FRAMES);
        Self {
            store,
            pending: Vec::new(),
            live,
            index_is_behind: true,
            alerts: Vec::new(),
            trouble: None,
            failures: 0,
            revision: 1,
            changes,
        }
    }

    pub fn revise(&mut self) {
        self.revision += 1;
        self.changes.send_replace(());
    }

    /// Adds an event to the next commit. It is kept until a commit succeeds.
    pub fn record(&mut self, event: NewEvent) {
        self.pending.push(event);
    }

    /// The id that the next event to be recorded or committed gets.
    pub fn next_id(&self) -> Result<EventId> {
        self.id_after(0)
    }

    /// The id of the event that comes after this many more.
    pub fn id_after(&self, others: usize) -> Result<EventId> {
        Ok(EventId(self.store.head()?.0 + (self.pending.len() + others) as i64 + 1))
    }

    pub fn is_behind(&self) -> bool {
        !self.pending.is_empty()
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.is_behind() { self.write(Vec::new(), Durability::Crash) } else { Ok(()) }
    }

    /// Puts events on disk before they are acknowledged or acted on: all of them, or none.
    pub fn commit(&mut self, events: impl IntoIterator<Item = NewEvent>) -> Result<()> {
        let events = Vec::from_iter(events);
        check_room(&self.store, &events)?;
        self.write(events, Durability::PowerLoss)
    }

    /// Shows an event that the store committed by itself. Subscribers fetch any that they skipped.
    pub fn publish(&mut self, event: Event) {
        if !is_routine(&event.body) {
            self.revise();
        }
        let event = Arc::new(event);
        self.alerts.extend(alert_of(&event.body).map(|alert| (alert, event.clone())));
        _ = self.live.send(Frame::Event { event });
    }

    /// Tells subscribers why nothing more is coming. Returns whether that is news.
    pub fn report_trouble(&mut self, problem: &Problem) -> bool {
        let is_news = self.trouble.replace(problem.clone()).is_none();
        if is_news {
            self.revise();
            _ = self.live.send(Frame::Trouble { problem: problem.clone() });
        }
        is_news
    }

    /// Text must not overtake the events that came before it.
    pub fn stream(&mut self, delta: Delta) -> Result<()> {
        self.flush()?;
        _ = self.live.send(Frame::Delta(delta));
        Ok(())
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Frame> {
        self.live.subscribe()
    }

    fn write(&mut self, events: Vec<NewEvent>, durability: Durability) -> Result<()> {
        let load = if self.pending.len() < BURST_EVENTS { Load::Usual } else { Load::Bulk };
        let append = || {
            let mut transaction = self.store.begin(now(), durability)?;
            let committed = (self.pending.iter().cloned().chain(events))
                .map(|event| transaction.append(event))
                .collect::<loompad_store::Result<Vec<_>>>()?;
            transaction.commit_as(load).map(|()| committed)
        };
        let committed = append().inspect_err(|_| self.failures += 1)?;
        self.pending.clear();
        self.index_is_behind |= load == Load::Bulk;
        self.trouble = None;
        committed.into_iter().for_each(|event| self.publish(event));
        Ok(())
    }
}
