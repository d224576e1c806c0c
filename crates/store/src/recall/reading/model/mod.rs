//! Guesses what a clause does from a table of weights: a row for each feature, a column for each kind.
//!
//! The table is fitted to the sentences in `examples/`. To mend a wrong guess, add sentences like
//! it to the file of their kind, and run this crate's tests with `LOOM_WRITE_WEIGHTS=1`.

mod classes;
mod features;
#[cfg(test)]
mod training;

use std::sync::LazyLock;

use foldhash::HashMap;
use loompad_protocol::EntryKind;

use self::features::features;
pub use self::features::is_grammar;
use super::words::Word;

/// The columns. Each says how much more a clause is like that kind than like a remark.
const KINDS: [EntryKind; 6] = [
    EntryKind::Instruction,
    EntryKind::Correction,
    EntryKind::Decision,
    EntryKind::Rejection,
    EntryKind::Tentative,
    EntryKind::OpenQuestion,
];

const CORRECTION: usize = 1;

/// The score of a clear example of its kind. A clear remark has as much below 0.
pub const CLEAR: i32 = 100;

type Row = [i32; KINDS.len()];

pub struct Guess {
    /// The likeliest kind other than a remark, and its score.
    pub kind: EntryKind,
    pub score: i32,
    /// Its score as a correction, whatever it is most like.
    pub correction: i32,
}

pub fn guess(words: &[Word]) -> Guess {
    static MODEL: LazyLock<Model> = LazyLock::new(|| Model::parse(include_str!("weights.tsv")));
    MODEL.guess(words)
}

/// Whether a word is grammar, or only tells how sure somebody is.
pub fn is_idle(word: &str) -> bool {
    is_grammar(word) || is_in(word, &["MUSE", "NOTION", "UNSURE", "FIRM", "AHEAD"])
}

/// "We switched", but not "switch", which asks for a change in the work.
pub fn tells_of_change(word: &str) -> bool {
    matches!(classes::classes(word), (classes, "-ed") if classes.contains(&"SHIFT"))
}

pub fn is_unit(word: &str) -> bool {
    is_in(word, &["SPAN", "UNIT"])
}

fn is_in(word: &str, wanted: &[&str]) -> bool {
    classes::classes(word).0.iter().any(|class| wanted.contains(class))
}

/// What each of so many features counts for. A long clause is not surer for having more.
fn scale(features: usize) -> f64 {
    const USUAL: f64 = 50.0;
    (USUAL / features.max(12) as f64).sqrt()
}

struct Model<'a>(HashMap<&'a str, Row>);

impl<'a> Model<'a> {
    fn parse(table: &'a str) -> Self {
        let rows = table.lines().map(|line| {
            let mut cells = line.split('\t');
            let feature = cells.next().unwrap_or_default();
            let weight = |_| cells.next().and_then(|cell| cell.parse().ok());
            (feature, KINDS.map(weight).map(|weight| weight.expect("the table is generated")))
        });
        Self(rows.collect())
    }

    fn guess(&self, words: &[Word]) -> Guess {
        let features = features(words);
        let rows: Vec<_> = features.iter().filter_map(|it| self.0.get(it.as_str())).collect();
        let sum = |column: usize| rows.iter().map(|row| row[column]).sum::<i32>();
        let score = |column| (f64::from(sum(column)) * scale(features.len())) as i32;
        let best = (0..KINDS.len()).max_by_key(|&column| sum(column)).unwrap_or_default();
        Guess { kind: KINDS[best], score: score(best), correction: score(CORRECTION) }
    }
}
