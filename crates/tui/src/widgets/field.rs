//! Text that is being typed, with the editing keys of a shell.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use loompad_display::Line;
use loompad_display::style::DIM;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::widgets::Widget;
use ratatui_textarea::{CursorMove, DataCursor, TextArea, WrapMode};

use super::Canvas;
use crate::actions::key_name;

pub struct Field(TextArea<'static>);

impl Field {
    /// With the cursor at the end.
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::new(text.split('\n').map(str::to_owned).collect());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        // The terminal's own cursor shows an input method where to compose.
        area.set_cursor_style(Style::new());
        area.set_cursor_line_style(Style::new());
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Self(area)
    }

    pub fn text(&self) -> String {
        self.0.lines().join("\n")
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The cursor's line, up to the cursor.
    pub fn before_cursor(&self) -> &str {
        let DataCursor(row, column) = self.0.cursor();
        let line = &self.0.lines()[row];
        line.char_indices().nth(column).map_or(line, |(end, _)| &line[..end])
    }

    pub fn is_on_first_line(&self) -> bool {
        self.0.cursor().0 == 0
    }

    pub fn insert(&mut self, text: &str) {
        self.0.insert_str(text);
    }

    /// Replaces the last bytes before the cursor.
    pub fn replace_end(&mut self, bytes: usize, text: &str) {
        let before = self.before_cursor();
        let chars = before[before.len() - bytes..].chars().count();
        self.0.cancel_selection();
        (0..chars).for_each(|_| self.0.move_cursor(CursorMove::Back));
        self.0.delete_str(chars);
        self.0.insert_str(text);
    }

    /// Returns whether the cursor moved or the text changed.
    pub fn press(&mut self, key: KeyEvent) -> bool {
        let before = self.0.cursor();
        let changed = match key_name(key).as_str() {
            "ctrl+u" => self.0.delete_line_by_head(),
            "ctrl+j" => self.0.insert_str("\n"),
            "alt+left" => self.0.input(KeyEvent::new(KeyCode::Left, KeyModifiers::CONTROL)),
            "alt+right" => self.0.input(KeyEvent::new(KeyCode::Right, KeyModifiers::CONTROL)),
            "ctrl+backspace" => self.0.delete_word(),
            // Most terminals send Ctrl-7 for these.
            "ctrl+_" | "ctrl+/" | "ctrl+7" => self.0.undo(),
            _ => self.0.input(key),
        };
        changed || self.0.cursor() != before
    }

    /// How many rows it takes when it is wrapped.
    pub fn height(&self, width: u16) -> usize {
        let (probe, area) = (Self::new(&self.text()), Rect::new(0, 0, width.max(1), 1));
        probe.0.render(area, &mut Buffer::empty(area));
        probe.0.screen_cursor().row + 1
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect, placeholder: &str) {
        canvas.widget(area, &self.0);
        if self.is_empty() {
            canvas.line(area, Line::new(DIM, placeholder));
        }
        let cursor = self.0.screen_cursor();
        let row = (cursor.row as u16).saturating_sub(self.0.scroll_offset().0);
        let column = cursor.col.min(area.width.into()) as u16;
        canvas.cursor = (!area.is_empty()).then(|| Position::new(area.x + column, area.y + row));
    }
}

/// Terminals paste a line break as a carriage return.
pub fn with_newlines(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
