//! The agents' part of the conversation: chosen by priority, shown in order.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use loompad_protocol::{Body, Event, EventId, Excerpt, LeftOut, Receipt, ToolStatus};
use loompad_store::{Coverage, Entry, Result, Store, Strand};

use super::block::{self, Allowance, Rendered, WHOLE};
use super::frame::Block;
use super::quote::quote;
use super::room::Room;

/// An event first gets the least of these. Spare room then goes round by round, so that one huge
/// output cannot keep many small ones short.
const ALLOWANCES: [Allowance; 4] = [400, 1_600, 6_400, WHOLE];

/// For an event that must be there, when even the first allowance is too much.
const GLIMPSE: Allowance = 100;

/// The bytes that an event takes before any spare room has lengthened it.
pub fn first_size(entry: Entry) -> usize {
    block::render(&entry.event, ALLOWANCES[0]).text.len()
}

pub struct Work<'a> {
    pub store: &'a Store,
    coverage: Coverage<'a>,
    items: BTreeMap<EventId, Item>,
    /// The most important first.
    order: Vec<EventId>,
    /// The newest event that there was no room for.
    stopped_at: Option<EventId>,
}

#[derive(Clone)]
struct Item {
    entry: Entry,
    /// `None` while only its excerpt is shown.
    allowance: Option<Allowance>,
    /// The part that bears on the request. It stays however the rest is shortened.
    excerpt: Option<(Excerpt, String)>,
    block: Rendered,
}

impl Item {
    fn is_whole(&self) -> bool {
        !self.block.shortened && !self.entry.abridged
    }

    fn render(&mut self) {
        let excerpt = self.excerpt.as_ref().map_or("", |(_, text)| text);
        let Some(allowance) = self.allowance else {
            self.block = block::render_excerpt(&self.entry.event, excerpt);
            return;
        };
        self.block = block::render(&self.entry.event, allowance);
        if !self.is_whole() && !excerpt.lines().all(|line| self.block.text.contains(line.trim())) {
            self.block.text.pop();
            self.block.text += &format!("From the part that was cut:\n{}\n", quote(excerpt));
        }
    }

    fn load_whole(&mut self, store: &Store) -> Result<()> {
        if self.entry.abridged
            && let Some(event) = store.event(self.entry.event.id)?
        {
            self.entry = Entry { event, abridged: false, ..self.entry };
        }
        Ok(())
    }
}

impl<'a> Work<'a> {
    pub fn new(store: &'a Store, coverage: Coverage<'a>) -> Self {
        Self { store, coverage, items: BTreeMap::new(), order: Vec::new(), stopped_at: None }
    }

    pub fn has_whole(&self, event: EventId) -> bool {
        self.items.get(&event).is_some_and(Item::is_whole)
    }

    /// Adds an event that the state of the work rests on. Returns whether there was room.
    pub fn add_vital(&mut self, entry: Entry, room: &mut Room) -> Result<bool> {
        Ok(self.add(entry.clone(), ALLOWANCES[0], room)? || self.add(entry, GLIMPSE, room)?)
    }

    /// Adds the part of an event that bears on the request. Returns whether there was room.
    pub fn add_excerpt(
        &mut self,
        event: Event,
        excerpt: Excerpt,
        text: &str,
        room: &mut Room,
    ) -> bool {
        let item = self.item(Entry { position: event.id, event, abridged: false });
        item.excerpt.is_none()
            && self.put(Item { excerpt: Some((excerpt, text.to_owned())), ..item }, room)
    }

    /// Adds what the session missed from the newest back, while it fits.
    pub fn add_newest(&mut self, room: &mut Room) -> Result<()> {
        self.store.visit_unseen(self.coverage, Strand::Work, |entry| {
            let position = entry.position;
            if self.add(entry, ALLOWANCES[0], room)? {
                return Ok(ControlFlow::Continue(()));
            }
            self.stopped_at = Some(position);
            Ok(ControlFlow::Break(()))
        })
    }

    /// Spends what room is left on the parts that were shortened.
    pub fn lengthen(&mut self, room: &mut Room) -> Result<()> {
        // Replies come first: an agent can run a tool again, and cannot ask the last agent again.
        let mut order = self.order.clone();
        order.sort_by_key(|at| {
            Reverse(matches!(self.items[at].entry.event.body, Body::Message { .. }))
        });
        for (allowance, position) in
            ALLOWANCES[1..].iter().flat_map(|next| order.iter().map(move |at| (*next, at)))
        {
            let item = &self.items[position];
            let is_worth_reading = !item.entry.abridged || room.left() >= ALLOWANCES[1];
            if !item.is_whole() && is_worth_reading {
                let mut longer = Item { allowance: Some(allowance), ..item.clone() };
                longer.load_whole(self.store)?;
                self.put(longer, room);
            }
        }
        Ok(())
    }

    pub fn account(&self, receipt: &mut Receipt) -> Result<()> {
        for item in self.items.values() {
            if item.is_whole() {
                receipt.exact.push(item.entry.event.id);
            } else {
                receipt.shortened.push(item.entry.event.id);
                receipt.excerpts.extend(item.excerpt.as_ref().map(|(excerpt, _)| *excerpt));
            }
        }
        if let Some(last) = self.stopped_at {
            let shown = self.items.values().filter(|item| self.is_missed(item)).count() as u32;
            receipt.left_out = (self.store.tally_unseen(self.coverage, Strand::Work)?)
                .filter(|all| all.count > shown)
                .map(|all| LeftOut { count: all.count - shown, last, ..all });
        }
        Ok(())
    }

    pub fn render(&self) -> impl Iterator<Item = Block> {
        self.items.iter().map(|(&position, item)| Block {
            position,
            text: item.block.text.clone(),
            is_missed: self.is_missed(item),
        })
    }

    fn is_missed(&self, Item { entry, .. }: &Item) -> bool {
        let own = self.coverage.own.map(|(agent, _)| agent);
        let is_own =
            entry.event.run.is_some() && own.is_some() && entry.event.agent.as_ref() == own;
        entry.position > self.coverage.through && !(is_own && self.coverage.through > EventId(0))
    }

    /// Returns whether the event is there now, with at least this allowance.
    fn add(&mut self, entry: Entry, allowance: Allowance, room: &mut Room) -> Result<bool> {
        let mut item = self.item(entry);
        if item.allowance.is_some() {
            return Ok(true);
        }
        // Its error may be in the middle, which the row lacks.
        if matches!(&item.entry.event.body, Body::ToolResult(it) if it.status == ToolStatus::Failed)
        {
            item.load_whole(self.store)?;
        }
        Ok(self.put(Item { allowance: Some(allowance), ..item }, room))
    }

    fn item(&self, entry: Entry) -> Item {
        let known = self.items.get(&entry.position).cloned();
        known.unwrap_or(Item { entry, allowance: None, excerpt: None, block: Rendered::default() })
    }

    /// Renders `item` anew, and keeps that if there is room.
    fn put(&mut self, mut item: Item, room: &mut Room) -> bool {
        let (position, before) = (item.entry.position, item.block.text.len());
        item.render();
        let fits = room.exchange(before, item.block.text.len());
        if fits && self.items.insert(position, item).is_none() {
            self.order.push(position);
        }
        fits
    }
}
