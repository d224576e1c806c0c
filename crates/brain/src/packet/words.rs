//! Chooses the user's words for a packet: all of them, or else the weightiest.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::{HashMap, HashSet};
use loompad_protocol::{EntryKind, EventId, Excerpt, LeftOut, Receipt};
use loompad_store::{Coverage, Pick, Result, Statement, Store, Strand, Tail, digest};

use super::frame::Block;
use super::novelty;
use super::quote::defuse_paste;
use super::room::Room;
use super::said::{self, GAP, Layout, Shown};

/// While words are being dropped, all else gets no more than one part in so many of the packet.
const WORK_SHARE: usize = 5;

/// One part in so many of a condensed packet's words goes to the newest, whatever they weigh.
const NEWEST_SHARE: usize = 16;

/// The same for the last message alone, which may be long.
const LAST_SHARE: usize = 4;

/// With less room than this, a paste's short form is as good as a longer one.
const WORTH_STRETCHING: usize = 1_000;

/// A statement brings along no more than so many revisions, with theirs.
const MOST_REVISIONS: usize = 8;

/// To say what room they need, words are read to this many bytes or to the ceiling's. The rest is
/// estimated, so that a hold takes no longer in a longer chat.
const MEASURED_BYTES: usize = 200_000;

/// What the missed words may take.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The bytes between the frame and the ceiling.
    pub most: usize,
    /// The least that the state of the work needs.
    pub state: usize,
    /// If they may be condensed, what they then leave to all else.
    pub reserve: Option<usize>,
}

impl Limits {
    /// What so many bytes of `words` need together with the state's share.
    fn needed(self, words: usize) -> usize {
        words + self.state.min(words / (WORK_SHARE - 1))
    }
}

pub struct Words<'a> {
    store: &'a Store,
    /// It follows the packet, so it is not in it.
    request: Option<EventId>,
    /// The session was told the chat up to here.
    told: EventId,
    /// By position.
    messages: BTreeMap<EventId, Message>,
    /// The event and the number of each of their statements.
    taken: HashSet<(EventId, u32)>,
    excerpts: Vec<Excerpt>,
    bytes: usize,
    layout: Layout,
    /// The session lacks words that are not here.
    pub is_condensed: bool,
}

struct Message {
    /// In order.
    shown: Vec<Shown>,
    is_missed: bool,
}

impl Message {
    fn is_exact(&self) -> bool {
        let count = self.shown[0].statement.count as usize;
        let is_cut =
            |Shown { statement, .. }: &Shown| statement.is_digest || statement.has_lost_packet();
        self.shown.len() == count && !self.shown.iter().any(is_cut)
    }
}

impl<'a> Words<'a> {
    pub fn new(store: &'a Store, request: Option<EventId>, told: EventId) -> Self {
        Self {
            store,
            request,
            told,
            messages: BTreeMap::new(),
            taken: HashSet::default(),
            excerpts: Vec::new(),
            bytes: 0,
            layout: Layout::Spacious,
            is_condensed: false,
        }
    }

    /// No less than they take when rendered.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes the words that `coverage` lacks, whole if they fit and else condensed if they may be.
    /// Returns the bytes that they need whole. Once condensed, that is only what was read: the
    /// weightiest come first, so condensing reads no more of a long chat than can fit.
    pub fn take_missed(&mut self, coverage: Coverage, limits: Limits) -> Result<usize> {
        let Limits { most, reserve, .. } = limits;
        let (mut read, mut positions, mut bytes) = (Vec::new(), HashSet::default(), 0);
        let pick = if reserve.is_some() { Pick::Weightiest } else { Pick::Oldest };
        // Condensed words are set closer, so more of them fit, and some will prove worn.
        let enough = most + most / 4;
        let mut unread = None;
        visit(self.store, self.request, coverage, pick, |shown| {
            let is_first = positions.insert(shown.statement.position);
            if is_first && bytes > enough.max(MEASURED_BYTES) {
                unread = Some(shown.statement);
                return Ok(false);
            }
            bytes += shown.bytes()
                + if is_first { self.layout.overhead(&shown.statement, false) } else { 0 };
            read.extend((bytes <= enough).then_some(shown));
            // Without consent, more is read only to say how much room it would need.
            Ok(bytes <= enough || reserve.is_none())
        })?;
        if let Some(next) = unread {
            bytes += self.estimate_from(coverage, &next)?;
        }
        if limits.needed(bytes) <= most {
            read.into_iter().for_each(|shown| self.insert(shown, true));
            self.bytes = bytes;
        } else if let Some(reserve) = reserve {
            let kept = reserve.max(limits.state).min(most / WORK_SHARE);
            self.condense(coverage, read, Room::new(most - kept))?;
        }
        Ok(limits.needed(bytes))
    }

