//! Searches messages, tool results and paths.

mod query;
mod rank;

use loompad_protocol::{Body, Event, Hit, HitKind, Lapse, SearchQuery, Span};
use loompad_store::{Result, Shelf, Store};

pub(crate) use self::query::Query;
pub(crate) use self::rank::{Found, Ranking, sentence_end};

const DEFAULT_HITS: usize = 20;
const MOST_HITS: usize = 200;

/// Events read beyond those asked for, since reading can change their order.
const SPARE: usize = 30;

const SNIPPET_BYTES: usize = 240;

/// How much of a snippet comes before its first match.
const LEAD_BYTES: usize = 40;

/// The best hit first, and one hit at most for each event.
pub fn search(store: &Store, wanted: &SearchQuery) -> Result<Vec<Hit>> {
    let limit = wanted.limit.unwrap_or(DEFAULT_HITS).min(MOST_HITS);
    let query = Query::parse(&wanted.text);
    store.read_at_once(|| {
        let ranking = Ranking::new(store, &query, wanted.chat, &[])?;
        let found = ranking.read(&Shelf::ALL, limit + SPARE, &wanted.text)?;
        found.into_iter().take(limit).map(|found| hit(store, found, &query)).collect()
    })
}

fn hit(store: &Store, found: Found, query: &Query) -> Result<Hit> {
    let snippet = snippet(&found.passage, found.focus.start);
    let mut highlights: Vec<Span> = Vec::new();
    for span in query.matches(&snippet).into_iter().map(|found| Span::from(found.range)) {
        match highlights.last_mut() {
            Some(last) if span.start <= last.end => last.end = last.end.max(span.end),
            _ => highlights.push(span),
        }
    }
    let Found { event, kind, .. } = found;
    let chat = event.chat.unwrap_or_default();
    let lapse = if kind == HitKind::User { lapse(store, &event)? } else { None };
    Ok(Hit {
        id: event.id,
        ts: event.ts,
        chat,
        agent: event.agent,
        kind,
        snippet,
        highlights,
        lapse,
    })
}

fn lapse(store: &Store, words: &Event) -> Result<Option<Lapse>> {
    if let Body::Pinned { .. } = words.body {
        let pins = store.pins(words.chat.unwrap_or_default())?;
        return Ok(pins.iter().all(|pin| pin.id != words.id).then_some(Lapse::Unpinned));
    }
    if store.is_withheld(words.id)? {
        return Ok(Some(Lapse::Unsent));
    }
    let statements = store.statements(words.id)?;
    Ok(match statements.iter().filter(|statement| statement.entry.retired.is_some()).count() {
        0 => None,
        retired if retired == statements.len() => Some(Lapse::Retired),
        _ => Some(Lapse::PartlyRetired),
    })
}

fn snippet(passage: &str, focus: usize) -> String {
    let is_gap = |character: char| character.is_whitespace() || character.is_control();
    let mut start = passage.floor_char_boundary(focus.saturating_sub(LEAD_BYTES));
    if start > 0 {
        start += passage[start..focus].find(is_gap).unwrap_or(0);
    }
    let mut end = passage.floor_char_boundary(start + SNIPPET_BYTES);
    if end < passage.len() {
        let gap = passage[start..end].rfind(is_gap).filter(|&at| at > SNIPPET_BYTES / 2);
        end = gap.map_or(end, |at| start + at);
    }
    let words: Vec<_> = passage[start..end].split(is_gap).filter(|word| !word.is_empty()).collect();
    let mark = |is_cut| if is_cut { "…" } else { "" };
    [mark(start > 0), &words.join(" "), mark(end < passage.len())].concat()
}
