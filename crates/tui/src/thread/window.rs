//! The stretch of a chat's log that is in memory. It follows the screen, and stays small.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::Arc;

use loompad_protocol::{Body, Event, EventId};

use super::cell::text_of;
use crate::effect::Page;

/// Past this many bytes, the events furthest from the screen go, until half is left.
const MOST_BYTES: usize = 3_000_000;

/// About what an event takes beside its text.
const EVENT_BYTES: usize = 600;

#[derive(Default)]
pub struct Window {
    events: VecDeque<Arc<Event>>,
    bytes: usize,
    pub has_earlier: bool,
    /// The chat's newest event.
    head: EventId,
}

impl Window {
    pub fn events(&self) -> impl DoubleEndedIterator<Item = &Arc<Event>> {
        self.events.iter()
    }

    pub fn first(&self) -> EventId {
        self.events.front().map(|event| event.id).unwrap_or_default()
    }

    pub fn last(&self) -> EventId {
        self.events.back().map(|event| event.id).unwrap_or_default()
    }

    pub fn has_later(&self) -> bool {
        self.last() < self.head
    }

    /// Notes that the chat has this event, whether or not the window takes it.
    pub fn reach(&mut self, event: EventId) {
        self.head = self.head.max(event);
    }

    /// Returns whether it was added, which it is only if that leaves no gap.
    pub fn take_live(&mut self, event: &Arc<Event>) -> bool {
        let is_next = !self.has_later() && event.id > self.last();
        self.reach(event.id);
        if is_next {
            self.push(event.clone());
        }
        is_next
    }

    /// A page that no longer adjoins the window is ignored.
    pub fn take_page(&mut self, page: Page, events: Vec<Event>) {
        let events = events.into_iter().map(Arc::new);
        match page {
            Page::Before(id) if id == self.first() => {
                self.has_earlier = events.len() > 0;
                for event in events.rev() {
                    self.bytes += bytes(&event);
                    self.events.push_front(event);
                }
            }
            Page::After(id) if id == self.last() => {
                if events.len() == 0 {
                    self.head = id;
                }
                events.for_each(|event| self.push(event));
            }
            Page::Before(_) | Page::After(_) => {}
            Page::Latest | Page::Around(_) => {
                *self = Self { head: self.head, has_earlier: events.len() > 0, ..Self::default() };
                events.for_each(|event| self.push(event));
            }
        }
        self.has_earlier &=
            !self.events.front().is_some_and(|it| matches!(it.body, Body::ChatCreated { .. }));
    }

    /// Returns whether anything went. What is `in_use` never does.
    pub fn trim(&mut self, in_use: RangeInclusive<EventId>) -> bool {
        let before = self.events.len();
        let wanted = if self.bytes > MOST_BYTES { MOST_BYTES / 2 } else { self.bytes };
        while self.bytes > wanted {
            let above = self.events.partition_point(|event| event.id < *in_use.start());
            let below =
                self.events.len() - self.events.partition_point(|it| it.id <= *in_use.end());
            let gone = match above.max(below) {
                0 => None,
                most if most == above => {
                    self.events.pop_front().inspect(|_| self.has_earlier = true)
                }
                _ => self.events.pop_back(),
            };
            let Some(gone) = gone else { break };
            self.bytes -= bytes(&gone);
        }
        self.events.len() < before
    }

    fn push(&mut self, event: Arc<Event>) {
        self.bytes += bytes(&event);
        self.events.push_back(event);
    }
}

fn bytes(event: &Event) -> usize {
    EVENT_BYTES
        + match &event.body {
            Body::ToolCall(call) => call.input.len(),
            Body::ToolResult(result) => result.call.input.len() + result.output.len(),
            Body::FileEdit(edit) => edit.diff.len(),
            Body::PacketPrepared { packet, .. } => packet.len(),
            Body::TreeChanged(change) => change.files.len() * 100,
            body => text_of(body).len(),
        }
}
