//! Text of any length, to be read a screen at a time.

use loompad_display::Line;
use ratatui::layout::Rect;

use super::{Canvas, Scroll};

/// A longer line is shown as several, so that no frame has to wrap megabytes.
const LINE_BYTES: usize = 4_000;

#[derive(Default)]
pub struct Pager {
    text: String,
    starts: Vec<usize>,
    pub scroll: Scroll,
}

impl Pager {
    /// It keeps its place.
    pub fn load(&mut self, text: String) {
        self.starts.clear();
        let mut start = 0;
        while start < text.len() {
            self.starts.push(start);
            let most = &text[start..text.floor_char_boundary(start + LINE_BYTES)];
            start += most.find('\n').map_or(most.len(), |newline| newline + 1);
        }
        self.text = text;
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Each is a block of the scroll. One without its newline goes on in the next.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        (0..self.starts.len()).map(|index| line(&self.text, &self.starts, index))
    }

    /// `look` turns a line and its index into rows of the given width.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        look: impl Fn(&str, usize, usize) -> Vec<Line>,
    ) {
        let Self { text, starts, scroll } = self;
        let mut render = |index| {
            look(line(text, starts, index).trim_end_matches('\n'), index, area.width.into()).into()
        };
        let layout = scroll.lay_out(starts.len(), area.height.into(), &mut render);
        canvas.lines(area, layout.rows.into_iter().map(|(_, row)| row));
    }
}

fn line<'a>(text: &'a str, starts: &[usize], index: usize) -> &'a str {
    let end = starts.get(index + 1).copied().unwrap_or(text.len());
    &text[starts[index]..end]
}
