//! From events to cells. What has no look of its own here is worded by the [`Narrator`].

use std::collections::HashMap;
use std::sync::Arc;

use loompad_display::line::beside;
use loompad_display::style::{self, BAD, DIM, SHUTTLE, THREAD};
use loompad_display::{Line, Narrator, words};
use loompad_protocol::{AgentId, Body, CHECKER, Code, Event, EventId, RequestId, Role, ToolKind};

use super::cell::{Cell, GUTTER, Gap, Kind, has_succeeded, text_of};
use super::pieces::Piece;
use crate::actions::{Action, key_of};
use crate::advice::reword;

/// Calls are folded together only within a stretch of this many ids. So a group is cheap to
/// unfold, and stays the same when the events before it are loaded.
const GROUP_IDS: i64 = 128;

#[derive(Default)]
pub struct Telling {
    pub cells: Vec<Cell>,
    width: usize,
    narrator: Narrator,
    /// The agent of the last run.
    last_agent: Option<AgentId>,
    is_in_run: bool,
    /// Messages that were sent during a run. They are shown when their own turn comes.
    waiting: HashMap<RequestId, Vec<Cell>>,
    /// The event that last put a new text in the place of one of those.
    revision: Option<EventId>,
}

impl Telling {
    pub fn new(width: usize) -> Self {
        let narrator = Narrator::rewording(reword);
        Self { width: width.saturating_sub(GUTTER).max(1), narrator, ..Self::default() }
    }

    /// It may change the last cell, besides adding others.
    pub fn tell(&mut self, event: &Arc<Event>) {
        self.place_queued(event);
        match &event.body {
            Body::Message { .. } | Body::Reasoning { .. } => {
                self.introduce(event);
                for piece in Piece::default().grow(text_of(&event.body)) {
                    self.push(event.id, event, Kind::Text(piece));
                }
            }
            Body::ToolResult(result)
                if has_succeeded(event) && result.call.tool == ToolKind::Edit => {}
            Body::ToolResult(_) => self.add_call(event),
            Body::FileEdit(_) => self.push(event.id, event, Kind::Edit),
            Body::ChatCreated { .. } => {}
            // It speaks of two texts, of which neither has been shown.
            Body::Notice { .. } if self.revision == Some(EventId(event.id.0 - 1)) => {}
            Body::RunStarted { .. } => self.start_run(event),
            Body::PacketPrepared { receipt, .. } if let Some(row) = self.open_handoff(event) => {
                let Kind::Told(lines) = &row.kind else { return };
                let line =
                    lines[0].clone().details([format!("packet: {}", words::receipt(receipt))]);
                row.event = Arc::new(Event { run: None, ..Event::clone(event) });
                row.kind = Kind::Told(vec![line]);
            }
            body => {
                let mut lines = self.narrator.tell(event, self.width);
                if let Body::RunEnded { error: Some(problem), .. } = body {
                    let indent = Line::spaces(2);
                    lines.splice(1..1, beside(&indent, BAD, &words::problem(problem), self.width));
                    // For these, one key is on offer below the thread.
                    let passes = matches!(problem.code, Code::Limited | Code::Overloaded);
                    let hint = problem.hint.as_deref().filter(|_| !passes);
                    lines.extend(beside(
                        &indent,
                        DIM,
                        &reword(hint.unwrap_or_default()),
                        self.width,
                    ));
                }
                if let (Body::Compared { .. }, Some(last)) = (body, lines.last_mut()) {
                    last.push(DIM, format_args!(" · {}", key_of(Action::ShowComparison)));
                }
                if !lines.is_empty() {
                    self.push(event.id, &self.within_run(event), Kind::Told(lines));
                }
            }
        }
    }

    fn push(&mut self, at: EventId, event: &Arc<Event>, kind: Kind) {
        self.cells.push(follower(self.cells.last(), at, event, kind));
    }

    fn place_queued(&mut self, event: &Arc<Event>) {
        match &event.body {
            Body::RequestQueued { request, message, .. } if self.is_in_run => {
                let own = |cell: &&Cell| cell.event.id == *message && cell.author().is_none();
                let kept = self.cells.len() - self.cells.iter().rev().take_while(own).count();
                if kept < self.cells.len() {
                    let old = self.waiting.insert(request.clone(), self.cells.split_off(kept));
                    self.revision = old.map(|_| event.id);
                }
            }
            Body::RunStarted { request, .. }
            | Body::Steered { request, .. }
            | Body::RequestHeld { request, .. }
            | Body::RequestCancelled { request } => {
                for cell in self.waiting.remove(request).unwrap_or_default() {
                    self.push(event.id, &cell.event, cell.kind);
                }
                self.is_in_run |= matches!(event.body, Body::RunStarted { .. });
            }
            Body::RunEnded { .. } => self.is_in_run = false,
            _ => {}
        }
    }

