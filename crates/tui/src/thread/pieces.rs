//! Cuts a long text into pieces that are rendered apart, so that a frame's work is bounded.
//!
//! A cut depends only on the text before it and a little beyond, so a reply is cut in the same
//! places whether it streams or comes whole.

use std::ops::Range;

use loompad_display::markdown;

/// How far to look for the end of a block. One that is longer than all of these is cut within.
const REACHES: [usize; 4] = [1_000, 2_000, 4_000, 6_000];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Piece {
    pub range: Range<usize>,
    /// If it carries on a block that was cut, what opens that again: a fence or a table's head.
    pub reopening: Option<String>,
}

impl Piece {
    pub fn source(&self, text: &str) -> String {
        [self.reopening.as_deref().unwrap_or_default(), &text[self.range.clone()]].concat()
    }

    /// This piece stretched to the end of the text, and cut as often as that needs.
    pub fn grow(self, text: &str) -> Vec<Self> {
        let mut pieces = vec![Self { range: self.range.start..text.len(), ..self }];
        while let Some(last) = pieces.last_mut()
            && let Some((end, reopening)) = last.cut(text)
        {
            last.range.end = end;
            pieces.push(Self { range: end..text.len(), reopening });
        }
        pieces
    }

    fn cut(&self, text: &str) -> Option<(usize, Option<String>)> {
        let (start, opening) = (self.range.start, self.reopening.as_deref().unwrap_or_default());
        let mut source = String::new();
        for reach in REACHES {
            if self.range.len() <= reach {
                return None;
            }
            source = [opening, &text[start..text.floor_char_boundary(start + reach)]].concat();
            if let length @ 1.. = markdown::settled_len(&source).saturating_sub(opening.len()) {
                return Some((start + length, None));
            }
        }
        let length = weakest_point(&source[opening.len()..]);
        Some((start + length, Some(reopening(&source[..opening.len() + length]))))
    }
}

/// Before a line that is not indented, as a list's item is, or else after a line or a word.
fn weakest_point(text: &str) -> usize {
    let starts = || text.rmatch_indices('\n').map(|(at, _)| at + 1);
    let unindented = starts().find(|&at| text[at..].starts_with(|c: char| !c.is_whitespace()));
    let points = [unindented, starts().next(), text.rfind(' ').map(|at| at + 1)];
    points.into_iter().flatten().find(|&at| at > text.len() / 2).unwrap_or(text.len())
}

fn reopening(block: &str) -> String {
    let lines: Vec<_> = block.split_inclusive('\n').skip_while(|it| it.trim().is_empty()).collect();
    let is_fence = |line: &str| ["```", "~~~"].iter().any(|it| line.trim_start().starts_with(it));
    let is_rule = |line: &str| line.contains('-') && line.chars().all(|c| "|-: \r\n".contains(c));
    let opening = match lines[..] {
        [first, ref rest @ ..] if is_fence(first) && !rest.iter().any(|it| closes(first, it)) => {
            first.to_owned()
        }
        [head, rule, ..] if head.contains('|') && is_rule(rule) => [head, rule].concat(),
        _ => String::new(),
    };
    Some(opening).filter(|it| it.ends_with('\n') && it.len() < REACHES[0]).unwrap_or_default()
}

fn closes(fence: &str, line: &str) -> bool {
    let marks = fence.trim().trim_end_matches(|c| !"`~".contains(c));
    line.trim().starts_with(marks) && line.trim().chars().all(|c| marks.starts_with(c))
}

#[cfg(test)]
mod tests {
    use loompad_display::plain;
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    #[test]
    fn a_block_of_code_that_is_cut_reads_as_one() {
        let code: String = (0..2_000).map(|n| format!("# step *{n}*\n")).collect();
        let text = format!("```sh\n{code}```\n");
        let pieces = Piece::default().grow(&text);
        let rows: Vec<_> =
            pieces.iter().flat_map(|it| markdown::render(&it.source(&text), 40)).collect();
        assert!(pieces.len() > 3);
        assert_eq!(plain(&rows), plain(&markdown::render(&text, 40)));
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(40))]

        #[test]
        fn pieces_are_small_and_whole_however_the_text_arrives(
            parts in vec((select(vec!["word ", "語", "\n", "\n\n", "```\n", "- a\n", "|a|\n|-|\n"]), 1..900_usize), 0..12),
        ) {
            let (mut text, mut streamed) = (String::new(), vec![Piece::default()]);
            for (part, times) in parts {
                text.push_str(&part.repeat(times));
                let last = streamed.pop().unwrap();
                streamed.extend(last.grow(&text));
            }
            prop_assert_eq!(&streamed, &Piece::default().grow(&text));
            prop_assert!(streamed.iter().all(|piece| piece.range.len() <= 6_000));
            prop_assert_eq!(streamed.iter().map(|it| &text[it.range.clone()]).collect::<String>(), text.clone());
        }
    }
}
