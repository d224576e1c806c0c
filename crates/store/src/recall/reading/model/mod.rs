//! Guesses what a clause does from a table of weights: a row for each feature, a column for each kind.
//!
//! The table is fitted to the sentences in `examples/`. To mend a wrong guess, add sentences like
//! it to the file of their kind, and run this crate's tests with `LOOM_WRITE_WEIGHTS=1`.

mod features;
#[cfg(test)]
mod training;

use std::collections::HashMap;
use std::sync::LazyLock;

use loompad_protocol::EntryKind;

use self::features::features;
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

/// The score of a clear example of its kind. A clear remark has as much below 0.
pub const CLEAR: i32 = 100;

type Row = [i32; KINDS.len()];

/// The likeliest kind other than a remark, and its score.
pub fn guess(words: &[Word]) -> (EntryKind, i32) {
    static MODEL: LazyLock<Model> = LazyLock::new(|| Model::parse(include_str!("weights.tsv")));
    MODEL.guess(words)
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

    fn guess(&self, words: &[Word]) -> (EntryKind, i32) {
        let features = features(words);
        let rows: Vec<_> = features.iter().filter_map(|it| self.0.get(it.as_str())).collect();
        let score = |column: usize| rows.iter().map(|row| row[column]).sum::<i32>();
        let best = (0..KINDS.len()).max_by_key(|&column| score(column)).unwrap_or_default();
        (KINDS[best], score(best))
    }
}
