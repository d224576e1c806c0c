//! A chat's history on the screen: scrolled, selected and folded.
//!
//! A [`window`] of the log is told as [`cell`]s, and only those near the screen are rendered.

mod cell;
mod live;
mod pieces;
mod telling;
mod window;

use std::collections::{HashMap, HashSet};
use std::mem::take;
use std::rc::Rc;
use std::sync::Arc;

use loompad_display::Line;
use loompad_display::style::BOLD;
use loompad_protocol::{Body, Delta, Event, EventId};

pub use self::cell::Cell;
use self::cell::{Gap, Key, is_reply, text_of};
use self::live::{Live, UNFINISHED};
use self::telling::Telling;
use self::window::Window;
use crate::actions::Motion;
use crate::effect::{Page, Query};
use crate::widgets::{Scroll, Spot};

#[derive(Default)]
pub struct Thread {
    window: Window,
    telling: Telling,
    live: Live,
    /// It is kept apart, since the window may have moved far from it.
    last_reply: Option<Arc<Event>>,
    /// Those that the last frame needed.
    rendered: HashMap<Key, Rc<[Line]>>,
    width: usize,
    scroll: Scroll,
    /// The user has left the end, so new rows do not move the screen.
    is_held: bool,
    /// The first cell of the selected message.
    selected: Option<Key>,
    /// The screen goes to the selection. Otherwise the selection stays on the screen.
    is_seeking: bool,
    /// The cells that are not folded as the rest are, by the event that they show.
    toggled: HashSet<EventId>,
    is_all_unfolded: bool,
    /// An ask that is shown below the thread instead.
    hidden: Option<EventId>,
    awaited: Option<Page>,
    queries: Vec<Query>,
}

impl Thread {
    /// That of a chat, whose latest page is on its way.
    pub fn loading() -> Self {
        Self { awaited: Some(Page::Latest), ..Self::default() }
    }

    pub fn is_blank(&self) -> bool {
        self.awaited.is_none() && !self.window.has_earlier && self.blocks() == 0
    }

    pub fn is_loading(&self) -> bool {
        self.awaited.is_some() && self.window.last() == EventId(0)
    }

    pub fn is_held(&self) -> bool {
        self.is_held
    }

    pub fn doing(&self) -> Option<Line> {
        self.live.doing()
    }

    pub fn take_queries(&mut self) -> Vec<Query> {
        take(&mut self.queries)
    }

    pub fn take_delta(&mut self, delta: Delta) {
        self.live.take_delta(delta);
    }

    pub fn take_event(&mut self, event: &Arc<Event>) {
        self.live.take_event(&event.body);
        self.last_reply = Some(event).filter(|it| is_reply(it)).cloned().or(self.last_reply.take());
        if self.window.take_live(event) {
            // A new call may join the last cell, and a receipt the handoff before it.
            let last = self.telling.cells.iter().rev().take(4);
            last.for_each(|cell| _ = self.rendered.remove(&cell.key));
            self.rendered.remove(&(UNFINISHED, 0));
            self.telling.tell(event);
        }
    }

    pub fn take_page(&mut self, page: Page, events: Vec<Event>) {
        let is_first = self.is_loading() && page == Page::Latest;
        self.window.reach(events.last().map(|event| event.id).unwrap_or_default());
        if self.awaited.take_if(|awaited| *awaited == page).is_none() {
            return;
        }
        if is_first {
            events.iter().for_each(|event| self.live.take_event(&event.body));
        }
        self.window.take_page(page, events);
        if self.last_reply.is_none() && !self.window.has_later() {
            self.last_reply = self.window.events().rfind(|event| is_reply(event)).cloned();
        }
        self.retell();
        if let Page::Around(id) = page {
            self.select_event(id);
        }
    }

    /// After the daemon has come back, asks again for what it left unanswered.
    pub fn resume(&mut self) {
        self.queries.extend(self.awaited.map(Query::Page));
    }

    pub fn scroll_by(&mut self, rows: isize) {
        self.is_held = true;
        self.scroll.by(rows);
    }

