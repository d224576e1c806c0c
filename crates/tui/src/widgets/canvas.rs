//! The screen of one frame. It takes only [`Line`]s, whose text cannot act on a terminal.

use anstyle::Effects;
use loompad_display::Line;
use loompad_display::style::{DIM, Style};
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Modifier};
use ratatui::widgets::{Block, BorderType, Clear, Widget};

const MODIFIERS: [(Effects, Modifier); 6] = [
    (Effects::BOLD, Modifier::BOLD),
    (Effects::DIMMED, Modifier::DIM),
    (Effects::ITALIC, Modifier::ITALIC),
    (Effects::UNDERLINE, Modifier::UNDERLINED),
    (Effects::INVERT, Modifier::REVERSED),
    (Effects::STRIKETHROUGH, Modifier::CROSSED_OUT),
];

pub struct Canvas<'a> {
    buffer: &'a mut Buffer,
    has_colour: bool,
    /// Hidden unless something is being typed.
    pub cursor: Option<Position>,
}

impl<'a> Canvas<'a> {
    pub fn new(buffer: &'a mut Buffer, has_colour: bool) -> Self {
        Self { buffer, has_colour, cursor: None }
    }

    pub fn area(&self) -> Rect {
        self.buffer.area
    }

    /// From the top down, each clipped to the area.
    pub fn lines(&mut self, area: Rect, lines: impl IntoIterator<Item = Line>) {
        for (row, line) in area.intersection(self.area()).rows().zip(lines) {
            let mut x = row.x;
            for (style, text) in line.clip(row.width.into()).spans() {
                let room = usize::from(row.right() - x);
                x = self.buffer.set_stringn(x, row.y, text, room, self.style(style)).0;
            }
        }
    }

    pub fn line(&mut self, area: Rect, line: Line) {
        self.lines(area, [line]);
    }

    /// Clears the area and draws a box around it. Returns the room inside.
    pub fn frame(&mut self, area: Rect, border: Style, title: Line) -> Rect {
        let block = Block::bordered().border_type(BorderType::Rounded);
        self.widget(area, Clear);
        self.widget(area, block.border_style(self.style(border)));
        if !title.is_empty() {
            let title = Line::spaces(1).then(&title.clip(area.width.saturating_sub(6).into()));
            self.line(area.inner(Margin::new(1, 0)), title.then(&Line::spaces(1)));
        }
        area.inner(Margin::new(2, 1))
    }

    /// Puts what has been drawn into the background.
    pub fn fade(&mut self, area: Rect) {
        self.buffer.set_style(area, self.style(DIM));
    }

    pub fn rule(&mut self, area: Rect) {
        self.line(area, Line::new(DIM, "─".repeat(area.width.into())));
    }

    pub(super) fn widget(&mut self, area: Rect, widget: impl Widget) {
        let area = area.intersection(self.area());
        if !area.is_empty() {
            widget.render(area, self.buffer);
        }
    }

    fn style(&self, style: Style) -> ratatui::style::Style {
        let colour = match style.get_fg_color().filter(|_| self.has_colour) {
            Some(anstyle::Color::Ansi(colour)) => Color::Indexed(colour as u8),
            Some(anstyle::Color::Ansi256(colour)) => Color::Indexed(colour.0),
            Some(anstyle::Color::Rgb(_)) | None => Color::Reset,
        };
        let used = MODIFIERS.iter().filter(|(effect, _)| style.get_effects().contains(*effect));
        let modifiers = used.fold(Modifier::empty(), |all, (_, modifier)| all | *modifier);
        ratatui::style::Style::reset().fg(colour).add_modifier(modifiers)
    }
}

/// Takes rows off the top of an area, as many as it has.
pub fn cut_top(area: &mut Rect, rows: usize) -> Rect {
    let height = rows.min(area.height.into()) as u16;
    let part = Rect { height, ..*area };
    (area.y, area.height) = (area.y + height, area.height - height);
    part
}

pub fn cut_bottom(area: &mut Rect, rows: usize) -> Rect {
    let height = rows.min(area.height.into()) as u16;
    area.height -= height;
    Rect { y: area.bottom(), height, ..*area }
}

pub fn cut_left(area: &mut Rect, columns: usize) -> Rect {
    let width = columns.min(area.width.into()) as u16;
    let part = Rect { width, ..*area };
    (area.x, area.width) = (area.x + width, area.width - width);
    part
}

/// One part at each end of a row. The left one gives way, down to a third of the row.
pub fn spread(left: Line, right: Line, width: usize) -> Line {
    let right = right.clip(width.saturating_sub(left.width().min(width / 3) + 2));
    let gap = if right.is_empty() { 0 } else { 2 };
    let left = left.clip(width.saturating_sub(right.width() + gap));
    let spaces = Line::spaces(width.saturating_sub(left.width() + right.width()));
    left.then(&spaces).then(&right)
}
