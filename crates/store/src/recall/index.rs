//! The search index: which passages hold which terms.

use std::collections::HashMap;
use std::ops::Range;

use loompad_protocol::{ChatId, EventId, HitKind};
use rusqlite::params;

use super::{searchable, visit_terms};
use crate::log::inline_event;
use crate::sql::Sql;
use crate::{Durability, Load, Result, Store};

/// Of a longer text, half of this is indexed from each end.
pub const INDEXED_BYTES: usize = 2_000_000;

/// Without passages, one long output would hold every word of every query.
const PASSAGE_BYTES: usize = 2_000;

/// Terms wait in memory until there are this many bytes of them.
const BATCH_BYTES: usize = 2_000_000;

/// How many of FTS5's pages, of 4 kB each, one step of a deletion writes anew.
const MERGED_PAGES: i32 = 150;

/// Talk and tool output are kept apart, so that the one cannot crowd out the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shelf {
    Output = 0,
    Talk = 1,
}

/// A chat, a shelf and a count, in that order. A scope is thus a range of ids, and passages that
/// follow each other on their shelf have consecutive ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PassageId(i64);

const SHELF_IDS: i64 = 1 << 32;

impl PassageId {
    pub fn shelf(self) -> Shelf {
        if self.0 & SHELF_IDS == 0 { Shelf::Output } else { Shelf::Talk }
    }

    pub fn neighbours(self) -> [Self; 4] {
        [-2, -1, 1, 2].map(|step| Self(self.0 + step))
    }
}

impl Shelf {
    pub const ALL: [Self; 2] = [Self::Talk, Self::Output];

    fn ids(self, chat: ChatId) -> Range<i64> {
        let start = scope(Some(chat)).start + self as i64 * SHELF_IDS;
        start..start + SHELF_IDS
    }
}

fn scope(chat: Option<ChatId>) -> Range<i64> {
    let Some(ChatId(chat)) = chat else { return 0..i64::MAX };
    let start = chat.clamp(0, 1 << 29) * 2 * SHELF_IDS;
    start..start + 2 * SHELF_IDS
}

impl Store {
    /// The newest passages that hold all the terms of any one of the `alternatives`: up to twice
    /// `limit`, of which one chat's talk takes no more than half.
    pub fn passages_with(
        &self,
        alternatives: &[Vec<&str>],
        chat: Option<ChatId>,
        limit: usize,
    ) -> Result<Vec<PassageId>> {
        // A term has no quotes or other punctuation, so it cannot be read as syntax.
        let all = |terms: &Vec<&str>| format!("(\"{}\")", terms.join("\" AND \""));
        let expression = alternatives.iter().map(all).collect::<Vec<_>>().join(" OR ");
        let sql = "SELECT rowid FROM terms WHERE terms MATCH ? AND rowid >= ? AND rowid < ?
                   ORDER BY rowid DESC LIMIT ?";
        let scopes = if chat.is_some() { vec![scope(chat)] } else { self.open_scopes()? };
        let below = |end: i64| -> Result<Vec<PassageId>> {
            let mut found = Vec::new();
            for ids in scopes.iter().rev().filter(|ids| ids.start < end) {
                let room @ 1.. = limit - found.len() else { break };
                let bounds = params![expression, ids.start, ids.end.min(end), room as i64];
                found.extend(self.db.all(sql, bounds, |row| row.get(0).map(PassageId))?);
            }
            Ok(found)
        };
        let mut found = below(i64::MAX)?;
        if let Some(&last) = found.last().filter(|_| found.len() == limit) {
            let is_talk = last.shelf() == Shelf::Talk;
            found.extend(below(if is_talk { last.0 / SHELF_IDS * SHELF_IDS } else { last.0 })?);
        }
        Ok(found)
    }

    /// All ids but those of chats that nobody can open, whose copies would crowd out the originals.
    fn open_scopes(&self) -> Result<Vec<Range<i64>>> {
        let mut shut = [self.closed_candidates()?, self.unfinished_imports()?].concat();
        shut.extend(self.db.all("SELECT chat FROM unerased", [], |row| row.get(0).map(ChatId))?);
        shut.sort();
        let (mut scopes, mut rest) = (Vec::new(), scope(None));
        for gap in shut.into_iter().map(|chat| scope(Some(chat))) {
            scopes.push(rest.start..gap.start);
            rest.start = gap.end;
        }
        scopes.push(rest);
        scopes.retain(|ids| !ids.is_empty());
        Ok(scopes)
    }

