//! Finds the events that match a query best.
//!
//! The index says which passages have which clauses. Only the most promising of those are read,
//! to see how closely their matches stand together. Every step has a limit, so time follows the
//! size of the answer and not that of the log.

use std::ops::Range;

use foldhash::HashMap;
use loompad_protocol::{ChatId, Event, HitKind};
use loompad_store::{PassageId, Result, Shelf, Store, searchable};

use super::query::{Clause, Match, Query, TermSet, terms_of};

/// Passages fetched for one clause from one shelf. A clause that has more says little.
const POSTINGS: usize = 500;

/// Matches this close together, in one line or sentence, are one statement.
const WINDOW_BYTES: usize = 200;

/// What a clause counts for when it is only in a neighbouring message.
const NEIGHBOUR: f32 = 0.3;

/// An event, and the place in it that matches best.
pub struct Found {
    pub event: Event,
    pub kind: HitKind,
    /// The passage that matches, and where it starts in the event's searchable text.
    pub passage: String,
    pub offset: usize,
    /// Where in the passage the matches are densest.
    pub focus: Range<usize>,
    /// What the matches in the focus are worth. A word that occurs nowhere else is worth 1.
    pub strength: f32,
    pub score: f32,
}

impl Found {
    /// Whether one is the other's copy in a fork, or both are copies of a third.
    fn is_twin_of(&self, other: &Self) -> bool {
        self.event.chat != other.event.chat
            && (self.event.ts, &self.passage) == (other.event.ts, &other.passage)
    }
}

/// Some of a query's clauses, a bit for each.
type ClauseSet = u32;

pub struct Ranking<'a> {
    store: &'a Store,
    query: &'a Query,
    /// How rare each clause is within the scope.
    weights: Vec<f32>,
    passages: HashMap<PassageId, ClauseSet>,
}

impl<'a> Ranking<'a> {
    /// The `ignored` passages are not found, and make no word seem more common.
    pub fn new(
        store: &'a Store,
        query: &'a Query,
        chat: Option<ChatId>,
        ignored: &[PassageId],
    ) -> Result<Self> {
        let mut ranking = Self { store, query, weights: Vec::new(), passages: HashMap::default() };
        let total = store.count_passages(chat, 4 * POSTINGS)?;
        let rarity = |count: usize| ((total as f32 + 2.0) / (count as f32 + 0.5)).ln();
        let (mut is_partial, mut has_each) = (false, true);
        for (bit, clause) in query.clauses.iter().enumerate() {
            let count = ranking.fetch(clause, 1 << bit, chat, ignored)?;
            is_partial |= count >= POSTINGS;
            has_each &= count > 0;
            ranking.weights.push(rarity(count) / rarity(1));
        }
        // An old passage can have every word, yet be among the newest for none of them.
        if is_partial && has_each && query.clauses.len() > 1 {
            ranking.fetch(&query.everything(), ClauseSet::MAX, chat, ignored)?;
        }
        Ok(ranking)
    }

    /// Reads the `depth` most promising events on these shelves, and returns them the best first.
    /// One that has `phrase` letter for letter counts double.
    pub fn read(&self, shelves: &[Shelf], depth: usize, phrase: &str) -> Result<Vec<Found>> {
        let phrase = phrase.trim().to_lowercase();
        let mut promising: Vec<_> = (self.passages.iter())
            .filter(|(id, _)| shelves.contains(&id.shelf()))
            .map(|(&id, &own)| (self.weigh(own) + self.help(id, own), id))
            .collect();
        promising.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));

        let mut found: Vec<Found> = Vec::new();
        for (_, id) in promising {
            if found.len() == depth {
                break;
            }
            let Some((event, range)) = self.store.passage(id)? else { continue };
            if found.iter().all(|earlier| earlier.event.id != event)
                && let Some(event) = self.store.event(event)?
                && let Some(new) = self.judge(id, event, range, &phrase)
            {
                match found.iter_mut().find(|earlier| earlier.is_twin_of(&new)) {
                    Some(copy) if copy.event.id > new.event.id => *copy = new,
                    Some(_original) => {}
                    None => found.push(new),
                }
            }
        }
        found.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.event.id.cmp(&a.event.id)));
        Ok(found)
    }

    fn fetch(
        &mut self,
        clause: &Clause,
        bits: ClauseSet,
        chat: Option<ChatId>,
        ignored: &[PassageId],
    ) -> Result<usize> {
        let mut found = self.store.passages_with(
            &self.query.alternatives(clause),
            chat,
            POSTINGS + ignored.len(),
        )?;
        found.retain(|id| !ignored.contains(id));
        found.iter().for_each(|&id| *self.passages.entry(id).or_default() |= bits);
        Ok(found.len())
    }

    fn judge(&self, id: PassageId, event: Event, at: Range<usize>, phrase: &str) -> Option<Found> {
        let (kind, text) = searchable(&event.body)?;
        let (offset, passage) = (at.start, text.get(at)?.to_owned());
        let matches = self.query.matches(&passage);
        let own = self.clauses_in(terms_of(&matches));
        let (strength, focus) = self.densest(&passage, &matches)?;
        let is_exact = !phrase.is_empty() && passage.to_lowercase().contains(phrase);
        let standing = match kind {
            HitKind::User => 1.2,
            HitKind::Assistant => 1.1,
            HitKind::Tool | HitKind::Edit => 1.0,
        };
        let fit = (self.weigh(own) + strength) / 2.0 + self.help(id, own);
        let score = fit * standing * if is_exact { 2.0 } else { 1.0 };
        Some(Found { event, kind, passage, offset, focus, strength, score })
    }

    fn densest(&self, passage: &str, matches: &[Match]) -> Option<(f32, Range<usize>)> {
        let windows = (0..matches.len()).map(|first| {
            let (start, rest) = (matches[first].range.start, &matches[first..]);
            let reach = &passage[start..passage.floor_char_boundary(start + WINDOW_BYTES)];
            let limit = start + sentence_end(reach);
            let near = &rest[..rest.partition_point(|next| next.range.start < limit)];
            let end = near.iter().map(|found| found.range.end).max().unwrap_or(start);
            (self.weigh(self.clauses_in(terms_of(near))), start..end)
        });
        windows.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.start.cmp(&a.1.start)))
    }

    /// A question names the subject, and its answer often does not.
    fn help(&self, id: PassageId, own: ClauseSet) -> f32 {
        if id.shelf() != Shelf::Talk {
            return 0.0;
        }
        let neighbours = id.neighbours().into_iter().filter_map(|id| self.passages.get(&id));
        NEIGHBOUR * self.weigh(neighbours.fold(0, |all, clauses| all | clauses) & !own)
    }

    fn clauses_in(&self, terms: TermSet) -> ClauseSet {
        let held = self.query.clauses.iter().enumerate().filter(|(_, clause)| clause.holds(terms));
        held.fold(0, |set, (bit, _)| set | 1 << bit)
    }

    fn weigh(&self, clauses: ClauseSet) -> f32 {
        let numbered = self.weights.iter().enumerate();
        numbered.filter(|(bit, _)| clauses >> bit & 1 == 1).map(|(_, weight)| weight).sum()
    }
}

/// Where the first line or sentence of `text` ends.
pub fn sentence_end(text: &str) -> usize {
    let line = &text[..text.find('\n').map_or(text.len(), |at| at + 1)];
    line.find(". ").map_or(line.len(), |at| at + 1)
}
