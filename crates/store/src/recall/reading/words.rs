//! A sentence as a row of words, with what can be told of each from its spelling and its place.

use foldhash::HashSet;

use crate::{Shape, is_filler, visit_terms};

/// Words that can stand before a clause without being part of it.
const OPENERS: &str = "ah also and anyway btw but cool fyi great hey hm hmm k lol oh ok okay please \
    pls plus right so then ugh um well yo";

const NUMBERS: [&str; 20] = [
    "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "fifteen", "twenty", "thirty", "forty", "fifty", "sixty", "ninety", "hundred", "thousand",
];

const APOSTROPHES: [char; 2] = ['\'', '’'];

#[derive(Debug)]
pub struct Word {
    /// In lower case, without apostrophes. In a script that uses no spaces, one character.
    pub text: String,
    /// It is the first of a clause.
    pub opens: bool,
    /// It is the last of a clause.
    pub closes: bool,
    /// It is a path or an identifier.
    pub is_code: bool,
    pub outline: Outline,
    has_apostrophe: bool,
}

impl Word {
    fn new(token: &str, opens: bool) -> Self {
        let is_plain = token.bytes().all(|byte| byte.is_ascii_lowercase());
        let has_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        let is_code = !is_plain
            && (token.contains(['_', '/', '.']) && token.contains(char::is_alphabetic)
                || token.as_bytes().windows(2).any(has_hump));
        let has_apostrophe = !is_plain && token.contains(APOSTROPHES);
        let mut text = token.to_lowercase();
        if has_apostrophe {
            text = text.replace(APOSTROPHES, "");
        }
        let outline = outline(text.as_bytes());
        Self { text, opens, closes: true, is_code, outline, has_apostrophe }
    }

    fn is_opener(&self) -> bool {
        self.opens && self.is_among(OPENERS)
    }

    /// Or else a verb in the third person.
    pub fn may_be_plural(&self) -> bool {
        let ends_so =
            self.text.strip_suffix('s').is_some_and(|stem| !stem.ends_with(['s', 'u', 'i']));
        ends_so
            && self.text.len() > 2
            && !self.has_apostrophe
            && !self.is_code
            && !is_filler(&self.text)
    }

    pub fn is_figure(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_digit())
            || NUMBERS.contains(&&*self.text)
    }

    pub fn is_among(&self, list: &str) -> bool {
        let mut listed = list.as_bytes().split(|&byte| byte == b' ');
        listed.any(|word| word.len() == self.text.len() && outline(word) == self.outline)
    }
}

/// A word's hash. It is the same for any order of a long word's inner letters, which is how most
/// typos go.
pub type Outline = u64;

fn outline(word: &[u8]) -> Outline {
    match word {
        [first, inner @ .., last] if word.len() >= 6 && word.is_ascii() => {
            let letters = inner.iter().map(|&letter| followed_by(0, letter.into()));
            [*first, *last]
                .map(u64::from)
                .into_iter()
                .fold(letters.fold(0, u64::wrapping_add), followed_by)
        }
        _ => word.iter().map(|&byte| byte.into()).fold(0, followed_by),
    }
}

/// The hash of a sequence, from that of its start.
pub fn followed_by(start: u64, next: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = (start.wrapping_add(ODD) ^ next).wrapping_mul(ODD);
    (mixed ^ mixed >> 32).wrapping_mul(ODD).rotate_left(29)
}

pub fn words(sentence: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut rest = sentence;
    while let Some(start) = rest.find(char::is_alphanumeric) {
        let gap = &rest[..start];
        let marks = [',', ':', ';', '.', '!', '?', '\n', '(', '—', '，', '。', '：'];
        let is_break = gap != " " && (gap.contains(marks) || gap == " - ");
        if let Some(last) = words.last_mut() {
            last.closes = is_break;
        }
        let opens = is_break || words.last().is_none_or(Word::is_opener);
        let (token, after) = rest[start..].split_at(token_length(&rest[start..]));
        words.push(Word::new(token, opens));
        rest = after;
    }
    words
}

/// From where the clause itself starts, after "ok so", "2." or "one more thing:".
pub fn without_openers(words: &[Word]) -> &[Word] {
    let length = match words {
        [first, _, ..] if first.is_opener() || first.closes => 1,
        [_, second, _, ..] if second.closes && second.is_among("thing point note") => 2,
        [_, _, third, _, ..] if third.closes && third.text == "thing" => 3,
        [by, the, way, _, ..] if [&by.text, &the.text, &way.text] == ["by", "the", "way"] => 3,
        _ => return words,
    };
    without_openers(&words[length..])
}

fn token_length(text: &str) -> usize {
    let is_letter = |character: char| character.is_alphanumeric() && character < '\u{2e80}';
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let joins = matches!(character, '\'' | '’' | '_' | '/' | '.')
            && characters.peek().is_some_and(|&(_, next)| is_letter(next));
        if !is_letter(character) && !joins {
            return if at == 0 { character.len_utf8() } else { at };
        }
    }
    text.len()
}

/// The words that say what `text` is about: each as a search term, and as it was written.
pub fn subject_words(text: &str) -> Vec<(String, &str)> {
    let mut found = Vec::new();
    visit_terms(text, |term| {
        let written = &text[term.range];
        let counts = match term.shape {
            Shape::Word => written.len() > 2 && !is_filler(written),
            Shape::Pair => written.chars().all(|character| character >= '\u{2e80}'),
            Shape::Glyph | Shape::Identifier => false,
        };
        if counts {
            found.push((term.text.to_owned(), written));
        }
    });
    found
}

/// The same, only as terms and each once.
pub fn subjects(text: &str) -> HashSet<String> {
    subject_words(text).into_iter().map(|(term, _)| term).collect()
}
