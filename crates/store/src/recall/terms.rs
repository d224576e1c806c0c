//! Turns text into the terms that it is indexed and found by.
//!
//! Text falls into pieces: words, the parts of identifiers and paths, and the single characters
//! of scripts that use no spaces. Each piece is a term, and so is each pair of pieces that touch.
//! That one rule finds `parse_config` by "config", tells `store/log.rs` from a text that merely has
//! those three words, and finds a two-character word in a Chinese sentence.

use std::iter;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Longer terms are hashes or encoded data, which their start identifies well enough.
const TERM_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A word, or a part of an identifier or path.
    Word,
    /// One character of a script that uses no spaces.
    Glyph,
    /// The last two pieces, which touch.
    Pair,
    /// An identifier of three or more parts.
    Identifier,
}

#[derive(Debug)]
pub struct Term<'a> {
    pub text: &'a str,
    pub shape: Shape,
    /// Where it stands in the source.
    pub range: Range<usize>,
}

/// Shows `visit` the terms of `text`, in the order in which they end.
pub fn visit_terms(text: &str, visit: impl FnMut(Term)) {
    visit_terms_starting(text, |_| true, visit);
}

/// As [`visit_terms`], but quicker where `is_wanted` rules out most terms by their first byte.
pub fn visit_terms_starting(
    text: &str,
    is_wanted: impl Fn(u8) -> bool,
    mut visit: impl FnMut(Term),
) {
    let mut buffer = String::new();
    let mut emit = |shape, range: Range<usize>| {
        let first = text.as_bytes()[range.start];
        if !first.is_ascii() || is_wanted(first.to_ascii_lowercase()) {
            normalize(&text[range.clone()], &mut buffer);
            visit(Term { text: &buffer, shape, range });
        }
    };
    let (mut start, mut parts) = (0, 0);
    let mut previous: Option<Piece> = None;
    let mut pieces = pieces(text).peekable();
    while let Some(piece) = pieces.next() {
        emit(piece.shape, piece.start..piece.end);
        if let Some(previous) = previous
            && let Some(b"" | b"_" | b"__" | b"-" | b"." | b"/" | b"\\" | b"::") =
                previous.joint(piece, text)
        {
            emit(Shape::Pair, previous.start..piece.end);
        }
        if parts == 0 {
            start = piece.start;
        }
        parts += 1;
        if !matches!(pieces.peek().and_then(|&next| piece.joint(next, text)), Some(b"" | b"_")) {
            if parts > 2 && piece.shape == Shape::Word {
                emit(Shape::Identifier, start..piece.end);
            }
            parts = 0;
        }
        previous = Some(piece);
    }
}

/// Whether a word is too common in English to say what a text is about.
pub fn is_filler(word: &str) -> bool {
    const FILLERS: &str = "a about after again all also am an and any are as at back be because \
        been before being both but by can could d did didn do does doesn doing don each else even \
        for from get go going got had has have he her here him his how i if in into is isn it its \
        just know let lets like ll m may me might more much my need no not now of off ok okay on \
        once one only or other our out over please re really s said same see she should so some \
        still such t than that the their them then there these they thing things think this those \
        to too up us ve very want was way we were what when where whether which while who why \
        will with would yes you your";
    static SET: LazyLock<HashSet<u64>> = LazyLock::new(|| {
        FILLERS.split(' ').map(|filler| packed(filler).expect("fillers are short")).collect()
    });
    packed(word).is_some_and(|word| SET.contains(&word))
}

/// A word of up to eight bytes, in lower case.
fn packed(word: &str) -> Option<u64> {
    let letters = word.bytes().map(|byte| u64::from(byte.to_ascii_lowercase()));
    (word.len() <= 8).then(|| letters.fold(0, |all, letter| all << 8 | letter))
}

#[derive(Clone, Copy)]
struct Piece {
    start: usize,
    end: usize,
    shape: Shape,
}

impl Piece {
    /// What stands between this piece and the next, if they are of one script.
    fn joint(self, next: Self, text: &str) -> Option<&[u8]> {
        (self.shape == next.shape).then(|| &text.as_bytes()[self.end..next.start])
    }
}

