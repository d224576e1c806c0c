//! Ranks what was said once above what is said all the time.
//!
//! A person has set phrases for errands and reports, as have the bots that they quote. If one
//! such phrase is mistaken for a rule, all its uses are, and together they would fill a packet.

use std::cmp::Reverse;

use loompad_store::Statement;

use super::said::Shown;

/// What a statement loses if all its pairs of words are worn. A clear rule can afford that.
const WORN_OUT: i32 = 50;

/// A correction repeats what it corrects, so a pair is worn only after more uses than one.
const USES: u8 = 2;

/// Two words that are no longer than this are grammar, and no phrase.
const LITTLE_BYTES: usize = 3;

/// Reorders statements that come the weightiest first.
pub fn rank(mut weightiest: Vec<Shown>) -> Vec<Shown> {
    // Pairs are counted by their hashes. With a dozen slots for each, few share one.
    let slots = 1 + 2 * weightiest.iter().map(Shown::bytes).sum::<usize>();
    let mut uses = vec![0_u8; slots];
    for Shown { statement, .. } in &mut weightiest {
        let (mut all, mut worn) = (0, 0);
        for pair in pairs(statement) {
            let uses = &mut uses[pair as usize % slots];
            (all, worn) = (all + 1, worn + i32::from(*uses >= USES));
            *uses = uses.saturating_add(1);
        }
        statement.weight -= WORN_OUT * worn / all.max(1);
    }
    weightiest.sort_by_cached_key(|shown| Reverse(shown.statement.weight));
    weightiest
}

/// A hash for each two neighbouring words of a statement and of what it answers.
fn pairs(Statement { entry, .. }: &Statement) -> impl Iterator<Item = u32> {
    let about = entry.about.as_ref().map_or("", |about| &about.text);
    let tokens = [&*entry.text, about].into_iter().flat_map(str::split_ascii_whitespace);
    let mut previous = None;
    tokens.filter_map(move |token| {
        let word = token.trim_matches(|mark: char| mark.is_ascii_punctuation());
        let (second, is_little) = (hash(word), word.len() <= LITTLE_BYTES);
        let (first, was_little) = previous.replace((second, is_little))?;
        (!(was_little && is_little)).then_some(first.rotate_left(13) ^ second)
    })
}

/// FNV-1a. Figures, paths and identifiers are what varies in a set phrase, so they are all alike.
fn hash(word: &str) -> u32 {
    const EMPTY: u32 = 0x811c_9dc5;
    let hash = word.bytes().try_fold(EMPTY, |hash, byte| match byte {
        b'0'..=b'9' | b'_' | b'/' | b'.' => None,
        _ => Some((hash ^ u32::from(byte.to_ascii_lowercase())).wrapping_mul(0x0100_0193)),
    });
    hash.unwrap_or(EMPTY)
}
