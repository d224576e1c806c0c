//! Ties a reply to what it answers, in both directions.

use std::mem;

use loompad_protocol::EntryKind;

use super::Part;
use super::cues::{Cue, Cues};
use super::options::Options;
use super::sentences::split;
use super::weigh::{Verdict, clauses};
use super::words::{Word, subject_words, subjects, without_openers, words};
use crate::abridge;

/// The most that is kept of one option or offer.
pub const REFERENT_BYTES: usize = 400;

/// A reply comes at the start of a message. Later, "the second one" means something else.
const OPENING_PARTS: usize = 3;

/// An answer of no more words than this leaves its reason to the next sentence.
const CURT_WORDS: usize = 4;

/// Finds what the opening of a message answers in `reply`, the agent's last words.
pub(super) fn tie(text: &str, parts: &mut [Part], reply: &str) {
    let options = Options::last_in(reply);
    let typed = parts.iter_mut().filter(|part| !part.verdict.kind.is_pasted());
    let mut awaits_reason = false;
    for (number, part) in typed.take(OPENING_PARTS).enumerate() {
        let sentence = &text[part.range.clone()];
        let words = words(sentence);
        let cues = Cues::of(&words);
        let tied = match options.as_ref().and_then(|options| options.chosen_by(sentence, &words)) {
            Some(chosen) => Some((chosen, Verdict::of(EntryKind::Decision))),
            None if number > 0 => None,
            // However the choice is worded, the reader can tell it from the list.
            None => (options.as_ref().and_then(|options| options.on_offer(reply)))
                .map(|list| (list, Verdict::of(EntryKind::Decision)))
                .or_else(|| answer(sentence, &words, &cues, part.verdict, reply)),
        };
        if mem::take(&mut awaits_reason) {
            part.verdict.weight = part.verdict.weight.max(Verdict::NOTABLE);
        }
        if let Some((about, verdict)) = tied {
            awaits_reason =
                words.len() <= CURT_WORDS && !Cues::of(&self::words(&about)).has(Cue::Routine);
            part.about = Some(about);
            part.verdict = Verdict { weight: verdict.weight.max(part.verdict.weight), ..verdict };
        }
    }
}

/// What `sentence` says yes or no to, or the question that it answers.
fn answer(
    sentence: &str,
    words: &[Word],
    cues: &Cues,
    own: Verdict,
    reply: &str,
) -> Option<(String, Verdict)> {
    let offer = closing_offer(reply)?;
    let asked = self::words(&offer);
    let is_routine = Cues::of(&asked).has(Cue::Routine);
    let has_reason = subject_words(sentence).len() > cues.words_covered;
    let is_minor = is_routine || is_next_step(&asked);
    let weight = if is_minor { Verdict::SPENT } else { 50 } + if has_reason { 55 } else { 0 };
    let moves_on = own.kind == EntryKind::OpenQuestion
        || cues.has(Cue::Request)
        || (is_command(words) && !is_open_question(&asked));
    let points_back = words.iter().take(4).any(|word| word.is_among("that thats it those them"));

    let verdict = if cues.has(Cue::Refusal) {
        Verdict { kind: EntryKind::Rejection, weight, ..own }
    } else if cues.has(Cue::Assent) {
        // What follows "ok" to a minor step is the next errand, and no reason.
        let weight = if is_minor { Verdict::SPENT } else { weight };
        Verdict { kind: EntryKind::Decision, weight, ..own }
    } else if is_routine && !points_back {
        return None;
    } else {
        // Whatever follows a real proposal is likely an answer, with a yes or a no or without.
        let is_answer = !is_routine && !moves_on && (points_back || !is_minor);
        Verdict { weight: own.weight + if is_answer { 45 } else { 0 }, ..own }
    };
    Some((offer, verdict))
}

/// An offer of more of the work at hand: it names an identifier, or says "too" or "move on".
fn is_next_step(offer: &[Word]) -> bool {
    offer.iter().any(|word| word.text.contains('_') || (word.closes && word.text == "too"))
        || offer.windows(2).any(|pair| pair[0].text == "move" && pair[1].text == "on")
}

/// No list holds every verb. A first word that is followed by an object is one.
fn is_command(words: &[Word]) -> bool {
    matches!(without_openers(words), [first, second, ..]
        if second.is_among("the a an this that these those my me it them")
            && !first.may_be_plural()
            && !first.text.ends_with("ed"))
}

/// One that takes more than a yes or a no.
fn is_open_question(words: &[Word]) -> bool {
    words
        .iter()
        .any(|word| word.text == "or" || (word.opens && word.is_among("which what how where")))
}

/// The question or proposal that a reply ends with. "Shall I?" comes with the sentence before it.
fn closing_offer(reply: &str) -> Option<String> {
    let reply = reply.trim_end();
    let start = reply.rfind("\n\n").map_or(0, |at| at + 2);
    let start = start.max(reply.ceil_char_boundary(reply.len().saturating_sub(4 * REFERENT_BYTES)));
    let sentences = split(reply, start..reply.len());
    let is_offer = |at: &usize| {
        let sentence = &reply[sentences[*at].clone()];
        sentence.contains(['?', '？']) || Cues::of(&words(sentence)).has(Cue::Offer)
    };
    let last = (0..sentences.len()).rev().take(2).find(is_offer)?;
    let is_bare = subject_words(&reply[sentences[last].clone()]).len() < 3;
    let first = if is_bare { last.saturating_sub(1) } else { last };
    let offer = &reply[sentences[first].start..sentences[last].end];
    Some(abridge(offer.trim(), REFERENT_BYTES).into_owned())
}

/// Whether `reply` takes up `question`: one of its sentences repeats enough of the question's words.
pub fn picks_up(reply: &str, question: &str) -> bool {
    let asked = clauses(question)
        .into_iter()
        .rfind(|clause| clause.contains(['?', '？']))
        .unwrap_or(question);
    let asked = subjects(asked);
    let enough = asked.len().div_ceil(2).clamp(1, 3);
    let opening = words(reply.lines().next().unwrap_or_default());
    opening.first().is_some_and(|word| word.closes && word.is_among("yes no"))
        || sentences_of(reply)
            .any(|sentence| asked.intersection(&subjects(sentence)).count() >= enough)
}

/// The sentences in which `reply` promises something for good: "I'll use pnpm from now on".
pub fn promises(reply: &str) -> impl Iterator<Item = &str> {
    const WILL: [&str; 5] = ["I'll ", "I’ll ", "I will ", "I won't ", "I won’t "];
    let tells_will = |sentence: &str| {
        let mut from_each_i = sentence.match_indices('I').map(|(at, _)| &sentence[at..]);
        from_each_i.any(|rest| WILL.iter().any(|will| rest.starts_with(will)))
    };
    sentences_of(reply).filter(move |sentence| {
        tells_will(sentence) && {
            let words = words(sentence);
            // Not "I'll find out why it never ends".
            let is_vow = |pair: &[Word]| {
                pair[0].is_among("ill will") && pair[1].is_among("always never remember")
            };
            Cues::of(&words).has(Cue::Rule) || words.windows(2).any(is_vow)
        }
    })
}

fn sentences_of(reply: &str) -> impl Iterator<Item = &str> {
    reply.split('\n').flat_map(|line| line.split('。')).flat_map(|line| line.split(". "))
}
