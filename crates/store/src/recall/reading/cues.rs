//! Finds the lexicon's phrases in a sentence.

use std::sync::LazyLock;

use foldhash::HashMap;

pub use super::lexicon::Cue;
use super::lexicon::LEXICON;
use super::words::{Word, followed_by, words};

/// A phrase is known by a hash of its words and of these, where it must open or close a clause.
const ANYWHERE: u64 = 0;
const OPENING: u64 = 1;
const CLOSING: u64 = 2;

/// The cues of each phrase, a bit for each. The beginnings of phrases are there with none.
static PHRASES: LazyLock<HashMap<u64, u64>> = LazyLock::new(|| {
    let mut phrases = HashMap::default();
    for &(cue, list) in LEXICON {
        for phrase in list.split(", ") {
            let mut key = if phrase.starts_with('^') { OPENING } else { ANYWHERE };
            for word in words(phrase) {
                key = followed_by(key, word.outline);
                phrases.entry(key).or_default();
            }
            let key = if phrase.ends_with('$') { followed_by(key, CLOSING) } else { key };
            *phrases.entry(key).or_default() |= 1 << cue as u8;
        }
    }
    phrases
});

#[derive(Clone, Copy, Debug, Default)]
pub struct Cues {
    set: u64,
    /// How many words of substance the phrases take up.
    pub words_covered: usize,
}

impl Cues {
    /// The longest phrase wins, so "never mind" is not "never", nor "don't know" a prohibition.
    pub fn of(mut words: &[Word]) -> Self {
        let mut cues = Self::default();
        while let Some(first) = words.first() {
            let anchors = [ANYWHERE, OPENING].into_iter().take(1 + usize::from(first.opens));
            let found = anchors.flat_map(|anchor| phrases_starting(anchor, words));
            let (length, set) =
                found.fold((0, 0), |(longest, all), (length, set)| match length.cmp(&longest) {
                    std::cmp::Ordering::Greater => (length, set),
                    std::cmp::Ordering::Equal => (length, all | set),
                    std::cmp::Ordering::Less => (longest, all),
                });
            cues.set |= set;
            cues.words_covered +=
                words[..length].iter().filter(|word| !crate::is_filler(&word.text)).count();
            words = &words[length.max(1)..];
        }
        cues
    }

    pub fn iter(&self) -> impl Iterator<Item = Cue> {
        LEXICON.iter().map(|&(cue, _)| cue).filter(|&cue| self.has(cue))
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.set >> cue as u8 & 1 == 1
    }

    pub fn has_any(&self, cues: &[Cue]) -> bool {
        cues.iter().any(|&cue| self.has(cue))
    }
}

/// The length and the cues of each phrase that `words` start with.
fn phrases_starting(anchor: u64, words: &[Word]) -> Vec<(usize, u64)> {
    let mut key = anchor;
    let mut found = Vec::new();
    for (length, word) in (1..).zip(words) {
        key = followed_by(key, word.outline);
        let Some(&open) = PHRASES.get(&key) else { break };
        let closed = word.closes.then(|| PHRASES.get(&followed_by(key, CLOSING))).flatten();
        found.extend(Some((length, open | closed.unwrap_or(&0))).filter(|&(_, set)| set != 0));
        if word.closes {
            break;
        }
    }
    found
}