    /// How many passages there are, counting no further than `limit`.
    pub fn count_passages(&self, chat: Option<ChatId>, limit: usize) -> Result<usize> {
        let Some(chat) = chat else {
            let sql = "SELECT count(*) FROM (SELECT 1 FROM passages LIMIT ?)";
            return Ok(self.db.value::<u32>(sql, [limit as i64])?.unwrap_or(0) as usize);
        };
        let count = |ids: Range<i64>| self.last_passage(&ids).map(|last| last - ids.start);
        let count = count(Shelf::Talk.ids(chat))? + count(Shelf::Output.ids(chat))?;
        Ok(limit.min(count as usize))
    }

    /// The highest of these ids that was given out, or their start.
    fn last_passage(&self, ids: &Range<i64>) -> Result<i64> {
        let sql = "SELECT max(id) FROM passages WHERE id >= ? AND id < ?";
        Ok(self.db.value(sql, [ids.start, ids.end])?.unwrap_or(ids.start))
    }

    /// Indexes about this many `bytes` of the events that wait. Returns whether more do.
    pub fn index_some(&self, bytes: usize) -> Result<bool> {
        if self.index_is_behind()? {
            let transaction = self.begin(0, Durability::Crash)?;
            catch_up(self, bytes)?;
            transaction.commit_as(Load::Bulk)?;
        }
        self.index_is_behind()
    }

    pub(crate) fn index_is_behind(&self) -> Result<bool> {
        let sql = "SELECT true FROM events WHERE id > (SELECT through FROM indexed)";
        Ok(self.db.value(sql, [])?.unwrap_or(false))
    }

    /// Those of one of the chat's messages, which is found quickly if it is recent.
    pub fn passages_of(&self, chat: ChatId, message: EventId) -> Result<Vec<PassageId>> {
        let Range { start, end } = Shelf::Talk.ids(chat);
        let sql = "SELECT id FROM passages WHERE event = ?3 AND id < ?2 AND id > coalesce(
            (SELECT id FROM passages WHERE id >= ?1 AND id < ?2 AND event < ?3 ORDER BY id DESC), ?1)";
        self.db.all(sql, [start, end, message.0], |row| row.get(0).map(PassageId))
    }

    /// A passage's event, and its place in that event's [`searchable`] text.
    pub fn passage(&self, id: PassageId) -> Result<Option<(EventId, Range<usize>)>> {
        self.db.first("SELECT event, start, end FROM passages WHERE id = ?", [id.0], |row| {
            let (start, end): (u32, u32) = (row.get(1)?, row.get(2)?);
            Ok((EventId(row.get(0)?), start as usize..end as usize))
        })
    }
}

/// Indexes the events that were appended since the last call, up to about `bytes` of their text.
/// FTS5 writes a segment whenever its ids go down or another table changes, so a batch is many times
/// faster than an event at a time.
pub(crate) fn catch_up(store: &Store, mut bytes: usize) -> Result<()> {
    let mut batch =
        Batch { store, passages: Vec::new(), terms: String::new(), last: HashMap::new() };
    let mut statement = store
        .db
        .prepare_cached("SELECT * FROM live_events WHERE id > (SELECT through FROM indexed)")?;
    let mut rows = statement.query([])?;
    let mut through = None;
    while bytes > 0
        && let Some(row) = rows.next()?
    {
        let (event, abridged) = inline_event(row)?;
        through = Some(event.id.0);
        let mut found = searchable(&event.body);
        if abridged && found.is_some() {
            found = store.event(event.id)?.and_then(|whole| searchable(&whole.body));
        }
        if let (Some(chat), Some((kind, text))) = (event.chat, found) {
            batch.add(chat, event.id, kind, &text)?;
            bytes = bytes.saturating_sub(text.len());
        }
    }
    batch.write()?;
    store.db.run("UPDATE indexed SET through = coalesce(?, through)", [through])
}

