//! The `revisions` table: which later sentences probably change an earlier one.
//!
//! An agent that is told a statement and not its correction is worse off than one that is told
//! neither, so a packet takes a statement only together with these.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use loompad_protocol::{ChatId, EntryKind};
use rusqlite::params;

use super::reading::{Claim, Overlap, Verdict, Weight};
use crate::Result;
use crate::derive::Change;
use crate::sql::{Json, Sql};

/// From this weight up, a sentence may outlast its correction, so its terms go into `subjects`.
const LASTING: Weight = Verdict::NOTABLE;

/// From this likelihood up, two sentences are tied.
const LIKELY: Weight = 40;

/// From this one up, the later is only given more weight.
const POSSIBLE: Weight = 15;
const BENEFIT: Weight = 15;

/// How many of the newest sentences with each term are compared, and how many of all are tied.
const COMPARED: u32 = 8;
const TIED: usize = 2;

/// An event, and a statement's number in it.
type Place = (i64, u32);

/// Ties sentence `number` of the change's event to those that it revises. Returns its weight.
pub(super) fn note(change: &Change, number: u32, text: &str, verdict: Verdict) -> Result<Weight> {
    if verdict.kind.is_pasted() || verdict.kind == EntryKind::OpenQuestion {
        return Ok(verdict.weight);
    }
    let claim = Claim::of(text);
    let mut earlier: Vec<_> = (overlaps(change, &claim)?.into_iter())
        .filter_map(|(at, (overlap, weight))| Some((claim.revises(verdict, &overlap)?, weight, at)))
        .filter(|&(likelihood, ..)| likelihood >= POSSIBLE)
        .collect();
    earlier.sort_by_key(|&(likelihood, weight, at)| Reverse((likelihood + weight / 4, at)));
    let likely = earlier.iter().filter(|&&(likelihood, ..)| likelihood >= LIKELY).take(TIED);
    let mut ties: Vec<_> = likely.map(|&(likelihood, _, at)| (at, likelihood)).collect();
    // "Make that 20" names no subject, and "It is 20" only completes the sentence before it.
    if (verdict.kind == EntryKind::Correction || claim.is_afterthought())
        && let Some(last) = last_said(change)?
        && (ties.is_empty() || last == (change.id, number.wrapping_sub(1)))
    {
        ties.push((last, verdict.revising.max(LIKELY)));
    }
    for (at, likelihood) in ties {
        tie(change, at, number, likelihood)?;
    }

    let most = earlier.iter().map(|&(_, weight, _)| weight).max().unwrap_or(verdict.weight);
    let weight = verdict.weight.max(most.min(verdict.weight + BENEFIT));
    note_subjects(change, (change.id, number), &claim, verdict.weight)?;
    Ok(weight)
}

/// For a sentence that has turned out to weigh more than it seemed to, and so can now be revised.
pub(super) fn promote(change: &Change, at: Place, text: &str, weight: Weight) -> Result<()> {
    note_subjects(change, at, &Claim::of(text), weight)
}

fn note_subjects(
    change: &Change,
    (event, number): Place,
    claim: &Claim,
    weight: Weight,
) -> Result<()> {
    let (count, figures) = (claim.terms.len() as u32, Json(&claim.figures));
    claim.terms.iter().filter(|_| weight >= LASTING).try_for_each(|term| {
        change.db.run(
            "REPLACE INTO subjects (chat, term, event, number, terms, figures, weight)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![change.chat, term, event, number, count, figures, weight],
        )
    })
}

/// The sentences that share terms with `claim`, each with its weight.
fn overlaps(change: &Change, claim: &Claim) -> Result<BTreeMap<Place, (Overlap, Weight)>> {
    let sql = "SELECT event, number, terms, figures, weight FROM subjects
               WHERE chat = ? AND term = ? ORDER BY event DESC, number DESC LIMIT ?";
    let mut found = BTreeMap::new();
    for term in &claim.terms {
        let rows =
            change.db.all(sql, params![change.chat, term, COMPARED], |row| row.try_into())?;
        for (event, number, terms, Json(figures), weight) in rows {
            let overlap = Overlap { shared: 0, terms, figures };
            found.entry((event, number)).or_insert((overlap, weight)).0.shared += 1;
        }
    }
    Ok(found)
}

/// The last lasting sentence of this message or of the one before it, which may still be queued.
fn last_said(&Change { store, db, id, chat, .. }: &Change) -> Result<Option<Place>> {
    let sql = "SELECT max(message) FROM requests WHERE open AND +chat = ? AND message < ?";
    let queued: Option<i64> = db.value(sql, [chat, id])?;
    let previous = store.last_words(ChatId(chat))?.map(|(_, event)| event.0).max(queued);
    db.first(
        "SELECT event, number FROM statements WHERE event IN (?, ?) AND weight >= ?
         ORDER BY event DESC, number DESC",
        params![id, previous, LASTING],
        |row| row.try_into(),
    )
}

fn tie(change: &Change, (event, number): Place, by: u32, likelihood: Weight) -> Result<()> {
    let Change { db, chat, id, .. } = change;
    db.run(
        "INSERT OR IGNORE INTO revisions (chat, event, number, by_event, by_number, likelihood)
         VALUES (?, ?, ?, ?, ?, ?)",
        params![chat, event, number, id, by, likelihood],
    )?;
    db.run(
        "UPDATE statements SET revised = true WHERE event = ? AND number = ?",
        params![event, number],
    )
}
