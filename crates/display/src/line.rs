//! Styled text, measured in terminal columns.

use std::fmt::{Display, Write};

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::style::{DIM, PLAIN, Style};
use super::text::harmless;

/// One row of styled text. All text is made harmless on its way in, so any line is safe to print.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    spans: Vec<(Style, String)>,
}

impl Line {
    pub fn new(style: Style, text: impl Display) -> Self {
        Self::default().and(style, text)
    }

    pub fn plain(text: impl Display) -> Self {
        Self::new(PLAIN, text)
    }

    pub fn spaces(width: usize) -> Self {
        Self::plain(" ".repeat(width))
    }

    #[must_use]
    pub fn and(mut self, style: Style, text: impl Display) -> Self {
        self.push(style, text);
        self
    }

    /// Adds the details, dimmed and with a dot before each.
    #[must_use]
    pub fn details(self, details: impl IntoIterator<Item = impl Display>) -> Self {
        details.into_iter().fold(self, |line, detail| line.and(DIM, format_args!(" · {detail}")))
    }

    #[must_use]
    pub fn then(mut self, other: &Self) -> Self {
        other.spans.iter().for_each(|(style, text)| self.append(*style, text));
        self
    }

    pub fn push(&mut self, style: Style, text: impl Display) {
        self.push_str(style, &text.to_string());
    }

    pub fn spans(&self) -> impl Iterator<Item = (Style, &str)> {
        self.spans.iter().map(|(style, text)| (*style, text.as_str()))
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    pub fn width(&self) -> usize {
        let width = |(_, span): &(Style, String)| match span.is_ascii() {
            true => span.len(),
            false => span.graphemes(true).map(UnicodeWidthStr::width).sum(),
        };
        self.spans.iter().map(width).sum()
    }

    #[must_use]
    pub fn restyle(mut self, change: impl Fn(Style) -> Style) -> Self {
        self.spans.iter_mut().for_each(|(style, _)| *style = change(*style));
        self
    }

    #[must_use]
    pub fn trim_end(mut self) -> Self {
        while let Some((_, span)) = self.spans.last_mut() {
            span.truncate(span.trim_end_matches(' ').len());
            if !span.is_empty() {
                break;
            }
            self.spans.pop();
        }
        self
    }

    /// As much as fits in `width`, with an ellipsis if that is not all.
    #[must_use]
    pub fn clip(self, width: usize) -> Self {
        if self.is_surely_within(width) {
            return self;
        }
        let glyphs: Vec<_> = self.glyphs().take(width.saturating_add(1)).collect();
        if fitting(&glyphs, width) == glyphs.len() && glyphs.len() <= width {
            return self;
        }
        Self::from_glyphs(&glyphs[..fitting(&glyphs, width.saturating_sub(1))]).and(DIM, '…')
    }

    /// Breaks between words, or between wide characters, whose scripts have no spaces.
    pub fn wrap(&self, width: usize) -> Vec<Self> {
        self.split(width, |rest, fit| {
            let end = (1..=fit).rev().find(|&at| rest[at - 1].may_precede_break(&rest[at]));
            let (row, rest) = rest.split_at(end.unwrap_or(fit));
            let spaces = rest.iter().take_while(|glyph| glyph.is_space()).count();
            (without_trailing_spaces(row), &rest[spaces..])
        })
    }

    /// Wraps a line of code, whose later rows are indented beyond its first.
    pub fn wrap_indented(&self, width: usize) -> Vec<Self> {
        if self.is_surely_within(width) || self.width() <= width {
            return vec![self.clone()];
        }
        let glyphs: Vec<_> = self.glyphs().collect();
        let indent = glyphs.iter().take_while(|glyph| glyph.is_space()).count().min(width / 3);
        let rows = Self::from_glyphs(&glyphs[indent..]).wrap(width.saturating_sub(indent + 2));
        let indents = [indent].into_iter().chain(std::iter::repeat(indent + 2));
        indents.zip(&rows).map(|(indent, row)| Self::spaces(indent).then(row)).collect()
    }

    /// Breaks at the last column, and keeps every space.
    pub fn fold(&self, width: usize) -> Vec<Self> {
        self.split(width, |rest, fit| rest.split_at(fit))
    }

    fn split(
        &self,
        width: usize,
        cut: impl for<'a> Fn(Glyphs<'a>, usize) -> (Glyphs<'a>, Glyphs<'a>),
    ) -> Vec<Self> {
        if self.is_surely_within(width) {
            return vec![self.clone()];
        }
        let glyphs: Vec<_> = self.glyphs().collect();
        let (mut rows, mut rest) = (Vec::new(), glyphs.as_slice());
        loop {
            let fit = fitting(rest, width).max(1);
            let row;
            (row, rest) = if fit < rest.len() { cut(rest, fit) } else { (rest, &[][..]) };
            rows.push(Self::from_glyphs(row));
            if rest.is_empty() {
                return rows;
            }
        }
    }

    pub fn paint(&self, styled: bool) -> String {
        let mut painted = String::new();
        for (style, text) in &self.spans {
            match styled {
                true => _ = write!(painted, "{style}{text}{style:#}"),
                false => painted.push_str(text),
            }
        }
        painted
    }

