//! A QR code in a terminal, with two modules to each character.

use anstyle::{Ansi256Color, Color};

use super::Line;
use super::style::Style;

/// The light border that a scanner needs, in modules.
const MARGIN: usize = 4;

/// White on black from outside the 16 colours that a theme can change.
const INK: Style = Ansi256Color(231).on_default().bg_color(Some(Color::Ansi256(Ansi256Color(16))));

/// It draws the light modules, so that without colour it is right on a dark terminal.
pub fn draw(rows: &[String]) -> Vec<Line> {
    let is_dark = |x: usize, y: usize| {
        let row = rows.get(y.checked_sub(MARGIN)?)?;
        Some(*row.as_bytes().get(x.checked_sub(MARGIN)?)? == b'1')
    };
    let cell = |x, y| match [y, y + 1].map(|y| is_dark(x, y).unwrap_or(false)) {
        [false, false] => '█',
        [false, true] => '▀',
        [true, false] => '▄',
        [true, true] => ' ',
    };
    let size = rows.len() + 2 * MARGIN;
    let line = |y| Line::new(INK, (0..size).map(|x| cell(x, y)).collect::<String>());
    (0..size).step_by(2).map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dark_modules_are_left_blank_within_a_light_margin() {
        let lines = draw(&["110", "101", "010"].map(str::to_owned));
        insta::assert_snapshot!(crate::ui::line::paint(&lines, false), @r"
        ███████████
        ███████████
        ████ ▄▀████
        █████▄█████
        ███████████
        ███████████
        ");
    }
}
