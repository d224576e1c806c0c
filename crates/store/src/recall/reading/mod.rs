//! Reads a message of the user: what was typed and what pasted, and what each sentence does.
//!
//! These are plain functions of text. They run as the message is committed, so that a packet for a
//! long chat can fetch the weightiest sentences without reading the others.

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

pub use self::digest::digest;
use self::pastes::Origin;
pub(super) use self::replies::picks_up;
use self::sentences::is_heading;
pub(super) use self::weigh::Verdict;
pub use self::words::subject_words;
pub use self::words::subjects;

/// Past this many typed bytes a message is probably a document, whose "must" is not the user's.
const DOCUMENT_BYTES: usize = 2_000;

/// A sentence or a paste. A message has at least one, and together they are all of its text.
#[derive(Debug)]
pub(super) struct Part {
    pub range: Range<usize>,
    pub verdict: Verdict,
    /// What it replies to in the agent's last message.
    pub about: Option<String>,
}

/// `reply` is the last thing that an agent said before `text`.
pub(super) fn read(text: &str, reply: &str) -> Vec<Part> {
    let mut parts = Vec::new();
    for (origin, block) in pastes::blocks(text) {
        let mut add = |range, verdict| parts.push(Part { range, verdict, about: None });
        match origin {
            Origin::Pasted(kind) => add(block, Verdict::of(kind)),
            Origin::Typed | Origin::Unsure => {
                let mut lead = None;
                for range in sentences::split(text, block) {
                    let sentence = &text[range.clone()];
                    let verdict = follow(sentence, weigh::weigh(sentence), &mut lead);
                    add(range, if origin == Origin::Typed { verdict } else { verdict.doubted() });
                }
            }
        }
    }
    if parts.is_empty() {
        parts.push(Part { range: 0..0, verdict: Verdict::of(EntryKind::Remark), about: None });
    }
    discount_documents(&mut parts);
    replies::tie(text, &mut parts, reply);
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
    inherited.filter(|it| it.weight > own.weight.max(Verdict::NOTABLE)).unwrap_or(own)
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
