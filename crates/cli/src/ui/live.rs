//! The bottom of the screen, where text that may still change is redrawn in place.

use std::fmt::Write;

use super::line::{Line, paint};
use super::out;

const NO_WRAP: &str = "\x1b[?7l";
const WRAP: &str = "\x1b[?7h";
const ERASE_BELOW: &str = "\x1b[J";

/// Rows on standard output, with the cursor below them. Clear them before printing anything else.
#[derive(Default)]
pub struct Live {
    rows: Vec<Line>,
}

impl Live {
    pub fn show(&mut self, rows: Vec<Line>) {
        out().write(&self.replace(rows, out().height()));
    }

    pub fn clear(&mut self) {
        if !self.rows.is_empty() {
            self.show(Vec::new());
        }
    }

    /// What to write to put `rows` in place of the last ones.
    fn replace(&mut self, mut rows: Vec<Line>, height: usize) -> String {
        // The cursor cannot reach a row that has scrolled away, so the first ones wait unseen.
        rows.drain(..rows.len().saturating_sub(height.saturating_sub(1)));
        let same = self.rows.iter().zip(&rows).take_while(|(old, new)| old == new).count();

        let mut update = String::new();
        if let stale @ 1.. = self.rows.len() - same {
            // Erasing all from the top corner would make some terminals keep a copy in history.
            _ = write!(update, "\x1b[{stale}A\r\x1b[K\n{ERASE_BELOW}\x1b[A");
        }
        if same < rows.len() {
            // A row that wrapped would spoil the count, and terminals differ on emoji widths.
            _ = write!(update, "{NO_WRAP}{}{WRAP}", paint(&rows[same..], true));
        }
        self.rows = rows;
        update
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::mem::ManuallyDrop;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::ui::seeded())]

        #[test]
        fn only_the_last_frame_remains(frames in vec(vec("[ab]{1,3}", 0..9), 1..6)) {
            let [rows, columns] = [6, 20].map(|size| size.try_into().unwrap());
            let mut terminal = vt100::Parser::new(rows, columns, 100);
            let mut live = ManuallyDrop::new(Live::default());
            for frame in &frames {
                let update = live.replace(frame.iter().map(Line::plain).collect(), 6);
                terminal.process(update.replace('\n', "\r\n").as_bytes());
            }
            let last = frames.last().unwrap();
            terminal.screen_mut().set_scrollback(100);
            prop_assert_eq!(terminal.screen().contents(), last[last.len().saturating_sub(5)..].join("\n"));
        }
    }
}
