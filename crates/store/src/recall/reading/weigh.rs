//! Judges what a sentence does, and how long it is meant to hold.

use loompad_protocol::EntryKind;

use super::cues::{Cue, Cues};
use super::model::{self, Guess};
use super::words::{Word, without_openers, words};
use crate::is_filler;

/// Ranks a sentence for a condensed packet.
pub type Weight = i32;

/// Most sentences are remarks, so one that could be anything is not yet notable.
const IN_DOUBT: Weight = 20;

/// How far above that a clear instruction is, and a clear remark below.
const SPREAD: Weight = 50;

const CLEAR_REMARK: Weight = IN_DOUBT - SPREAD;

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

/// Without such words, what names code is about the work at hand, which will have moved on.
const PASSING: Weight = -12;

/// The least and the most that a question keeps once a reply has picked it up.
const ANSWERED: (Weight, Weight) = (-10, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub kind: EntryKind,
    pub weight: Weight,
    /// What it would weigh as a correction.
    pub revising: Weight,
}

impl Verdict {
    /// From here up, a sentence is more than a remark.
    pub const NOTABLE: Weight = 30;

    /// From here up, an instruction is sure enough to repeat to a session that has it.
    pub const STANDING: Weight = 35;

    /// What a sentence has at least once an agent has taken it for a rule.
    pub const CONFIRMED: Weight = 60;

    /// What a question has until a reply picks it up.
    pub const UNANSWERED: Weight = 40;

    /// A "yes" or a "thanks" is spent with its turn.
    pub const SPENT: Weight = -15;

    pub const RETIRED: Weight = -1_000;

    /// The verdict on an entry whose kind is certain.
    pub fn of(kind: EntryKind) -> Self {
        let weight = match kind {
            EntryKind::Goal => 300,
            EntryKind::Instruction | EntryKind::Correction => 120,
            EntryKind::Decision | EntryKind::Rejection => 100,
            EntryKind::Tentative | EntryKind::OpenQuestion => 80,
            EntryKind::Attachments => 20,
            EntryKind::Remark => CLEAR_REMARK,
            EntryKind::Paste => -60,
            EntryKind::Log => -70,
        };
        let revising = if kind == EntryKind::Correction { weight } else { CLEAR_REMARK };
        Self { kind, weight, revising }
    }

    /// For a sentence that may not be the user's own.
    pub(super) fn doubted(self) -> Self {
        Self { weight: self.weight.min(Self::NOTABLE) - 30, ..Self::of(EntryKind::Remark) }
    }
}

/// A sentence weighs as much as its weightiest clause, so a rule is not lost among errands.
pub fn weigh(sentence: &str) -> Verdict {
    let clauses = clauses(sentence);
    let verdicts: Vec<_> = clauses.iter().copied().map(weigh_clause).collect();
    let best = verdicts.iter().copied().max_by_key(|verdict| verdict.weight);
    let mut best = best.unwrap_or(Verdict::of(EntryKind::Remark));
    best.revising = verdicts.iter().map(|it| it.revising).fold(best.revising, Weight::max);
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
    Verdict { weight: weight.max(CLEAR_REMARK), ..best }
}

/// The parts of a statement that could each be a sentence of their own. Where that is in doubt,
/// the whole is there too, before its pieces.
pub fn clauses(sentence: &str) -> Vec<&str> {
    let mut clauses = split(sentence, &[", and ", ", also ", " and also ", "; ", " - ", " — "]);
    let pieces = clauses.iter().map(|it| split(it.trim_end(), &[". ", ", then ", ", plus "]));
    let pieces: Vec<_> = pieces.filter(|pieces| pieces.len() > 1).flatten().collect();
    clauses.extend(pieces.into_iter().filter(|piece| piece.split(' ').count() >= 3));
    clauses
}

fn split<'a>(text: &'a str, joints: &[&str]) -> Vec<&'a str> {
    joints.iter().fold(vec![text], |parts, joint| {
        parts.into_iter().flat_map(|part| part.split(joint)).collect()
    })
}

fn weigh_clause(clause: &str) -> Verdict {
    let words = words(clause);
    let cues = Cues::of(&words);
    let Guess { kind, score, correction } = model::guess(&words);
    let names_code = words.iter().any(|word| word.is_code);
    let explicit = EXPLICIT.iter().find(|(cue, _)| cues.has(*cue)).map(|&(_, points)| points);
    let benefit = explicit.unwrap_or(if names_code { PASSING } else { 0 })
        + if is_foreign(&words) { FOREIGN } else { 0 };
    let on_scale = |score| IN_DOUBT + score * SPREAD / model::CLEAR;
    let (weight, revising) = (on_scale(score) + benefit, on_scale(correction) + benefit.min(0));
    let is_bare = benefit == 0 && words.len() <= 2 && words.iter().all(is_reaction);
    let weight = weight.min(if is_bare { Verdict::SPENT } else { Verdict::of(kind).weight });
    let is_asked = clause.contains(['?', '？']) || is_question(&words);
    if is_asked && !cues.has_any(&[Cue::Request, Cue::Undecided]) {
        let weight = match names_code {
            true => weight.min(ANSWERED.1),
            false => weight.clamp(ANSWERED.0, ANSWERED.1) + Verdict::UNANSWERED,
        };
        return Verdict { kind: EntryKind::OpenQuestion, weight, revising };
    }
    let kind = if weight < Verdict::NOTABLE { EntryKind::Remark } else { kind };
    Verdict { kind, weight, revising }
}

fn is_reaction(word: &Word) -> bool {
    let cues = Cues::of(std::slice::from_ref(word));
    is_filler(&word.text) || cues.has_any(&[Cue::Assent, Cue::Refusal])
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
