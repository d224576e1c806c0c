//! Finds the lexicon's phrases in a sentence.

use std::collections::HashMap;
use std::sync::LazyLock;

pub use super::lexicon::Cue;
use super::lexicon::LEXICON;
use super::words::{Word, words};

/// The cues of each phrase, a bit for each. The beginnings of phrases are there with none.
static PHRASES: LazyLock<HashMap<String, u64>> = LazyLock::new(|| {
    let mut phrases = HashMap::new();
    for &(cue, list) in LEXICON {
        for phrase in list.split(", ") {
            let mut key = String::from(if phrase.starts_with('^') { "^" } else { "" });
            for word in words(phrase) {
                key.extend([" ", &word.outline()]);
                phrases.entry(key.clone()).or_default();
            }
            key.extend(phrase.ends_with('$').then_some('$'));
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
            let anchors = ["", "^"].into_iter().take(1 + usize::from(first.opens));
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
fn phrases_starting(anchor: &str, words: &[Word]) -> Vec<(usize, u64)> {
    let mut key = anchor.to_owned();
    let mut found = Vec::new();
    for (length, word) in (1..).zip(words) {
        key.extend([" ", &word.outline()]);
        let Some(&open) = PHRASES.get(&key) else { break };
        let closed = word.closes.then(|| PHRASES.get(&format!("{key}$"))).flatten();
        found.extend(Some((length, open | closed.unwrap_or(&0))).filter(|&(_, set)| set != 0));
        if word.closes {
            break;
        }
    }
    found
}