    pub fn go(&mut self, motion: Motion) {
        self.is_held = motion != Motion::Bottom;
        match (motion, self.selected.map(|key| self.index_of(key))) {
            (Motion::Top, _) if self.window.has_earlier => {
                return self.load(Page::Around(EventId(0)));
            }
            (Motion::Bottom, _) if self.window.has_later() => self.load(Page::Latest),
            (Motion::Up, Some(index)) => return self.select(index.saturating_sub(1)),
            (Motion::Down, Some(index)) => return self.select(self.end_of(index)),
            _ => {}
        }
        self.scroll.go(motion);
        match motion {
            Motion::Top => self.selected = self.selected.and(Some(Key::default())),
            Motion::Bottom => self.selected = self.selected.and(Some((UNFINISHED, 0))),
            _ => {}
        }
    }

    /// Selects the last message in sight.
    pub fn browse(&mut self) {
        self.selected = Some((UNFINISHED, 0)).filter(|_| !self.telling.cells.is_empty());
    }

    pub fn leave_browsing(&mut self) {
        self.selected = None;
    }

    pub fn show(&mut self, event: EventId) {
        self.selected = Some((event, 0));
        self.load(Page::Around(event));
    }

    pub fn is_browsing(&self) -> bool {
        self.selected.is_some()
    }

    pub fn selected(&self) -> Option<&Cell> {
        self.telling.cells.get(self.index_of(self.selected?))
    }

    pub fn toggle(&mut self, event: EventId) {
        if !self.toggled.remove(&event) {
            self.toggled.insert(event);
        }
        (self.is_held, self.is_seeking) = (true, true);
        self.rendered.clear();
    }

    pub fn toggle_all(&mut self) {
        self.is_all_unfolded = !self.is_all_unfolded;
        self.toggled.clear();
        self.rendered.clear();
    }

    pub fn hide(&mut self, ask: Option<EventId>) {
        if std::mem::replace(&mut self.hidden, ask) != ask {
            self.rendered.clear();
        }
    }

    pub fn last_reply(&self) -> Option<&str> {
        self.last_reply.as_ref().map(|event| text_of(&event.body))
    }

    /// The changes to the tree that are in memory, each by its run or else by its own id.
    pub fn changes(&self) -> Vec<EventId> {
        let changes = self.window.events().filter(|it| matches!(it.body, Body::TreeChanged(_)));
        changes.map(|event| subject_of(event)).collect()
    }

    /// The rows of one screen.
    pub fn lay_out(&mut self, width: usize, height: usize) -> Vec<Line> {
        if std::mem::replace(&mut self.width, width) != width {
            self.retell();
        }
        if let Some(changed) = self.live.catch_up() {
            self.rendered.retain(|key, _| *key < (UNFINISHED, changed));
        }
        let (blocks, sought) = (self.blocks(), self.sought());
        let (mut scroll, mut stale) = (take(&mut self.scroll), take(&mut self.rendered));
        if !self.is_held {
            scroll.to(Spot::END);
        }
        let render = &mut |block| self.render(block, &mut stale);
        if let Some((start, end)) = sought {
            let lowest = Spot::at(end).back(height, render);
            scroll.to(scroll.top.max(lowest).min(Spot::at(start)));
        }
        let layout = scroll.lay_out(blocks, height, render);
        let near = scroll.top.back(height, render)..scroll.top.on(2 * height, blocks, render);
        self.scroll = scroll;

        self.is_held &= !layout.is_at_end || self.window.has_later() || self.awaited.is_some();
        let marked = self.mark(layout.rows);
        self.keep_near(near.start.block, near.end.block);
        marked
    }

    fn blocks(&self) -> usize {
        self.telling.cells.len() + if self.window.has_later() { 0 } else { self.live.cells() }
    }

    fn render(&mut self, block: usize, stale: &mut HashMap<Key, Rc<[Line]>>) -> Rc<[Line]> {
        let cells = &self.telling.cells;
        let unfinished =
            block.checked_sub(cells.len()).and_then(|at| self.live.cell(at, cells.last()));
        let cell = cells.get(block).or(unfinished.as_ref());
        let Some(cell) = cell.filter(|cell| Some(cell.event.id) != self.hidden) else {
            return Rc::default();
        };
        let is_unfolded = self.is_all_unfolded != self.toggled.contains(&cell.event.id);
        let render = || cell.render(self.width, is_unfolded).into();
        let rows = self.rendered.entry(cell.key);
        rows.or_insert_with(|| stale.remove(&cell.key).unwrap_or_else(render)).clone()
    }

