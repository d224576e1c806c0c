//! Judges whether a sentence changes an earlier one: by its wording, its subject and its figures.

use std::collections::BTreeSet;

use super::cues::{Cue, Cues};
use super::model::{is_grammar, is_unit, tells_of_change};
use super::weigh::{Verdict, Weight};
use super::words::{Word, subject_words, words};

/// A sentence is known by no more terms than this.
const MOST_TERMS: usize = 16;

/// What it adds to a sentence's likeness to a correction to have all the terms of the earlier one,
/// to have another figure, or to have another figure in the same unit.
const SAME_SUBJECT: Weight = 50;
const OTHER_FIGURE: Weight = 20;
const OTHER_AMOUNT: Weight = 50;

/// "Set the limit to 20" reads like any errand, so wording can count only so much against it.
const ERRAND: Weight = -25;

/// A second rule on one subject needs no word of apology to replace the first.
const RULE: Weight = 10;

/// With "instead" or "we switched", it takes only a third of the earlier one's terms.
const CHANGE: Weight = 24;

/// What a sentence is about, and the values that it gives.
pub struct Claim {
    pub terms: BTreeSet<String>,
    pub figures: Vec<Figure>,
    is_change: bool,
}

/// A number, and the unit or the thing that it counts, which may be empty.
pub type Figure = (String, String);

/// What is known of an earlier sentence that has some of a claim's terms.
pub struct Overlap {
    pub shared: u32,
    pub terms: u32,
    pub figures: Vec<Figure>,
}

impl Claim {
    pub fn of(sentence: &str) -> Self {
        let words = words(sentence);
        let mut text = String::new();
        for word in words.iter().filter(|word| names_subject(word)) {
            // A script without spaces has a word for each character, and a term for each pair.
            text.extend([word.text.as_str(), if word.text.chars().count() > 1 { " " } else { "" }]);
        }
        let terms = subject_words(&text).into_iter().map(|(term, _)| term).take(MOST_TERMS);
        let figures = (0..words.len()).filter_map(|at| figure(&words[at..])).take(MOST_TERMS);
        Self { terms: terms.collect(), figures: figures.collect(), is_change: is_change(&words) }
    }

    /// Whether it changes something and hardly says what: "sorry, I meant 50".
    pub fn is_afterthought(&self) -> bool {
        self.is_change && self.terms.len() <= 2
    }

    /// How likely it is, on the scale of weights, that this changes `earlier`. `None` if it only
    /// says the same again.
    pub fn revises(&self, verdict: Verdict, earlier: &Overlap) -> Option<Weight> {
        let is_repeated = earlier.shared as usize == self.terms.len()
            && earlier.shared == earlier.terms
            && self.figures == earlier.figures;
        let least = match verdict.weight {
            _ if self.is_change => CHANGE,
            Verdict::NOTABLE.. => RULE,
            _ => ERRAND,
        };
        let subject = SAME_SUBJECT * earlier.shared as Weight / earlier.terms.max(2) as Weight;
        let new = self.figures.iter().filter(|figure| !earlier.figures.contains(figure));
        let changes = new.flat_map(|(_, unit)| {
            let is_same = move |old: &String| !unit.is_empty() && old == unit;
            let units = earlier.figures.iter().map(|(_, old)| old);
            units.map(move |old| if is_same(old) { OTHER_AMOUNT } else { OTHER_FIGURE })
        });
        (!is_repeated || verdict.revising >= Verdict::NOTABLE)
            .then(|| verdict.revising.max(least) + subject + changes.max().unwrap_or(0))
    }
}

/// "It is blank now" and "I renamed load_all" tell of a change too, but of one in the work.
fn is_change(words: &[Word]) -> bool {
    let cues = Cues::of(words);
    let tells_so = cues.has_any(&[Cue::Retraction, Cue::Afterthought, Cue::Change])
        || words.iter().any(|word| tells_of_change(&word.text));
    tells_so && !cues.has(Cue::Fault) && !words.iter().any(|word| word.is_code)
}

/// The parts of paths, such as "src", would be the subject of everything.
fn names_subject(word: &Word) -> bool {
    !(word.is_figure() || word.text.contains('/') || is_grammar(&word.text) || is_unit(&word.text))
}

/// The figure that `words` start with: "20 MB" or "20mb".
fn figure(words: &[Word]) -> Option<Figure> {
    let first = words.first().filter(|word| word.is_figure())?;
    let joint = first.text.find(char::is_alphabetic).filter(|&at| at > 0);
    let next = words.get(1).filter(|next| !first.closes && !is_grammar(&next.text));
    let (number, unit) = match joint {
        Some(at) => first.text.split_at(at),
        None => (first.text.as_str(), next.map_or("", |next| &next.text)),
    };
    Some((number.to_owned(), unit.strip_suffix('s').unwrap_or(unit).to_owned()))
}