/// Deletes up to so many of the chat's passages. Returns whether it had any.
pub(super) fn forget_some(store: &Store, chat: ChatId, rows: u32) -> Result<bool> {
    let Range { start, end } = scope(Some(chat));
    for (table, key) in [("terms", "rowid"), ("passages", "id")] {
        let some = "SELECT id FROM passages WHERE id >= ? AND id < ? ORDER BY id LIMIT ?";
        let sql = format!("DELETE FROM {table} WHERE {key} IN ({some})");
        store.db.run(&sql, [start, end, rows.into()])?;
    }
    Ok(store.db.changes() > 0)
}

/// A deleted passage's terms stay in their segment, under a tombstone, until that is merged. This
/// merges a little, and returns whether it had to.
pub(crate) fn drop_deleted_terms(store: &Store) -> Result<bool> {
    // FTS5 keeps its pages of tombstones above all others.
    if store.db.value::<bool>("SELECT true FROM terms_data WHERE id >= 1 << 53", [])?.is_none() {
        return Ok(false);
    }
    let command = |name: &str, value: i32| {
        store.db.run("INSERT INTO terms (terms, rank) VALUES (?, ?)", params![name, value])
    };
    let merge = |pages: i32| {
        let before = store.db.total_changes();
        command("merge", pages).map(|()| store.db.total_changes() > before + 1)
    };
    // First the segments of which a hundredth is deleted. For any other, all are merged into one.
    command("deletemerge", 1)?;
    let has_merged = merge(MERGED_PAGES)? || merge(-MERGED_PAGES)?;
    command("deletemerge", 0).map(|()| has_merged)
}

pub(super) fn clear(store: &Store) -> Result<()> {
    Ok(store.db.execute_batch(
        "INSERT INTO terms (terms) VALUES ('delete-all');
         DELETE FROM passages;
         UPDATE indexed SET through = 0",
    )?)
}

struct Batch<'a> {
    store: &'a Store,
    passages: Vec<Passage>,
    terms: String,
    /// The last id that was given out, by the start of its range.
    last: HashMap<i64, i64>,
}

struct Passage {
    id: i64,
    event: EventId,
    text: Range<usize>,
    terms: Range<usize>,
}

impl Batch<'_> {
    fn add(&mut self, chat: ChatId, event: EventId, kind: HitKind, text: &str) -> Result<()> {
        let is_talk = matches!(kind, HitKind::User | HitKind::Assistant);
        let ids = if is_talk { Shelf::Talk } else { Shelf::Output }.ids(chat);
        for range in passages(text) {
            let start = self.terms.len();
            visit_terms(&text[range.clone()], |term| self.terms.extend([term.text, " "]));
            let id = self.next_id(&ids)?;
            self.passages.push(Passage { id, event, text: range, terms: start..self.terms.len() });
        }
        if self.terms.len() > BATCH_BYTES { self.write() } else { Ok(()) }
    }

    fn next_id(&mut self, ids: &Range<i64>) -> Result<i64> {
        let last = match self.last.get(&ids.start) {
            Some(&last) => last,
            None => self.store.last_passage(ids)?,
        };
        self.last.insert(ids.start, last + 1);
        Ok(last + 1)
    }

    fn write(&mut self) -> Result<()> {
        let db = &self.store.db;
        self.passages.sort_by_key(|passage| passage.id);
        for Passage { id, event, text, .. } in &self.passages {
            let place = params![id, event.0, text.start as u32, text.end as u32];
            db.run("INSERT INTO passages (id, event, start, end) VALUES (?, ?, ?, ?)", place)?;
        }
        for Passage { id, terms, .. } in self.passages.drain(..) {
            db.run(
                "INSERT INTO terms (rowid, text) VALUES (?, ?)",
                params![id, &self.terms[terms]],
            )?;
        }
        self.terms.clear();
        Ok(())
    }
}

/// Cuts at the end of a line where it can, and otherwise between words.
fn passages(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    let all = std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let most = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
        let cut = |gap: &[char]| most.rfind(gap).filter(|&at| at > PASSAGE_BYTES / 2);
        let length = match most.len() < rest.len() {
            true => cut(&['\n']).or_else(|| cut(&[' ', ',', '。'])).unwrap_or(most.len()),
            false => most.len(),
        };
        start += length;
        Some(start - length..start)
    });
    all.filter(|range| {
        range.start < INDEXED_BYTES / 2 || text.len() - range.end < INDEXED_BYTES / 2
    })
}
