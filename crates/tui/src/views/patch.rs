//! A patch, with the list of its files.

use loompad_display::line::hang;
use loompad_display::style::{BOLD, DIM, PLAIN};
use loompad_display::{Line, changes, work};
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
    /// One for each of its lines.
    parts: Vec<Part>,
    /// The user is scrolling, so the selected file is the one at the top of the screen.
    is_scrolled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Title,
    /// What git says of a file before its first hunk.
    Header,
    /// The line that begins a hunk.
    Hunk,
    /// With its number in the new file, unless it was removed from the old.
    Code(Option<u32>),
    /// More of a very long line.
    Rest,
}

impl Patch {
    /// Takes the patch out of the diff.
    pub fn load(&mut self, diff: &mut Diff) {
        self.pager.load(std::mem::take(&mut diff.patch));
        self.parts = parts(self.pager.lines());
        let titles = self.parts.iter().enumerate().filter(|(_, part)| **part == Part::Title);
        self.sections = titles.map(|(index, _)| index).collect();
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
        self.pager
            .draw(canvas, area, |line, index, width| rows(line, self.parts[index], index, width));
        if self.is_scrolled {
            let begun =
                self.sections.partition_point(|start| *start <= self.pager.scroll.top.block);
            self.list.selected = begun.saturating_sub(1);
        }
        self.list.draw(canvas, list, self.files.len(), |index, _| self.files[index].clone());
    }
}

fn parts<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Part> {
    let (mut next_number, mut is_cut) = (None::<u32>, false);
    let part = |line: &str| match next_number {
        _ if std::mem::replace(&mut is_cut, !line.ends_with('\n')) => Part::Rest,
        _ if changes::begins_file(line) => {
            next_number = None;
            Part::Title
        }
        _ if line.starts_with("@@") => {
            let start = line.split('+').nth(1).and_then(|range| range.split([',', ' ']).next());
            next_number = Some(start.and_then(|start| start.parse().ok()).unwrap_or(1));
            Part::Hunk
        }
        None => Part::Header,
        Some(_) if line.starts_with(['-', '\\']) => Part::Code(None),
        Some(number) => Part::Code(next_number.replace(number + 1)),
    };
    lines.map(part).collect()
}

fn rows(line: &str, part: Part, index: usize, width: usize) -> Vec<Line> {
    let beside = |margin: &str, text: Line| {
        hang(&Line::new(DIM, format_args!("{margin:>5} ")), text.fold(width.saturating_sub(6)))
    };
    match part {
        Part::Title => {
            // The title names the file twice, as `a/PATH b/PATH`.
            let names = line.splitn(3, ' ').last().unwrap_or_default();
            let path = names.get(names.len().div_ceil(2)..).unwrap_or(names).replacen("b/", "", 1);
            let gap = (index > 0).then(Line::default);
            gap.into_iter().chain(Line::new(BOLD.underline(), path).fold(width)).collect()
        }
        Part::Header if line.starts_with("--- ") || line.starts_with("+++ ") => Vec::new(),
        Part::Header => beside("", Line::new(DIM, line)),
        Part::Hunk if line.contains(" +1,") || line.contains(" +1 ") => Vec::new(),
        Part::Hunk => beside("⋮", Line::default()),
        Part::Code(number) => {
            let style = if line.starts_with(' ') { PLAIN } else { work::diff_style(line) };
            beside(&number.map(|it| it.to_string()).unwrap_or_default(), Line::new(style, line))
        }
        Part::Rest => beside("", Line::plain(line)),
    }
}