    /// The answer to an ask has no agent, and yet belongs beside the edge of the one that asked.
    fn within_run(&self, event: &Arc<Event>) -> Arc<Event> {
        match self.cells.last().filter(|_| matches!(event.body, Body::AskSettled { .. })) {
            Some(Cell { event: last, .. }) => {
                Arc::new(Event { agent: last.agent.clone(), run: last.run, ..Event::clone(event) })
            }
            None => event.clone(),
        }
    }

    fn add_call(&mut self, event: &Arc<Event>) {
        if let Some(Cell { kind: Kind::Calls(calls), event: first, .. }) = self.cells.last_mut()
            && has_succeeded(first)
            && has_succeeded(event)
            && (first.run, first.id.0 / GROUP_IDS) == (event.run, event.id.0 / GROUP_IDS)
        {
            return calls.push(event.clone());
        }
        self.push(event.id, event, Kind::Calls(vec![event.clone()]));
    }

    fn start_run(&mut self, event: &Arc<Event>) {
        let agent = words::agent(event);
        let hue = style::hue(agent);
        let is_agent = agent != CHECKER;
        let before = is_agent.then(|| self.last_agent.replace(agent.into())).flatten();
        if let Some(before) = before.filter(|before| before.as_str() != agent) {
            let row = Line::new(SHUTTLE, format_args!("{before} ⟿  {agent}"));
            let outside = Arc::new(Event { run: None, ..Event::clone(event) });
            self.push(event.id, &outside, Kind::Told(vec![row]));
        }
        let in_hue = |style: style::Style| match style.get_fg_color() == THREAD.get_fg_color() {
            true => style.fg_color(hue.get_fg_color()),
            false => style,
        };
        let head = self.narrator.tell(event, self.width).into_iter().map(|it| it.restyle(in_hue));
        self.push(event.id, event, Kind::Told(head.collect()));
    }

    /// The handoff row of this event's run, if it lacks its receipt.
    fn open_handoff(&mut self, event: &Event) -> Option<&mut Cell> {
        let is_row = |cell: &&mut Cell| {
            matches!(cell.event.body, Body::RunStarted { .. })
                && cell.event.run.is_none()
                && event.run.is_some_and(|run| run.0 == cell.event.id.0)
        };
        self.cells.iter_mut().rev().take(4).find(is_row)
    }

    /// An imported reply has no run to name its agent.
    fn introduce(&mut self, event: &Arc<Event>) {
        let speaker = self.cells.last().and_then(Cell::author);
        if let (Some(agent), None) = (&event.agent, event.run)
            && speaker != Some(agent)
            && !matches!(event.body, Body::Message { role: Role::User, .. })
        {
            let name = Line::new(style::hue(agent.as_str()).bold(), agent);
            self.push(event.id, event, Kind::Told(vec![name]));
            self.last_agent = Some(agent.clone());
        }
    }
}

/// The cell that comes after `last`, as part of the event `at`.
pub fn follower(last: Option<&Cell>, at: EventId, event: &Arc<Event>, kind: Kind) -> Cell {
    let count = last.filter(|last| last.key.0 == at).map_or(0, |last| last.key.1 + 1);
    let mut cell = Cell { key: (at, count), event: event.clone(), kind, gap: Gap::Between };
    let Some(last) = last else { return cell };
    let is_text = |cell: &Cell| matches!(cell.kind, Kind::Text(_));
    cell.gap = match &cell.kind {
        Kind::Text(Piece { reopening: Some(_), .. }) => Gap::None,
        Kind::Text(_) if cell.is_users() && cell.is_sequel() => Gap::None,
        _ if cell.is_users() || last.is_users() || cell.author() != last.author() => Gap::Between,
        _ if cell.is_heading() => Gap::Between,
        _ if last.is_heading() => Gap::None,
        _ if is_text(&cell) || is_text(last) => Gap::Within,
        _ => Gap::None,
    };
    cell
}
