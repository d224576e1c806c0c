//! Divides typed text into statements that can be kept or left out on their own.
//!
//! Unicode's sentence rules want a capital after a full stop, and many people type none.

use std::ops::Range;

use super::cues::{Cue, Cues};
use super::model::is_idle;
use super::words::{Word, subject_words, without_openers, words};

/// Text with no punctuation is cut between words at about this length.
pub const LONGEST_BYTES: usize = 600;

const ABBREVIATIONS: [&str; 13] =
    ["e.g", "i.e", "eg", "ie", "vs", "cf", "approx", "incl", "z.b", "dr", "mr", "mrs", "prof"];

/// Divides all of `text[block]`. Each statement takes the space that follows it.
pub fn split(text: &str, block: Range<usize>) -> Vec<Range<usize>> {
    let mut statements: Vec<Range<usize>> = Vec::new();
    let mut awaits_more = false;
    let mut start = block.start;
    while start < block.end {
        let end = start + sentence_length(&text[start..block.end]);
        let (sentence, words) = (&text[start..end], words(&text[start..end]));
        let cues = Cues::of(&words);
        let substance = subject_words(sentence).len().saturating_sub(cues.words_covered);
        let leans_back = leans_back(&words, &cues, substance);
        match statements.last_mut() {
            Some(last) if (awaits_more || leans_back) && end - last.start <= LONGEST_BYTES => {
                last.end = end;
            }
            _ => statements.push(start..end),
        }
        // "Scratch that." and "One rule." announce what follows.
        awaits_more = substance <= 1
            && !is_heading(sentence)
            && cues.has_any(&[
                Cue::Retraction,
                Cue::Afterthought,
                Cue::Emphasis,
                Cue::Refusal,
                Cue::Deferral,
            ]);
        start = end;
    }
    statements
}

/// A reason or a hedge that stands as a sentence of its own belongs to the one before it.
/// `substance` is how many words it has besides its cues.
fn leans_back(words: &[Word], cues: &Cues, substance: usize) -> bool {
    let opening = words.first().map_or("", |word| &word.text);
    matches!(opening, "because" | "cause" | "cos" | "otherwise" | "unless" | "except" | "porque")
        || (substance == 0 && cues.has_any(&[Cue::Hedge, Cue::Deferral, Cue::Lasting]))
        || (cues.has(Cue::Undecided) && !cues.has(Cue::Hedge) && words.len() <= 8)
}

/// Whether a sentence has no subject of its own, so that it must be about the one before it.
pub fn points_back(sentence: &str) -> bool {
    let words = words(sentence);
    let named = words.iter().filter(|word| !is_idle(&word.text)).count();
    let substance = named.saturating_sub(Cues::of(&words).words_covered.min(1));
    let has_pronoun = without_openers(&words).iter().any(|it| it.is_among("it that thats this"));
    substance <= if has_pronoun { 2 } else { 1 }
}

fn sentence_length(text: &str) -> usize {
    let most = &text[..text.floor_char_boundary(LONGEST_BYTES)];
    let ends = most
        .char_indices()
        .filter(|&(at, mark)| ends_sentence(&text[..at], mark, &text[at + mark.len_utf8()..]));
    let end = ends.map(|(at, mark)| at + mark.len_utf8()).next().unwrap_or_else(|| {
        most.rfind(' ').filter(|&at| at > 0 && most.len() < text.len()).unwrap_or(most.len())
    });
    text.len() - text[end..].trim_start().len()
}

fn ends_sentence(before: &str, mark: char, after: &str) -> bool {
    let last_word = || before.rsplit([' ', '\n', '(']).next().unwrap_or_default();
    match mark {
        '。' | '！' | '？' => true,
        '\n' => !before.trim().is_empty() && !is_wrapped(before, after),
        '?' => after.starts_with(char::is_whitespace),
        '!' => after.starts_with(char::is_whitespace) && !last_word().trim_matches('!').is_empty(),
        ';' => before.ends_with('?'),
        '.' => {
            let is_numbering = before.len() <= 2 && before.parse::<u8>().is_ok();
            after.starts_with(char::is_whitespace)
                && !is_numbering
                && !ABBREVIATIONS.iter().any(|short| last_word().eq_ignore_ascii_case(short))
        }
        _ => false,
    }
}

/// Whether a line stops in the middle of its sentence.
fn is_wrapped(before: &str, after: &str) -> bool {
    const UNFINISHED: [&str; 13] =
        ["a", "an", "the", "and", "or", "but", "of", "to", "for", "with", "in", "is", "are"];
    after.starts_with(char::is_lowercase)
        && (before.ends_with(',')
            || UNFINISHED.contains(&before.rsplit(' ').next().unwrap_or_default()))
}

pub fn is_heading(sentence: &str) -> bool {
    sentence.trim_end().ends_with([':', '：'])
}

/// The text of a list's item, if `line` is one.
pub fn after_bullet(line: &str) -> Option<&str> {
    let (marker, item) = line.split_once(' ')?;
    let is_numbered = marker.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u8>().is_ok());
    (is_numbered || matches!(marker, "-" | "*" | "•")).then_some(item)
}
