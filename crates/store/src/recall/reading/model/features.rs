//! What the model sees of a clause.
//!
//! Many rules have no cue word. What sets "filenames are lowercase" apart from "the header is
//! blank" is grammar, so each clause is also read as a skeleton without its subject matter:
//! `^ -s are _ $` and `^ the _ is _ $`. A second skeleton has the words' classes:
//! `^ CRAFT-s are FORM $` and `^ the WIDGET is FAULTY $`.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::super::cues::Cues;
use super::super::words::{Word, without_openers};
use super::classes::classes;
use crate::is_filler;

/// A word is also known by its start, which all its forms share, and by its ending.
const STEM_BYTES: usize = 4;
const ENDING_BYTES: usize = 3;

/// Each once. One that every clause has carries the bias.
pub fn features(words: &[Word]) -> Vec<String> {
    let mut features = vec!["(any)".to_owned(), format!("(length {})", (words.len() / 3).min(7))];
    features.extend(Cues::of(words).iter().map(|cue| format!("({cue:?})")));
    let (mut skeleton, mut classed) = (vec!["^"], vec!["^".to_owned()]);
    for (number, word) in without_openers(words).iter().enumerate() {
        let (text, shape) = (&word.text, shape(word));
        let (classes, ending) = classes(text);
        features
            .extend(classes.iter().flat_map(|it| [["[", it, "]"].concat(), [it, ending].concat()]));
        skeleton.push(shape);
        classed.push(match classes.first() {
            Some(class) if !is_filler(text) => [class, ending].concat(),
            _ => shape.to_owned(),
        });
        if word.closes {
            skeleton.push(",");
            classed.push(",".to_owned());
        }
        if !matches!(shape, "CODE" | "NUMBER") && shape != text {
            features.extend(spelling(text));
            features.extend((number == 0).then(|| ["^ ", text].concat()));
        }
    }
    skeleton.pop_if(|last| *last == ",");
    classed.pop_if(|last| last == ",");
    skeleton.push("$");
    classed.push("$".to_owned());
    features.extend(skeleton[1..].iter().map(|&shape| shape.to_owned()));
    features.extend(skeleton.windows(2).map(|pair| pair.join(" ")));
    features.extend(classed.windows(2).map(|pair| pair.join("+")));
    features.extend((3..=4).filter_map(|n| Some(skeleton.get(..n)?.join(" "))));
    // What follows a comma often starts as a clause would.
    for rest in skeleton.split(|&shape| shape == ",").skip(1) {
        features.extend((1..=2).filter_map(|n| Some(format!("^ {}", rest.get(..n)?.join(" ")))));
    }
    features.sort_unstable();
    features.dedup();
    features
}

fn spelling(word: &str) -> impl Iterator<Item = String> {
    let stem = word.get(..STEM_BYTES).map(|stem| [stem, "~"].concat());
    let ending = (word.len() >= 2 * ENDING_BYTES).then(|| word.get(word.len() - ENDING_BYTES..));
    [word.to_owned()].into_iter().chain(stem).chain(ending.flatten().map(|it| ["~", it].concat()))
}

/// A little word stands for itself, and any other for what its spelling tells.
fn shape(word: &Word) -> &str {
    let text = word.text.as_str();
    match text {
        _ if word.is_code => "CODE",
        _ if word.is_figure() => "NUMBER",
        _ if is_grammar(text) => text,
        _ if !text.is_ascii() => "FOREIGN",
        _ if word.may_be_plural() => "-s",
        _ if text.len() <= STEM_BYTES => "_",
        _ => ["-ing", "-ed", "-ly"].into_iter().find(|it| text.ends_with(&it[1..])).unwrap_or("_"),
    }
}

/// Whether a word says nothing of what a sentence is about, though it may be worth searching for.
pub fn is_grammar(word: &str) -> bool {
    const WORDS: &str = "above across actually against already always another anymore anything \
        arent around behind below between cant didnt doesnt dont during either enough ever every \
        everything few first havent id ill im inside instead isnt ive last less many maybe most \
        must neither never next nobody nor nothing outside own per rather since something thats \
        theres through under unless until via wasnt weve whats within without wont yet youre";
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| WORDS.split(' ').collect());
    is_filler(word) || SET.contains(word)
}
