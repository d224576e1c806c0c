//! Finds the earlier conclusions, results and words that the request bears on.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashSet;
use loompad_protocol::{Body, ChatId, Excerpt, HitKind, RunId, Span, ToolKind};
use loompad_store::{PassageId, Result, Shelf, Store, abridge, subjects};

use super::Recipient;
use super::room::Room;
use super::words::Words;
use super::work::Work;
use crate::search::{Found, Query, Ranking, sentence_end};

/// A request often asks for several things, and each is looked up by itself.
const QUERIES: usize = 6;

/// How much of the request is read, and how many things each query looks for.
const REQUEST_BYTES: usize = 2_000;
const CLAUSES: usize = 10;

/// A sentence of more words than this is probably several, and is taken half as many at a time.
const WORDS: usize = 16;

/// Events read, and excerpts kept, for each query.
const DEPTHS: [(Shelf, usize); 2] = [(Shelf::Talk, 16), (Shelf::Output, 6)];
const EXCERPTS: usize = 6;

/// How far an excerpt reaches before and after its matches, to find the ends of its sentence.
const REACH_BYTES: usize = 160;

/// How strong a match has to be.
#[derive(Clone, Copy)]
pub enum Bar {
    WorthAdding,
    /// It takes more to disturb a session that needs no packet: two rare words, or the only one.
    WorthAPacket,
}

impl Bar {
    fn for_query(self, query: &Query) -> f32 {
        match self {
            Self::WorthAdding => 0.6,
            Self::WorthAPacket if query.clauses.len() == 1 => 0.9,
            Self::WorthAPacket => 1.3,
        }
    }
}

/// A request's queries, each with what it found once it has been run.
pub struct Leads {
    chat: ChatId,
    /// The request's own passages. They match best, and would make any answer look like a repeat.
    own: Vec<PassageId>,
    queries: Vec<(Query, OnceLock<Vec<Found>>)>,
    /// Their places, the largest first so that threads end together, and how many have been begun.
    order: Vec<usize>,
    begun: AtomicUsize,
}

impl Leads {
    pub fn new(store: &Store, recipient: &Recipient) -> Result<Self> {
        let Recipient { chat, request, .. } = *recipient;
        let own = request.map_or(Ok(Vec::new()), |message| store.passages_of(chat, message))?;
        let queries = queries(recipient.request_text);
        let mut order = Vec::from_iter(0..queries.len());
        order.sort_unstable_by_key(|&at| Reverse(queries[at].size()));
        let queries = queries.into_iter().map(|query| (query, OnceLock::new())).collect();
        Ok(Self { chat, own, queries, order, begun: AtomicUsize::new(0) })
    }

    pub fn is_empty(&self) -> bool {
        self.queries.is_empty()
    }

    /// Runs the queries that are left. Several threads can share them.
    pub fn follow(&self, store: &Store) -> Result<()> {
        while let Some(&next) = self.order.get(self.begun.fetch_add(1, Relaxed)) {
            let (query, found) = &self.queries[next];
            let ranking = Ranking::new(store, query, Some(self.chat), &self.own)?;
            let mut all = Vec::new();
            for (shelf, depth) in DEPTHS {
                all.extend(ranking.read(&[shelf], depth, "")?);
            }
            found.get_or_init(|| all);
        }
        Ok(())
    }

    /// Returns whether it added anything.
    pub fn add(
        self,
        recipient: &Recipient,
        bar: Bar,
        words: &mut Words,
        work: &mut Work,
        room: &mut Room,
    ) -> Result<bool> {
        self.follow(work.store)?;
        let mut lists = Vec::new();
        for (query, found) in self.queries {
            let mut found = found.into_inner().unwrap_or_default();
            found.retain(|found| found.strength >= bar.for_query(&query) && is_evidence(found));
            lists.push((query, distinct(found).into_iter()));
        }
        let mut gatherer = Gatherer { store: work.store, recipient, words, work };
        let mut is_any_added = false;
        // The queries take turns, so that the first cannot use up the room.
        for round in 0..EXCERPTS {
            for (query, found) in &mut lists {
                for found in found.by_ref() {
                    let is_added = match found.kind {
                        HitKind::User => gatherer.add_words(&found, query, room)?,
                        _ => gatherer.add_work(found, query, round == 0, room)?,
                    };
                    if is_added {
                        is_any_added = true;
                        break;
                    }
                }
            }
        }
        Ok(is_any_added)
    }
}

fn queries(request: &str) -> Vec<Query> {
    let request = abridge(request, REQUEST_BYTES);
    let lines = request.split(['\n', '。', '？']).flat_map(|line| line.split(". "));
    let sentences = lines.flat_map(|line| line.split("? "));
    let mut sentences: Vec<_> =
        sentences.flat_map(stretches).filter(|text| !subjects(text).is_empty()).collect();
    // Of a long request, the start says what it is about and the end says what to do.
    if sentences.len() > QUERIES {
        sentences.drain(QUERIES / 2..sentences.len() - QUERIES.div_ceil(2));
    }
    let queries = sentences.iter().map(|text| {
        let mut query = Query::parse(text);
        query.clauses.truncate(CLAUSES);
        query
    });
    queries.collect()
}