    /// Adds statements that the session was sent before, until one does not fit.
    pub fn repeat(&mut self, coverage: Coverage, pick: Pick, room: &mut Room) -> Result<()> {
        visit(self.store, self.request, coverage, pick, |shown| {
            let fits = shown.statement.entry.retired.is_some() || self.add(shown, false, room)?;
            self.is_condensed |= !fits && pick != Pick::Standing;
            Ok(fits)
        })
    }

    pub fn has(&self, statement: &Statement) -> bool {
        self.taken.contains(&(statement.entry.source, statement.number))
    }

    /// Adds a statement that bears on the request. Returns whether there was room.
    pub fn recall(
        &mut self,
        statement: Statement,
        is_missed: bool,
        room: &mut Room,
    ) -> Result<bool> {
        let excerpt = Excerpt { event: statement.entry.source, span: statement.entry.span };
        let mut shown = Shown::new(self.store, statement)?;
        shown.is_mentioned = false;
        let is_added = self.add(shown, is_missed, room)?;
        self.excerpts.extend(is_added.then_some(excerpt));
        Ok(is_added)
    }

    /// Gives these kinds of paste their short forms and then their whole text, the newest first.
    pub fn lengthen_pastes(
        &mut self,
        wanted: fn(EntryKind) -> bool,
        room: &mut Room,
    ) -> Result<()> {
        let store = self.store;
        let mut pastes: Vec<_> =
            self.cut_pastes().filter(|paste| wanted(paste.statement.entry.kind)).collect();
        for paste in pastes.iter_mut().filter(|paste| paste.is_mentioned) {
            replace(paste, paste.statement.entry.text.clone(), true, room);
        }
        pastes.sort_by_key(|paste| paste.statement.entry.kind == EntryKind::Log);
        for paste in pastes {
            if paste.statement.entry.span.range().len() <= room.left() + paste.bytes() {
                replace(paste, store.whole_paste(&paste.statement)?, false, room);
            }
        }
        Ok(())
    }

    /// Gives all of `room` to the newest paste of this kind that cannot be whole.
    pub fn stretch_newest_paste(&mut self, kind: EntryKind, room: &mut Room) -> Result<()> {
        let store = self.store;
        let newest = self.cut_pastes().find(|paste| paste.statement.entry.kind == kind);
        if let Some(paste) = newest.filter(|_| room.left() >= WORTH_STRETCHING) {
            let whole = defuse_paste(&store.whole_paste(&paste.statement)?);
            let longer = digest(&whole, room.left()).into_owned();
            replace(paste, longer, true, room);
        }
        Ok(())
    }

    pub fn account(&self, coverage: Coverage, receipt: &mut Receipt) -> Result<()> {
        for message in self.messages.values() {
            let list = if message.is_exact() { &mut receipt.exact } else { &mut receipt.shortened };
            list.push(message.shown[0].statement.entry.source);
            let abouts =
                message.shown.iter().filter_map(|shown| shown.statement.entry.about.as_ref());
            receipt.shortened.extend(abouts.map(|about| about.event));
        }
        receipt.excerpts.extend(&self.excerpts);
        receipt.condensed = self.is_condensed;
        if self.is_condensed {
            // A session that has just compacted lacks what it was sent before, too.
            let coverage = if receipt.refresh { Coverage::none(coverage.chat) } else { coverage };
            let shown =
                self.messages.values().filter(|message| message.is_missed || receipt.refresh);
            let request = self.request.map(|request| self.store.statements(request)).transpose()?;
            let is_retry =
                request.iter().flatten().any(|part| part.position > Some(coverage.through));
            let accounted = shown.count() as u32 + u32::from(is_retry);
            receipt.words_left_out = (self.store.tally_unseen(coverage, Strand::Words)?)
                .filter(|all| all.count > accounted)
                .map(|all| LeftOut { count: all.count - accounted, ..all });
        }
        Ok(())
    }

    pub fn render(&self, is_shown: impl Fn(EventId) -> bool) -> Vec<Block> {
        let blocks = self.messages.iter().map(|(&position, Message { shown, is_missed })| Block {
            position,
            text: said::render(shown, self.layout, &is_shown),
            is_missed: *is_missed,
        });
        blocks.collect()
    }

    fn cut_pastes(&mut self) -> impl Iterator<Item = &mut Shown> {
        let all = self.messages.values_mut().rev().flat_map(|message| &mut message.shown);
        all.filter(|shown| shown.statement.is_digest)
    }

