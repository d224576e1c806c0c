//! Rows in columns that fit the screen.

use pulldown_cmark::Alignment;

use super::line::Line;
use super::style::DIM;

const GAP: usize = 2;

/// Below this, a column would be harder to read than a table that overflows.
const NARROWEST: usize = 4;

#[derive(Default)]
pub struct Table {
    /// Shown above a rule, if there is one.
    pub header: Vec<Line>,
    pub rows: Vec<Vec<Line>>,
    /// By column. The default is left.
    pub alignments: Vec<Alignment>,
}

impl Table {
    pub fn new(rows: impl IntoIterator<Item = impl Into<Vec<Line>>>) -> Self {
        Self { rows: rows.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The widest columns give way first, and their cells wrap. Empty columns are left out.
    pub fn render(&self, width: usize) -> Vec<Line> {
        let widths = self.column_widths(width);
        let mut lines = Vec::new();
        if !self.header.is_empty() {
            let rule: Vec<_> = widths.iter().map(|&w| Line::new(DIM, "─".repeat(w))).collect();
            lines.extend([&self.header, &rule].into_iter().flat_map(|row| self.row(row, &widths)));
        }
        lines.extend(self.rows.iter().flat_map(|row| self.row(row, &widths)));
        lines
    }

    fn column_widths(&self, width: usize) -> Vec<usize> {
        let rows = || self.rows.iter().chain([&self.header]);
        let columns = rows().map(Vec::len).max().unwrap_or(0);
        let widest = |column| rows().filter_map(|row| row.get(column)).map(Line::width).max();
        let wanted: Vec<usize> = (0..columns).filter_map(widest).collect();

        let capped = |cap: usize| wanted.iter().map(move |&wanted| wanted.min(cap));
        let total = |cap| capped(cap).filter(|&w| w > 0).map(|w| w + GAP).sum::<usize>();
        let most = wanted.iter().copied().max().unwrap_or(0).min(width);
        let cap = (NARROWEST..=most).rev().find(|&cap| total(cap) - GAP <= width);
        capped(cap.unwrap_or(NARROWEST)).collect()
    }

    fn row(&self, cells: &[Line], widths: &[usize]) -> Vec<Line> {
        let cells: Vec<_> = cells.iter().zip(widths).map(|(cell, &w)| cell.wrap(w)).collect();
        let mut lines = vec![Line::default(); cells.iter().map(Vec::len).max().unwrap_or(0)];
        for (column, cell) in cells.iter().enumerate().filter(|(column, _)| widths[*column] > 0) {
            for (index, line) in lines.iter_mut().enumerate() {
                let text = cell.get(index).cloned().unwrap_or_default();
                let spare = widths[column].saturating_sub(text.width());
                let before = match self.alignments.get(column) {
                    Some(Alignment::Right) => spare,
                    Some(Alignment::Center) => spare / 2,
                    _ => 0,
                };
                let padded =
                    Line::spaces(before).then(&text).then(&Line::spaces(spare - before + GAP));
                *line = std::mem::take(line).then(&padded);
            }
        }
        lines.into_iter().map(Line::trim_end).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain;

    #[test]
    fn the_widest_column_wraps_and_an_empty_one_takes_no_room() {
        let rows =
            [["1", "", "a title that is far too long", "claude"], ["12", "", "日本語", "codex"]];
        let table = Table::new(rows.map(|row| row.map(Line::plain)));
        insta::assert_snapshot!(plain(&table.render(28)), @r"
        1   a title that is   claude
            far too long
        12  日本語            codex
        ");
    }
}