    /// No character takes more columns than bytes, so most lines need not be measured.
    fn is_surely_within(&self, width: usize) -> bool {
        self.spans.iter().map(|(_, text)| text.len()).sum::<usize>() <= width
    }

    fn push_str(&mut self, style: Style, text: &str) {
        let text = harmless(text);
        if text.contains('\t') || text.contains('\n') {
            return self.append(style, &text.replace('\t', "    ").replace('\n', " "));
        }
        self.append(style, &text);
    }

    fn append(&mut self, style: Style, text: &str) {
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some((last, span)) if *last == style => span.push_str(text),
            _ => self.spans.push((style, text.to_owned())),
        }
    }

    fn glyphs(&self) -> impl Iterator<Item = Glyph<'_>> {
        self.spans.iter().flat_map(|(style, span)| {
            span.graphemes(true).map(|text| Glyph { style: *style, text, width: text.width() })
        })
    }

    fn from_glyphs(glyphs: Glyphs) -> Self {
        let mut line = Self::default();
        glyphs.iter().for_each(|glyph| line.append(glyph.style, glyph.text));
        line
    }
}

/// The lines as the terminal takes them, each with its newline.
pub fn paint(lines: &[Line], styled: bool) -> String {
    lines.iter().map(|line| line.paint(styled) + "\n").collect()
}

/// Text of any number of lines, wrapped beside a marker.
pub fn beside(marker: &Line, style: Style, text: &str, width: usize) -> Vec<Line> {
    let room = width.saturating_sub(marker.width());
    hang(marker, text.lines().flat_map(|row| Line::new(style, row).wrap(room)))
}

/// A remark in passing.
pub fn note(text: &str, width: usize) -> Vec<Line> {
    beside(&Line::new(DIM, "· "), DIM, text, width)
}

/// Puts a marker before the first line, and indents the others to match.
pub fn hang(marker: &Line, lines: impl IntoIterator<Item = Line>) -> Vec<Line> {
    let indent = Line::spaces(marker.width());
    let place = |(index, line): (usize, Line)| match index {
        0 => marker.clone().then(&line),
        _ if line.is_empty() => line,
        _ => indent.clone().then(&line),
    };
    lines.into_iter().enumerate().map(place).collect()
}

/// What the reader sees as one character.
struct Glyph<'a> {
    style: Style,
    text: &'a str,
    width: usize,
}

type Glyphs<'a> = &'a [Glyph<'a>];

impl Glyph<'_> {
    fn is_space(&self) -> bool {
        self.text == " "
    }

    fn may_precede_break(&self, next: &Self) -> bool {
        let closes = "、。，：；！？）」』".contains(next.text);
        !self.is_space() && !closes && (next.is_space() || self.width > 1 || next.width > 1)
    }
}

/// How many of the first glyphs fit in `width`.
fn fitting(glyphs: Glyphs, width: usize) -> usize {
    let mut used = 0;
    let fits = |glyph: &&Glyph| {
        used += glyph.width;
        used <= width
    };
    glyphs.iter().take_while(fits).count()
}

fn without_trailing_spaces(glyphs: Glyphs) -> Glyphs {
    &glyphs[..glyphs.iter().rposition(|glyph| !glyph.is_space()).map_or(0, |last| last + 1)]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::plain;

    #[test]
    fn wraps_at_spaces_and_between_wide_characters() {
        let line = Line::plain("one two three averyveryverylongword 日本語の文章です。続き");
        insta::assert_snapshot!(plain(&line.wrap(10)), @r"
        one two
        three
        averyveryv
        erylongwor
        d 日本語の
        文章です。
        続き
        ");
    }

    #[test]
    fn a_line_of_code_goes_on_below_its_own_start() {
        let rows = Line::plain("  let sum = one + two;").wrap_indented(16);
        assert_eq!(plain(&rows), "  let sum =\n    one + two;\n");
    }

    #[test]
    fn clipping_counts_columns() {
        assert_eq!(Line::plain("日本語です").clip(6).paint(false), "日本…");
        assert_eq!(Line::plain("日本語").clip(6).paint(false), "日本語");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rows_fit_and_lose_nothing(text in "[ab 語。\u{301}👍]{0,60}", width in 2..20_usize) {
            let line = Line::plain(&text);
            let (wrapped, folded) = (line.wrap(width), line.fold(width));
            prop_assert!(wrapped.iter().chain(&folded).all(|row| row.width() <= width));
            prop_assert_eq!(plain(&wrapped).replace([' ', '\n'], ""), text.replace(' ', ""));
            prop_assert_eq!(plain(&folded).replace('\n', ""), text);
            prop_assert!(line.clip(width).width() <= width);
        }

        #[test]
        fn spans_are_measured_and_trimmed_as_their_glyphs_are(parts in ["[a \t語\u{301}]{0,4}"; 3]) {
            let line = Line::plain(&parts[0]).and(DIM, &parts[1]).and(PLAIN, &parts[2]);
            let glyphs: Vec<_> = line.glyphs().collect();
            prop_assert_eq!(line.width(), glyphs.iter().map(|glyph| glyph.width).sum::<usize>());
            let trimmed = Line::from_glyphs(without_trailing_spaces(&glyphs));
            prop_assert_eq!(line.trim_end(), trimmed);
        }
    }
}
