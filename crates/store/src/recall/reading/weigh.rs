//! Judges what a sentence does, and how long it is meant to hold.

use loompad_protocol::EntryKind;

use super::cues::{Cue, Cues};
use super::model;
use super::words::{Word, without_openers, words};
use crate::is_filler;

/// Ranks a sentence for a condensed packet.
pub type Weight = i32;

/// Most sentences are remarks, so one that could be anything is not yet notable.
const IN_DOUBT: Weight = 20;

/// How far above that a clear instruction is, and a clear remark below.
const SPREAD: Weight = 50;

/// Whoever says "from now on" or "I was wrong" is given the benefit of the doubt, however
/// particular the rest of the sentence. The first of these that a clause has counts.
const EXPLICIT: [(Cue, Weight); 5] = [
    (Cue::Once, 0),
    (Cue::Rule, 35),
    (Cue::Prohibition, 20),
    (Cue::Retraction, 15),
    (Cue::Obligation, 10),
];

/// So is a language of which the model has seen little.
const FOREIGN: Weight = 15;

/// The most that a question keeps once a reply has picked it up.
const ANSWERED: Weight = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub kind: EntryKind,
    pub weight: Weight,
}

impl Verdict {
    /// From here up, a sentence is more than a remark.
    pub const NOTABLE: Weight = 30;

    /// From here up, an instruction is sure enough to repeat to a session that has it.
    pub const STANDING: Weight = 35;

    /// What a question has until a reply picks it up.
    pub const UNANSWERED: Weight = 35;

    pub const RETIRED: Weight = -1_000;

    /// The verdict on an entry whose kind is certain.
    pub fn of(kind: EntryKind) -> Self {
        let weight = match kind {
            EntryKind::Goal => 300,
            EntryKind::Instruction | EntryKind::Correction => 120,
            EntryKind::Decision | EntryKind::Rejection => 100,
            EntryKind::Tentative | EntryKind::OpenQuestion => 80,
            EntryKind::Attachments => 20,
            EntryKind::Remark => -30,
            EntryKind::Paste => -60,
            EntryKind::Log => -70,
        };
        Self { kind, weight }
    }

    /// For a sentence that may not be the user's own.
    pub(super) fn doubted(self) -> Self {
        Self { kind: EntryKind::Remark, weight: self.weight.min(Self::NOTABLE) - 30 }
    }
}

/// A sentence weighs as much as its weightiest clause, so a rule is not lost among errands.
pub fn weigh(sentence: &str) -> Verdict {
    let clauses = clauses(sentence);
    let best = clauses.iter().copied().map(weigh_clause).max_by_key(|verdict| verdict.weight);
    let mut best = best.unwrap_or(Verdict::of(EntryKind::Remark));
    if best.kind == EntryKind::Remark {
        // A comma may join two sentences. It may also set off "for now", so this stays a remark.
        let spliced = clauses.iter().filter(|it| it.contains(", ")).flat_map(|it| it.split(", "));
        let weights = (spliced.filter(|part| part.split(' ').count() >= 3))
            .map(|part| weigh_clause(part).weight.min(Verdict::NOTABLE - 1));
        best.weight = weights.fold(best.weight, Weight::max);
    }
    // Of two sentences that matter as much, the shorter leaves room for a third.
    let weight = best.weight - (sentence.len() / 20) as Weight;
    // Clear remarks all weigh the same, so the newest of them are kept.
    Verdict { weight: weight.max(Verdict::of(EntryKind::Remark).weight), ..best }
}

/// The parts of a sentence that could each be a sentence of their own.
pub fn clauses(sentence: &str) -> Vec<&str> {
    [", and ", ", also ", " and also ", "; ", " - ", " — "]
        .iter()
        .fold(vec![sentence], |parts, joint| {
            parts.into_iter().flat_map(|part| part.split(joint)).collect()
        })
}

fn weigh_clause(clause: &str) -> Verdict {
    let words = words(clause);
    let cues = Cues::of(&words);
    let (kind, score) = model::guess(&words);
    let benefit = EXPLICIT.iter().find(|(cue, _)| cues.has(*cue)).map_or(0, |&(_, points)| points)
        + if is_foreign(&words) { FOREIGN } else { 0 };
    let weight = IN_DOUBT + score * SPREAD / model::CLEAR + benefit;
    let weight = weight.min(Verdict::of(kind).weight);
    let is_asked = clause.contains(['?', '？']) || is_question(&words);
    if is_asked && !cues.has_any(&[Cue::Request, Cue::Undecided]) {
        // One that names code is about the work at hand, which will have moved on.
        let is_passing = words.iter().any(|word| word.is_code);
        let weight = weight.min(ANSWERED) + if is_passing { 0 } else { Verdict::UNANSWERED };
        return Verdict { kind: EntryKind::OpenQuestion, weight };
    }
    Verdict { kind: if weight < Verdict::NOTABLE { EntryKind::Remark } else { kind }, weight }
}

fn is_foreign(words: &[Word]) -> bool {
    const LITTLE_WORDS: &str = "el la los las les le de del en por con una que des du et der die \
        das und ist sind nicht mit im auf wir em di il che";
    let foreign = words.iter().filter(|word| !word.text.is_ascii() || word.is_among(LITTLE_WORDS));
    foreign.count() > words.iter().filter(|word| is_filler(&word.text)).count()
}

/// Many people type no question mark.
fn is_question(words: &[Word]) -> bool {
    const ASKING: &str = "what whats why how where wheres when who whos which";
    const AUXILIARIES: &str = "is are do does did can should will would was has have";
    matches!(without_openers(words), [first, second, ..]
        if (first.is_among(ASKING) && second.is_among(AUXILIARIES))
            || (first.is_among("who what") && second.may_be_plural())
            || (first.is_among("is are does did should") && second.is_among("we i it there this")))
}
