//! A box that asks for some text.

use loompad_display::Line;
use loompad_display::style::{BOLD, PLAIN};
use ratatui::layout::Rect;

use super::{Canvas, Field, cut_bottom};
use crate::composer::{Draft, fold};
use crate::intent::Intent;

pub struct Prompt {
    title: String,
    pub field: Field,
    /// Those that the field has labels for.
    pastes: Vec<String>,
    submit: Box<dyn FnOnce(String) -> Intent>,
}

impl Prompt {
    pub fn new<T: Into<Intent>>(
        title: impl ToString,
        text: &str,
        submit: impl FnOnce(String) -> T + 'static,
    ) -> Self {
        let submit = Box::new(|text| submit(text).into());
        let Draft { text, pastes, .. } = Draft::of(text.to_owned());
        Self { title: title.to_string(), field: Field::new(&text), pastes, submit }
    }

    pub fn paste(&mut self, text: &str) {
        self.field.insert(&fold(text, &mut self.pastes));
    }

    /// A blank one does nothing.
    pub fn submit(self) -> Intent {
        match (Draft { text: self.field.text(), pastes: self.pastes, ..Draft::default() }).whole() {
            text if text.trim().is_empty() => Intent::Nothing,
            text => (self.submit)(text),
        }
    }

    /// Takes its rows off the bottom of the area.
    pub fn draw(&self, canvas: &mut Canvas, area: &mut Rect) {
        let rows = self.field.height(area.width.saturating_sub(4));
        let place = cut_bottom(area, rows.min((area.height / 2).max(1).into()) + 2);
        let inside = canvas.frame(place, PLAIN, Line::new(BOLD, &self.title));
        self.field.draw(canvas, inside, "");
    }
}
