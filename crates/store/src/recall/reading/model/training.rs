//! Fits the table to the examples, which are model-written and model-labelled.
//!
//! Each column is a linear support vector machine with a squared hinge loss, fitted by coordinate
//! descent on its dual. That takes only arithmetic, so every machine gets the same table.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::{env, fs};

use loompad_protocol::EntryKind;

use super::super::words::words;
use super::{CLEAR, KINDS, Model, features, scale};

const EXAMPLES: [(EntryKind, &str); 7] = [
    (EntryKind::Instruction, include_str!("examples/instruction.txt")),
    (EntryKind::Correction, include_str!("examples/correction.txt")),
    (EntryKind::Decision, include_str!("examples/decision.txt")),
    (EntryKind::Rejection, include_str!("examples/rejection.txt")),
    (EntryKind::Tentative, include_str!("examples/tentative.txt")),
    (EntryKind::OpenQuestion, include_str!("examples/open_question.txt")),
    (EntryKind::Remark, include_str!("examples/remark.txt")),
];

/// A feature of fewer examples says more about them than about the language.
const FEWEST_EXAMPLES: usize = 2;

/// The higher, the more a small weight is preferred to a close fit.
const CAUTION: f64 = 7.0;

/// Taking a rule for a remark is so many times worse than the reverse.
const LOSS_OF_A_MISS: f64 = 1.3;

/// This much of each column is fitted to all kinds at once, so the rare ones learn from the others.
const SHARED: f64 = 0.45;

/// A row with no weight above this is left out.
const NEGLIGIBLE: i32 = 4;

const ROUNDS: usize = 12;

type Example = (EntryKind, &'static str);

/// An example's side, which is below 0 for a remark, times its scale, and the rows of its features.
type Signed<'a> = (f64, &'a [usize]);

#[test]
fn the_committed_weights_are_those_of_the_examples() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/recall/reading/model/weights.tsv");
    let table = train(&examples());
    if env::var_os("LOOM_WRITE_WEIGHTS").is_some() {
        fs::write(path, &table).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == table, "run this with LOOM_WRITE_WEIGHTS=1");
}

#[test]
fn examples_that_were_left_out_of_the_fit_are_told_from_remarks() {
    let (mut fitted, mut left_out) = (Vec::new(), Vec::new());
    for (number, example) in examples().into_iter().enumerate() {
        if number % 5 == 0 { &mut left_out } else { &mut fitted }.push(example);
    }
    let table = train(&fitted);
    let model = Model::parse(&table);

    let scored = left_out.iter().map(|&(kind, text)| (model.guess(&words(text)).score, kind));
    let (mut remarks, lasting): (Vec<_>, Vec<_>) =
        scored.partition(|&(_, kind)| kind == EntryKind::Remark);
    remarks.sort_by_key(|&(score, _)| score);
    let bar = remarks[remarks.len() * 3 / 4].0;
    let above = lasting.iter().filter(|&&(score, _)| score > bar).count();

    let share = 100 * above / lasting.len();
    assert!(share >= 95, "{share}% rank above three quarters of the remarks");
}

fn examples() -> Vec<Example> {
    EXAMPLES.iter().flat_map(|&(kind, file)| file.lines().map(move |line| (kind, line))).collect()
}

fn train(examples: &[Example]) -> String {
    let seen: Vec<_> = examples.iter().map(|(_, text)| features(&words(text))).collect();
    let mut counts = BTreeMap::new();
    seen.iter().flatten().for_each(|feature| *counts.entry(feature).or_insert(0) += 1);
    counts.retain(|_, count| *count >= FEWEST_EXAMPLES);
    let known: Vec<_> = counts.into_keys().collect();
    let rows: Vec<Vec<_>> = (seen.iter())
        .map(|all| all.iter().filter_map(|feature| known.binary_search(&feature).ok()).collect())
        .collect();

    let against_remarks = |is_wanted: &dyn Fn(EntryKind) -> bool| {
        let labelled = (0..examples.len()).filter_map(|at| {
            let (kind, scale, rows) = (examples[at].0, scale(seen[at].len()), &rows[at][..]);
            match kind {
                EntryKind::Remark => Some((-scale, rows)),
                _ => is_wanted(kind).then_some((scale, rows)),
            }
        });
        fit(&labelled.collect::<Vec<_>>(), known.len())
    };
    let shared = against_remarks(&|_| true);
    let columns = KINDS.map(|column| against_remarks(&|kind| kind == column));
    let mut table = String::new();
    for (row, feature) in known.iter().enumerate() {
        let blended =
            columns.each_ref().map(|own| (1.0 - SHARED) * own[row] + SHARED * shared[row]);
        let weights = blended.map(|weight| (weight * CLEAR as f64).round() as i32);
        if weights.iter().any(|weight| weight.abs() > NEGLIGIBLE) {
            writeln!(table, "{feature}\t{}", weights.map(|it| it.to_string()).join("\t")).unwrap();
        }
    }
    table
}

fn fit(examples: &[Signed], rows: usize) -> Vec<f64> {
    // A prime stride mixes the kinds, without which the descent is slow to settle.
    const STRIDE: usize = 7_919;
    let leeway = leeway(examples, rows);
    let sum = |values: &[f64], rows: &[usize]| rows.iter().map(|&row| values[row]).sum::<f64>();
    let reaches: Vec<_> =
        examples.iter().map(|(sign, rows)| sign * sign * sum(&leeway, rows)).collect();
    let (mut weights, mut pulls) = (vec![0.0; rows], vec![0.0; examples.len()]);
    for at in (0..ROUNDS * examples.len()).map(|turn| turn * STRIDE % examples.len()) {
        let ((sign, rows), pull) = (examples[at], &mut pulls[at]);
        let margin = sign * sum(&weights, rows);
        let caution = if sign > 0.0 { CAUTION / LOSS_OF_A_MISS } else { CAUTION };
        let step = ((1.0 - margin - caution * *pull) / (reaches[at] + caution)).max(-*pull);
        *pull += step;
        rows.iter().for_each(|&row| weights[row] += sign * step * leeway[row]);
    }
    weights
}

/// How freely each weight may grow: the more, the more its feature keeps to one side.
fn leeway(examples: &[Signed], rows: usize) -> Vec<f64> {
    let [wanted, remarks] = [1.0, -1.0].map(|side| {
        let mut counts = vec![1.0; rows];
        let seen =
            examples.iter().filter(|(sign, _)| sign.signum() == side).flat_map(|(_, rows)| *rows);
        seen.for_each(|&row| counts[row] += 1.0);
        let total: f64 = counts.iter().sum();
        counts.into_iter().map(move |count| count / total)
    });
    let scales = wanted.zip(remarks).map(|(one, other)| 0.5 + (one - other).abs() / (one + other));
    scales.map(|scale| scale * scale).collect()
}