fn pieces(text: &str) -> impl Iterator<Item = Piece> {
    let mut end = 0;
    iter::from_fn(move || {
        let is_gap = |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric();
        end += text.as_bytes()[end..].iter().take_while(|byte| is_gap(byte)).count();
        let (skipped, first) =
            text[end..].char_indices().find(|(_, next)| next.is_alphanumeric())?;
        let start = end + skipped;
        let shape = if is_glyph(first) { Shape::Glyph } else { Shape::Word };
        let mut last = first;
        end = start + first.len_utf8();
        loop {
            // Nearly all text goes this way, a byte at a time.
            while let Some(&byte @ (b'a'..=b'z' | b'0'..=b'9')) = text.as_bytes().get(end)
                && shape == Shape::Word
            {
                (last, end) = (byte.into(), end + 1);
            }
            if text.as_bytes().get(end).is_none_or(is_gap) {
                return Some(Piece { start, end, shape });
            }
            let next = text[end..].chars().next().filter(|&next| {
                (!next.is_ascii() && is_combining_mark(next))
                    || (shape == Shape::Word && continues_word(last, next, &text[end..]))
            });
            let Some(next) = next else { return Some(Piece { start, end, shape }) };
            (last, end) = (next, end + next.len_utf8());
        }
    })
}

/// A capital starts a new part in `parseFile` and `HTTPServer`, but not in `URLs`.
fn continues_word(last: char, character: char, rest: &str) -> bool {
    if !character.is_uppercase() {
        return character.is_alphanumeric() && !is_glyph(character);
    }
    let starts_word = rest.chars().skip(1).take(2).filter(|next| next.is_lowercase()).count() == 2;
    !last.is_lowercase() && !starts_word
}

fn is_glyph(character: char) -> bool {
    !character.is_ascii()
        && matches!(character,
            '\u{0e00}'..='\u{0eff}' // Thai, Lao
            | '\u{1000}'..='\u{109f}' // Myanmar
            | '\u{1780}'..='\u{17ff}' // Khmer
            | '\u{3005}'..='\u{9fff}' // Kana, Han
            | '\u{ac00}'..='\u{d7af}' // Hangul, which writes particles onto its words
            | '\u{f900}'..='\u{faff}'
            | '\u{ff66}'..='\u{ff9f}'
            | '\u{20000}'..='\u{3ffff}')
}

/// Drops case, accents, joints and English endings.
fn normalize(source: &str, term: &mut String) {
    term.clear();
    if source.len() <= TERM_BYTES && source.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        term.push_str(source);
        term.make_ascii_lowercase();
    } else if source.is_ascii() {
        for character in source.bytes().take(TERM_BYTES).map(char::from) {
            if character.is_ascii_alphanumeric() {
                term.push(character.to_ascii_lowercase());
            } else if term.ends_with(|last: char| last.is_ascii_digit()) {
                // Version 1.2 is not the number 12.
                term.push('_');
            }
        }
    } else {
        let is_kept = |character: &char| match character {
            '\u{300}'..='\u{36f}' => false,
            _ => !character.is_ascii() || character.is_ascii_alphanumeric(),
        };
        term.extend(source.nfkd().filter(is_kept).flat_map(char::to_lowercase).take(TERM_BYTES));
    }
    stem(term);
}

/// Gives "retry", "retries", "retried" and "retrying" one form. It need not be a word.
fn stem(term: &mut String) {
    let word = match term.as_bytes() {
        word @ [.., b's' | b'u', b's'] => word,
        [word @ .., b's'] if word.len() >= 3 => word,
        word => word,
    };
    let word = match word {
        [.., b'e', b'e', b'd'] => word,
        [stem @ .., b'i', b'n', b'g'] | [stem @ .., b'e', b'd'] if stem.len() >= 3 => stem,
        _ => word,
    };
    let word = word.strip_suffix(b"e").filter(|stem| stem.len() >= 3).unwrap_or(word);
    let (length, ending) = match *word {
        [_, _, .., b'y'] => (word.len() - 1, Some('i')),
        [_, _, .., before, last @ b'a'..=b'z'] if before == last => (word.len() - 1, None),
        _ => (word.len(), None),
    };
    term.truncate(length);
    term.extend(ending);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        let mut terms = Vec::new();
        visit_terms(text, |term| terms.push(term.text.to_owned()));
        terms.join(" ")
    }

    #[test]
    fn pieces_that_touch_are_also_terms_together() {
        assert_eq!(terms("src/log.rs"), "src log srclog rs logr");
        assert_eq!(terms("HTTPClient URLs"), "http client httpclient url");
        assert_eq!(terms("v1.2, E0308"), "v1 2 v1_2 e0308");
        assert_eq!(terms("用read_all读取"), "用 read all readal 读 取 读取");
    }

    #[test]
    fn spellings_of_one_thing_have_the_same_terms() {
        for spellings in [
            &["getUserById", "get_user_by_id", "GET_USER_BY_ID"][..],
            &["retry", "retries", "retried", "Retrying"],
            &["cache", "caches", "cached", "caching"],
            &["stop", "stopped", "stopping"],
            &["Größe", "große", "gro\u{308}ße"],
        ] {
            for spelling in spellings {
                assert_eq!(terms(spelling), terms(spellings[0]), "{spelling}");
            }
        }
    }
}