    fn condense(
        &mut self,
        coverage: Coverage,
        weightiest: Vec<Shown>,
        mut room: Room,
    ) -> Result<()> {
        self.layout = Layout::Dense;
        let all = room.left();
        let (mut newest, mut last, mut bytes) = (Vec::new(), None, 0);
        visit(self.store, self.request, coverage, Pick::Newest, |shown| {
            let is_last = *last.get_or_insert(shown.statement.position) == shown.statement.position;
            bytes += shown.bytes() + self.layout.overhead(&shown.statement, false);
            let fits = bytes <= all / if is_last { LAST_SHARE } else { NEWEST_SHARE };
            newest.extend(fits.then_some(shown));
            Ok(fits)
        })?;
        // Of a sentence that was said more than once, a later one stands for the earlier.
        let mut latest = HashMap::default();
        for shown in newest.into_iter().chain(novelty::rank(weightiest)) {
            let Statement { entry, position, .. } = &shown.statement;
            if entry.retired.is_some() {
                continue;
            }
            let latest = latest.entry(entry.text.trim().to_owned()).or_default();
            if entry.about.is_some() || *position > *latest {
                *latest = (*position).max(*latest);
                self.add(shown, true, &mut room)?;
            }
        }
        (self.bytes, self.is_condensed) = (all - room.left(), true);
        Ok(())
    }

    /// The bytes of the words from the message of `next` on. It errs on the high side.
    fn estimate_from(&self, coverage: Coverage, next: &Statement) -> Result<usize> {
        let before = EventId(next.position.unwrap_or_default().0 - 1);
        let Tail { count, bytes } = self.store.tail(coverage.chat, Strand::Words, before)?;
        let bytes = bytes + count as usize * self.layout.overhead(next, false);
        Ok(bytes + bytes / 16)
    }

    /// Adds a statement together with what revises it, or neither. Returns whether it is there now.
    fn add(&mut self, shown: Shown, is_missed: bool, room: &mut Room) -> Result<bool> {
        if self.has(&shown.statement) {
            return Ok(true);
        }
        if self.cost(&shown) > room.left() {
            return Ok(false);
        }
        let revisions = self.lacking_revisions(&shown.statement)?;
        let fits = room.spend(revisions.iter().chain([&shown]).map(|it| self.cost(it)).sum());
        if fits {
            self.insert(shown, is_missed);
            for revision in revisions {
                let is_missed = revision.statement.position > Some(self.told);
                self.insert(revision, is_missed);
            }
        }
        Ok(fits)
    }

    fn lacking_revisions(&self, statement: &Statement) -> Result<Vec<Shown>> {
        let (mut found, mut places) = (Vec::new(), statement.revisions.clone());
        let mut next = 0;
        while found.len() < MOST_REVISIONS
            && let Some(&place @ (event, number)) = places.get(next)
        {
            let is_known = self.taken.contains(&place) || places[..next].contains(&place);
            if !is_known
                && Some(event) != self.request
                && let Some(revision) = self.store.statement_in_force(event, number)?
            {
                places.extend(&revision.revisions);
                found.push(Shown::new(self.store, revision)?);
            }
            next += 1;
        }
        Ok(found)
    }

    fn cost(&self, shown: &Shown) -> usize {
        let statement = &shown.statement;
        let is_first = statement.position.is_some_and(|at| !self.messages.contains_key(&at));
        let overhead =
            if is_first { self.layout.overhead(statement, statement.count > 1) } else { GAP.len() };
        overhead + shown.bytes()
    }

    fn insert(&mut self, shown: Shown, is_missed: bool) {
        self.taken.insert((shown.statement.entry.source, shown.statement.number));
        let position = shown.statement.position.unwrap_or_default();
        let message =
            self.messages.entry(position).or_insert(Message { shown: Vec::new(), is_missed });
        if let Err(at) = place(&message.shown, &shown.statement) {
            message.shown.insert(at, shown);
        }
    }
}

/// Shows `visit` the statements that `coverage` lacks, but for the request's, while it returns true.
fn visit(
    store: &Store,
    request: Option<EventId>,
    coverage: Coverage,
    pick: Pick,
    mut visit: impl FnMut(Shown) -> Result<bool>,
) -> Result<()> {
    store.visit_statements(coverage, pick, |statement| {
        let goes_on =
            Some(statement.entry.source) == request || visit(Shown::new(store, statement)?)?;
        Ok(if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })
}

fn place(message: &[Shown], statement: &Statement) -> std::result::Result<usize, usize> {
    message.binary_search_by_key(&statement.number, |shown| shown.statement.number)
}

fn replace(paste: &mut Shown, text: String, is_digest: bool, room: &mut Room) {
    let longer = paste.with_text(text, is_digest);
    if room.exchange(paste.bytes(), longer.bytes()) {
        *paste = longer;
    }
}