    /// Puts the selection's mark before the rows, after moving it among them if it was not.
    fn mark(&mut self, rows: Vec<(usize, Line)>) -> Vec<Line> {
        let chosen = match (self.selected, rows.first().zip(rows.last())) {
            (Some(key), Some(((first, _), (last, _)))) if self.awaited.is_none() => {
                let index = self.start_of(self.index_of(key).clamp(*first, *last));
                self.selected = self.telling.cells.get(index).map(|cell| cell.key);
                index..self.end_of(index)
            }
            _ => 0..0,
        };
        let starts_with_gap =
            self.telling.cells.get(chosen.start).is_some_and(|it| it.gap != Gap::None);
        let mut before = self.scroll.top.block.checked_sub(usize::from(self.scroll.top.row == 0));
        let mark = |(block, line): (usize, Line)| {
            let is_gap =
                before.replace(block) != Some(block) && block == chosen.start && starts_with_gap;
            let mark = if chosen.contains(&block) && !is_gap { "▐" } else { " " };
            Line::new(BOLD, mark).then(&line)
        };
        rows.into_iter().map(mark).collect()
    }

    /// Loads what the screen is about to reach, and lets go of what is far from it.
    fn keep_near(&mut self, first: usize, last: usize) {
        let cells = &self.telling.cells;
        let start = cells.get(first.min(cells.len().saturating_sub(1))).filter(|_| first > 0);
        let end = cells.get(last + 1).map_or(UNFINISHED, |cell| cell.key.0);
        let in_use = start.map(|cell| cell.event.id).unwrap_or_default()..=end;
        if self.awaited.is_some() {
            return;
        }
        if first == 0 && self.window.has_earlier {
            self.load(Page::Before(self.window.first()));
        } else if last >= cells.len() && self.window.has_later() {
            self.load(Page::After(self.window.last()));
        }
        if self.window.trim(in_use) {
            self.retell();
        }
    }

    fn load(&mut self, page: Page) {
        self.awaited = Some(page);
        self.queries.push(Query::Page(page));
    }

    /// Tells the whole window again. The screen keeps its place.
    fn retell(&mut self) {
        let Spot { block, row } = self.scroll.top;
        let top = match block.checked_sub(self.telling.cells.len()) {
            Some(piece) => Err(piece),
            None => Ok(self.telling.cells[block].key),
        };
        self.telling = Telling::new(self.width);
        self.window.events().for_each(|event| self.telling.tell(event));
        self.rendered.clear();
        let past = |piece: usize| piece.saturating_add(self.telling.cells.len());
        self.scroll.top = Spot { block: top.map_or_else(past, |key| self.index_of(key)), row };
    }

    fn select(&mut self, index: usize) {
        if let Some(cell) =
            self.telling.cells.get(index).and(self.telling.cells.get(self.start_of(index)))
        {
            (self.selected, self.is_seeking) = (Some(cell.key), true);
        }
    }

    /// Selects its cell, or the one before it, and puts that at the top of the screen.
    fn select_event(&mut self, id: EventId) {
        let cells = &self.telling.cells;
        let own = cells.iter().position(|cell| cell.event.id == id && !cell.is_heading());
        let before = || cells.partition_point(|cell| cell.key.0 <= id).saturating_sub(1);
        let index = own.unwrap_or_else(before);
        self.is_held = true;
        self.scroll.to(Spot::at(index));
        self.scroll.by(-2);
        if self.is_browsing() {
            self.select(index);
        }
    }

    /// The blocks of the selected message, if the screen is to go there.
    fn sought(&mut self) -> Option<(usize, usize)> {
        let key = self.selected.filter(|_| take(&mut self.is_seeking))?;
        let start = self.index_of(key);
        Some((start, self.end_of(start)))
    }

    /// Of the cell with this key, or else the nearest.
    fn index_of(&self, key: Key) -> usize {
        let cells = &self.telling.cells;
        cells.partition_point(|cell| cell.key < key).min(cells.len().saturating_sub(1))
    }

    fn start_of(&self, index: usize) -> usize {
        let cells = self.telling.cells.iter().take(index + 1);
        cells.enumerate().rfind(|(_, cell)| !cell.is_sequel()).map_or(0, |(index, _)| index)
    }

    fn end_of(&self, index: usize) -> usize {
        let later = self.telling.cells.iter().skip(index + 1);
        index + 1 + later.take_while(|cell| cell.is_sequel()).count()
    }
}

/// The id by which the daemon knows an event's changes to the tree.
pub fn subject_of(event: &Event) -> EventId {
    event.run.map_or(event.id, |run| EventId(run.0))
}