/// Each overlaps the next by two words, so that no name is cut in half.
fn stretches(sentence: &str) -> Vec<String> {
    let words: Vec<_> = sentence.split_whitespace().collect();
    let length = if words.len() > WORDS { WORDS / 2 } else { WORDS };
    let starts = (0..words.len().saturating_sub(2).max(1)).step_by(length - 2);
    starts.map(|start| words[start..words.len().min(start + length)].join(" ")).collect()
}

/// Plans and changed files have their place in the state of the work.
fn is_evidence(found: &Found) -> bool {
    match &found.event.body {
        Body::ToolResult(result) => result.call.tool != ToolKind::Edit || found.event.run.is_none(),
        body => !matches!(body, Body::Plan { .. } | Body::TreeChanged(_) | Body::QuestionAsked(_)),
    }
}

/// The most telling first, and without those that only say the same again. An answer has most of its
/// question's words, so the user's are compared only with each other.
fn distinct(found: Vec<Found>) -> Vec<Found> {
    let mut scored: Vec<_> = found.into_iter().map(|found| (promise(&found), found)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut sides: [Vec<HashSet<String>>; 2] = Default::default();
    let is_new = |found: &Found| {
        let said = &mut sides[usize::from(found.kind == HitKind::User)];
        let terms = subjects(&found.passage[sentence(found, false)]);
        let repeats =
            said.iter().any(|earlier| terms.difference(earlier).count() * 4 < terms.len());
        said.push(terms);
        !repeats
    };
    scored.into_iter().map(|(_, found)| found).filter(is_new).collect()
}

/// A thing is mentioned far more often than anything is found out about it. A finding tends to
/// start with the thing, and to have a figure in it.
fn promise(found: &Found) -> f32 {
    let range = sentence(found, false);
    let leads = found.focus.start - range.start <= "The first ".len();
    let has_figure = found.passage[range].contains(|character: char| character.is_ascii_digit());
    found.strength + found.score / 4.0 + 0.25 * f32::from(u8::from(leads) + u8::from(has_figure))
}

/// The sentence or line around the matches, and with `context` the one after it.
fn sentence(Found { passage, focus, .. }: &Found, context: bool) -> Range<usize> {
    let last_break =
        |text: &str| text.rfind('\n').max(text.rfind(". ").map(|at| at + 1)).map(|at| at + 1);
    let earliest = passage.floor_char_boundary(focus.start.saturating_sub(REACH_BYTES));
    let start = earliest + last_break(&passage[earliest..focus.start]).unwrap_or(0);
    let next_end = |from: usize| {
        from + sentence_end(&passage[from..passage.floor_char_boundary(from + REACH_BYTES)])
    };
    let end = next_end(focus.end);
    start..if context { next_end(end) } else { end }
}

/// A tool's input is shown in any case. What is wanted is what came of it.
fn focus_on_output(found: &mut Found, query: &Query) {
    let Body::ToolResult(result) = &found.event.body else { return };
    let start = (result.call.input.len() + 1).saturating_sub(found.offset);
    if found.focus.start < start
        && let Some(output) = found.passage.get(start..)
    {
        let first = query.matches(output).first().map_or(0..0, |found| found.range.clone());
        found.focus = start + first.start..start + first.end;
    }
}

struct Gatherer<'a, 'b, 'c> {
    store: &'a Store,
    recipient: &'a Recipient<'a>,
    words: &'a mut Words<'b>,
    work: &'a mut Work<'c>,
}

impl Gatherer<'_, '_, '_> {
    fn add_work(
        &mut self,
        mut found: Found,
        query: &Query,
        context: bool,
        room: &mut Room,
    ) -> Result<bool> {
        focus_on_output(&mut found, query);
        let range = sentence(&found, context);
        let span = Span::from(found.offset + range.start..found.offset + range.end);
        let excerpt = Excerpt { event: found.event.id, span };
        let is_known =
            self.work.has_whole(excerpt.event) || self.session_has(excerpt, found.event.run)?;
        Ok(!is_known
            && self.work.add_excerpt(found.event, excerpt, found.passage[range].trim(), room))
    }

    /// Of a message that was condensed, the sentence with the most matches.
    fn add_words(&mut self, found: &Found, query: &Query, room: &mut Room) -> Result<bool> {
        let statements = self.store.statements(found.event.id)?.into_iter();
        let scored =
            statements.map(|statement| (query.matches(&statement.entry.text).len(), statement));
        let Some((1.., statement)) = scored.max_by_key(|(matches, _)| *matches) else {
            return Ok(false);
        };
        let (event, entry) = (found.event.id, &statement.entry);
        let is_in_force = statement.position.is_some() && entry.retired.is_none();
        if !is_in_force
            || self.words.has(&statement)
            || self.session_has(Excerpt { event, span: entry.span }, statement.run)?
        {
            return Ok(false);
        }
        let is_missed = statement.position > self.recipient.binding.map(|binding| binding.covered);
        self.words.recall(statement, is_missed, room)
    }

    fn session_has(&self, excerpt: Excerpt, run: Option<RunId>) -> Result<bool> {
        let Recipient { chat, binding, .. } = *self.recipient;
        binding.map_or(Ok(false), |binding| self.store.session_has(chat, binding, excerpt, run))
    }
}
