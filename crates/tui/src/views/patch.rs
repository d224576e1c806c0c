//! A patch, with the list of its files.

use loompad_display::style::DIM;
use loompad_display::{Line, changes};
use loompad_protocol::Diff;
use ratatui::layout::Rect;

use crate::actions::Action;
use crate::intent::Intent;
use crate::widgets::{Canvas, List, Pager, Spot, cut_left, cut_top};

/// From this width on, the files stand beside the patch.
const WIDE: u16 = 120;
const FILES_SHOWN: usize = 5;

#[derive(Default)]
pub struct Patch {
    files: Vec<Line>,
    list: List,
    /// The line at which each file begins.
    sections: Vec<usize>,
    pager: Pager,
    /// The user is scrolling, so the selected file is the one at the top of the screen.
    is_scrolled: bool,
}

impl Patch {
    /// Takes the patch out of the diff.
    pub fn load(&mut self, diff: &mut Diff) {
        self.pager.load(std::mem::take(&mut diff.patch));
        let starts = self.pager.lines().enumerate().filter(|(_, line)| changes::begins_file(line));
        self.sections = starts.map(|(index, _)| index).collect();
        // As the patch has them.
        diff.files.sort_by(|one, other| one.path.cmp(&other.path));
        self.files = changes::files(&diff.files, diff.more);
    }

    pub fn act(&mut self, action: Action) -> Option<Intent> {
        let file = match action {
            Action::Copy => return Some(Intent::Copy(self.pager.text().to_owned())),
            Action::Right => self.list.selected + 1,
            Action::Left => self.list.selected.saturating_sub(1),
            Action::Move(motion) => {
                self.pager.scroll.go(motion);
                self.is_scrolled = true;
                return None;
            }
            _ => return None,
        };
        self.pager.scroll.to(Spot::at(*self.sections.get(file)?));
        (self.list.selected, self.is_scrolled) = (file, false);
        None
    }

    pub fn draw(&mut self, canvas: &mut Canvas, mut area: Rect) {
        let list = if area.width >= WIDE {
            let columns = usize::from(area.width / 3).min(56);
            canvas.rule(cut_top(&mut area, 1));
            let list = cut_left(&mut area, columns);
            canvas.lines(cut_left(&mut area, 3), std::iter::repeat(Line::new(DIM, " │")));
            list
        } else {
            let list = cut_top(&mut area, self.files.len().min(FILES_SHOWN));
            canvas.rule(cut_top(&mut area, 1));
            list
        };
        self.pager.draw(canvas, area, |line, width| {
            changes::patch(line).iter().flat_map(|row| row.fold(width)).collect()
        });
        if self.is_scrolled {
            let begun =
                self.sections.partition_point(|start| *start <= self.pager.scroll.top.block);
            self.list.selected = begun.saturating_sub(1);
        }
        self.list.draw(canvas, list, self.files.len(), |index, _| self.files[index].clone());
    }
}
