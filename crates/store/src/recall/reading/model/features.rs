//! What the model sees of a clause.
//!
//! Many rules have no cue word. What sets "filenames are lowercase" apart from "the header is
//! blank" is grammar, so each clause is also read as a skeleton without its subject matter:
//! `^ -s are _ $` and `^ the _ is _ $`.

use super::super::cues::Cues;
use super::super::words::{Word, without_openers};
use crate::is_filler;

/// A word is also known by its start, which all its forms share, and by its ending.
const STEM_BYTES: usize = 4;
const ENDING_BYTES: usize = 3;

const NUMBERS: [&str; 20] = [
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "fifteen", "twenty", "thirty", "forty", "fifty", "sixty", "ninety", "hundred", "thousand",
];

/// Each once. One that every clause has carries the bias.
pub fn features(words: &[Word]) -> Vec<String> {
    let mut features = vec!["(any)".to_owned()];
    features.extend(Cues::of(words).iter().map(|cue| format!("({cue:?})")));
    let mut skeleton = vec!["^"];
    for (number, word) in without_openers(words).iter().enumerate() {
        let (text, shape) = (&word.text, shape(word));
        skeleton.push(shape);
        skeleton.extend(word.closes.then_some(","));
        if !matches!(shape, "CODE" | "NUMBER") && shape != text {
            let ending = (text.len() >= 2 * ENDING_BYTES)
                .then(|| text.get(text.len() - ENDING_BYTES..))
                .flatten();
            features.push(text.clone());
            features.extend((number == 0).then(|| ["^ ", text].concat()));
            features.extend(text.get(..STEM_BYTES).map(|stem| [stem, "~"].concat()));
            features.extend(ending.map(|ending| ["~", ending].concat()));
        }
    }
    skeleton.pop_if(|last| *last == ",");
    skeleton.push("$");
    features.extend(skeleton[1..].iter().map(|&shape| shape.to_owned()));
    features.extend(skeleton.windows(2).chain(skeleton.windows(3)).map(|run| run.join(" ")));
    features.extend(skeleton.get(..4).map(|start| start.join(" ")));
    // What follows a comma often starts as a clause would.
    for rest in skeleton.split(|&shape| shape == ",").skip(1) {
        features.extend((1..=2).filter_map(|n| Some(format!("^ {}", rest.get(..n)?.join(" ")))));
    }
    features.sort_unstable();
    features.dedup();
    features
}

/// A little word stands for itself, and any other for what its spelling tells.
fn shape(word: &Word) -> &str {
    let text = word.text.as_str();
    match text {
        _ if word.is_code => "CODE",
        _ if text.starts_with(|first: char| first.is_ascii_digit()) => "NUMBER",
        _ if NUMBERS.contains(&text) => "NUMBER",
        _ if is_filler(text) => text,
        _ if !text.is_ascii() => "FOREIGN",
        _ if word.may_be_plural() => "-s",
        _ if text.len() <= STEM_BYTES => "_",
        _ => ["-ing", "-ed", "-ly"].into_iter().find(|it| text.ends_with(&it[1..])).unwrap_or("_"),
    }
}
