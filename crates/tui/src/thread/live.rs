//! What the agent is in the middle of: a reply, its reasoning, its tool calls.

use std::sync::Arc;

use loompad_display::style::DIM;
use loompad_display::{Line, work};
use loompad_protocol::{Body, Channel, Delta, Event, EventId, Role, ToolCall};

use super::cell::{Cell, Gap, Kind, text_of};
use super::pieces::Piece;
use super::telling::follower;

/// Stands for the id that the reply will get.
pub const UNFINISHED: EventId = EventId(i64::MAX);

const THOUGHT_BYTES: usize = 400;

#[derive(Default)]
pub struct Live {
    /// The reply so far, as the event that it will be.
    reply: Option<Arc<Event>>,
    pieces: Vec<Piece>,
    /// The end of its reasoning.
    thought: String,
    calls: Vec<ToolCall>,
}

impl Live {
    pub fn take_delta(&mut self, Delta { chat, run, agent, channel, offset, text }: Delta) {
        if channel == Channel::Reasoning {
            self.thought.push_str(&text);
            let excess = self.thought.len().saturating_sub(THOUGHT_BYTES);
            self.thought.drain(..self.thought.floor_char_boundary(excess));
            return;
        }
        if offset == 0 {
            let (body, chat) = (Body::said(Role::Assistant, ""), Some(chat));
            let event =
                Event { id: UNFINISHED, ts: 0, chat, agent: Some(agent), run: Some(run), body };
            (self.reply, self.pieces) = (Some(Arc::new(event)), Vec::new());
        }
        if let Some(Event { body: Body::Message { text: reply, .. }, .. }) =
            self.reply.as_mut().map(Arc::make_mut)
            && reply.len() == offset
        {
            reply.push_str(&text);
        }
    }

    pub fn take_event(&mut self, body: &Body) {
        match body {
            Body::Message { role: Role::Assistant, .. } => {
                (self.reply, self.pieces) = (None, Vec::new());
            }
            Body::Reasoning { .. } => self.thought.clear(),
            Body::ToolCall(call) => self.calls.push(call.clone()),
            Body::ToolResult(result) => self.calls.retain(|call| call.call != result.call.call),
            Body::RunEnded { .. } => *self = Self::default(),
            _ => {}
        }
    }

    /// Cuts what has come since the last time. Returns the first piece that changed, if any did.
    pub fn catch_up(&mut self) -> Option<usize> {
        let text = text_of(&self.reply.as_ref()?.body);
        if self.pieces.last().is_some_and(|last| last.range.end == text.len()) {
            return None;
        }
        let last = self.pieces.pop().unwrap_or_default();
        let changed = self.pieces.len();
        self.pieces.extend(last.grow(text));
        Some(changed)
    }

    pub fn cells(&self) -> usize {
        self.pieces.len()
    }

    /// It is made anew each time: a kept one would share the text, which then could not grow in place.
    pub fn cell(&self, index: usize, last_told: Option<&Cell>) -> Option<Cell> {
        let (event, kind) = (self.reply.as_ref()?, Kind::Text(self.pieces.get(index)?.clone()));
        let before = index.checked_sub(1).map(|before| Cell {
            key: (UNFINISHED, before),
            event: event.clone(),
            kind: kind.clone(),
            gap: Gap::None,
        });
        Some(follower(before.as_ref().or(last_told), UNFINISHED, event, kind))
    }

    /// The open tool call, or else the last line of reasoning.
    pub fn doing(&self) -> Option<Line> {
        let thought = self.thought.lines().rfind(|line| !line.trim().is_empty());
        let thought = thought.map(|line| Line::new(DIM.italic(), line.replace("**", "")));
        self.calls.last().map(work::call).or(thought)
    }
}
