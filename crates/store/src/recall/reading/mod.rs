//! Reads a message of the user: what was typed and what pasted, and what each sentence does.
//!
//! These are plain functions of text. They run as the message is committed, so that a packet for a
//! long chat can fetch the weightiest sentences without reading the others.

mod claim;
mod cues;
mod digest;
mod lexicon;
mod model;
mod options;
mod pastes;
mod replies;
mod sentences;
mod weigh;
mod words;

use std::ops::Range;

use loompad_protocol::EntryKind;

pub(super) use self::claim::{Claim, Overlap};
pub use self::digest::digest;
use self::pastes::Origin;
pub(super) use self::replies::{picks_up, promises};
use self::sentences::{is_heading, points_back};
pub(super) use self::weigh::{Verdict, Weight};
pub use self::words::subject_words;
pub use self::words::subjects;

/// Past this many typed bytes a message is probably a document, whose "must" is not the user's.
const DOCUMENT_BYTES: usize = 2_000;

/// A sentence or a paste. A message has at least one, and together they are all of its text.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub range: Range<usize>,
    pub verdict: Verdict,
    /// What it replies to in the agent's last message.
    pub about: Option<String>,
}

impl Part {
    pub fn new(range: Range<usize>, verdict: Verdict) -> Self {
        Self { range, verdict, about: None }
    }
}

/// `reply` is the last thing that an agent said before `text`.
pub(super) fn read(text: &str, reply: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    for (origin, block) in pastes::blocks(text) {
        match origin {
            Origin::Pasted(kind) => parts.push(Part::new(block, Verdict::of(kind))),
            Origin::Typed => parts.extend(read_typed(text, block)),
            Origin::Unsure => parts.extend(
                (read_typed(text, block).into_iter())
                    .map(|part| Part { verdict: part.verdict.doubted(), ..part }),
            ),
        }
    }
    if parts.is_empty() {
        parts.push(Part::new(0..0, Verdict::of(EntryKind::Remark)));
    }
    discount_documents(&mut parts);
    replies::tie(text, &mut parts, reply);
    parts
}

fn read_typed(text: &str, block: Range<usize>) -> Vec<Part> {
    let (mut parts, mut lead) = (Vec::<Part>::new(), None);
    for range in sentences::split(text, block) {
        let sentence = &text[range.clone()];
        let own = weigh::weigh(sentence);
        let verdict = follow(sentence, own, &mut lead);
        let is_hedge = own.kind == EntryKind::Tentative && points_back(sentence);
        match parts.last_mut() {
            // Without "I doubt it will happen", the idea before it would read as a decision.
            Some(idea) if is_hedge && range.end - idea.range.start <= sentences::LONGEST_BYTES => {
                idea.range.end = range.end;
                idea.verdict = Verdict { weight: own.weight.max(idea.verdict.weight), ..own };
            }
            _ => parts.push(Part::new(range, verdict)),
        }
    }
    parts
}

/// A sentence that others belong to, whatever their own wording.
#[derive(Clone, Copy)]
enum Lead {
    /// "House rules:" leads its whole list.
    Heading(Verdict),
    /// "I was wrong about the limit.", "Mongo is out." and "We may move." lead the next sentence,
    /// which probably has the new limit, the reason or a further doubt.
    Opening(Verdict),
}

/// Returns the verdict on `sentence` under `lead`, and sets the lead of the next one.
fn follow(sentence: &str, own: Verdict, lead: &mut Option<Lead>) -> Verdict {
    let inherited = lead.map(|lead| match lead {
        Lead::Heading(verdict) => verdict,
        Lead::Opening(verdict) => Verdict { weight: verdict.weight - 15, ..verdict },
    });
    let completes = matches!(lead, Some(Lead::Opening(_)))
        && own.kind == EntryKind::Instruction
        && points_back(sentence);
    let space = &sentence[sentence.trim_end().len()..];
    *lead = match (own.kind, *lead, space.matches('\n').count()) {
        (EntryKind::Remark, ..) if is_heading(sentence) => None,
        _ if is_heading(sentence) => Some(Lead::Heading(own)),
        (_, Some(Lead::Heading(_)), 1) => *lead,
        (EntryKind::Correction | EntryKind::Rejection | EntryKind::Tentative, _, 0) => {
            Some(Lead::Opening(own))
        }
        _ => None,
    };
    match inherited {
        Some(it) if completes => Verdict { weight: it.weight.max(own.weight), ..it },
        Some(it) if it.weight > own.weight.max(Verdict::NOTABLE) => it,
        _ => own,
    }
}

/// People put their own words before and after what they quote, so the ends keep their weight.
fn discount_documents(parts: &mut [Part]) {
    let mut typed: Vec<_> =
        parts.iter_mut().filter(|part| !part.verdict.kind.is_pasted()).collect();
    if typed.iter().map(|part| part.range.len()).sum::<usize>() > DOCUMENT_BYTES {
        let middle = 2..typed.len().saturating_sub(2);
        for (number, part) in typed.iter_mut().enumerate() {
            part.verdict.weight += if middle.contains(&number) { -20 } else { 20 };
        }
    }
}

#[cfg(test)]
mod tests;
