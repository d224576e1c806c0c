//! A selection among rows, which is kept in sight.

use std::cmp::Reverse;
use std::ops::Range;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use loompad_display::Line;
use loompad_display::style::BOLD;
use ratatui::layout::Rect;

use super::Canvas;
use crate::actions::Motion;

#[derive(Default)]
pub struct List {
    pub selected: usize,
    top: usize,
    page: usize,
}

impl List {
    pub fn go(&mut self, motion: Motion, length: usize) {
        let wanted = match motion {
            Motion::Up => self.selected.saturating_sub(1),
            Motion::Down => self.selected + 1,
            Motion::PageUp => self.selected.saturating_sub(self.page),
            Motion::PageDown => self.selected + self.page,
            Motion::Top => 0,
            Motion::Bottom => length,
        };
        self.selected = wanted.min(length.saturating_sub(1));
    }

    /// Moves for the keys that leave a text field alone. Returns whether this was one.
    pub fn go_beside_field(&mut self, key: &str, length: usize) -> bool {
        match key {
            "up" | "ctrl+p" => self.selected = (self.selected + length.max(1) - 1) % length.max(1),
            "down" | "ctrl+n" => self.selected = (self.selected + 1) % length.max(1),
            "pgup" => self.go(Motion::PageUp, length),
            "pgdn" => self.go(Motion::PageDown, length),
            _ => return false,
        }
        true
    }

    /// The items to show, where there is room for `page` of them.
    pub fn window(&mut self, length: usize, page: usize) -> Range<usize> {
        self.page = page.max(1);
        self.selected = self.selected.min(length.saturating_sub(1));
        let least = (self.selected + 1).saturating_sub(self.page);
        self.top = self.top.min(length.saturating_sub(self.page)).clamp(least, self.selected);
        self.top..length.min(self.top + self.page)
    }

    /// `row` is given an index and the width, for the rows that are in sight.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        length: usize,
        row: impl Fn(usize, usize) -> Line,
    ) {
        let width = area.width.saturating_sub(2).into();
        let shown = self.window(length, area.height.into());
        canvas.lines(area, shown.map(|index| marked(row(index, width), index == self.selected)));
    }
}

/// The selection is a mark and a weight, which need no colour.
pub fn marked(line: Line, is_selected: bool) -> Line {
    match is_selected {
        true => Line::new(BOLD, "› ").then(&line.restyle(|style| match style.get_effects() {
            effects if effects.contains(anstyle::Effects::DIMMED) => style,
            _ => style.bold(),
        })),
        false => Line::spaces(2).then(&line),
    }
}

/// The indices of the texts that have the typed letters in order, the best match first.
pub fn fuzzy(typed: &str, texts: &[impl AsRef<str>]) -> Vec<usize> {
    let matcher = SkimMatcherV2::default();
    let rank = |(index, text): (usize, &str)| {
        Some((text != typed, Reverse(matcher.fuzzy_match(text, typed)?), index))
    };
    let mut found: Vec<_> = texts.iter().map(AsRef::as_ref).enumerate().filter_map(rank).collect();
    found.sort_unstable();
    found.into_iter().map(|(.., index)| index).collect()
}
