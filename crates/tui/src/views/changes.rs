//! What one turn changed in the tree.

use loompad_display::style::{BOLD, WARN};
use loompad_display::words::count;
use loompad_display::{Line, changes};
use loompad_protocol::{Diff, EventId, Undo};
use ratatui::layout::Rect;

use super::patch::Patch;
use super::{View, say};
use crate::actions::{Action, Scope};
use crate::effect::{Order, Query};
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::{Canvas, Item, Menu, cut_top};

const FILES_SHOWN: usize = 5;

#[derive(Default)]
pub struct Changes {
    /// `None` for the last run that changed something.
    of: Option<EventId>,
    /// The changes to go back and forth among, oldest first.
    turns: Vec<EventId>,
    /// Without its patch, which the pager has.
    diff: Option<Diff>,
    patch: Patch,
}

impl Changes {
    pub fn new(of: Option<EventId>, turns: Vec<EventId>) -> Self {
        Self { of, turns, ..Self::default() }
    }

    /// What to ask when an undo finds changes that may be the user's own.
    pub fn doubt(diff: &Diff) -> Menu {
        let unexplained = diff.files.iter().filter(|file| file.unexplained);
        let paths: Vec<_> = unexplained.map(|file| file.path.as_str()).collect();
        let more = paths.len().checked_sub(FILES_SHOWN).filter(|more| *more > 0);
        let note = format!(
            "No edit or command of the agent accounts for the changes to {}{}. They may be yours.",
            paths[..paths.len().min(FILES_SHOWN)].join(", "),
            more.map(|more| format!(" and {more} more")).unwrap_or_default(),
        );
        let undo = |all| Order::Undo(Undo { of: Some(diff.of), unexplained: Some(all) });
        let items = [
            Item::plain("Keep them, and undo the rest", undo(false)),
            Item::plain("Revert them too", undo(true)),
        ];
        Menu::confirm("Nothing is undone yet", note, items)
    }

    fn go_to(&mut self, of: EventId) {
        *self = Self::new(Some(of), std::mem::take(&mut self.turns));
    }
}

impl View for Changes {
    fn scope(&self) -> Scope {
        Scope::Changes
    }

    fn query(&self, _: &Scene) -> Option<Query> {
        Some(Query::Diff(self.of))
    }

    fn take(&mut self, answer: Answer, _: &Scene) {
        match answer {
            Answer::Diff(Diff { earlier: Some(earlier), files, .. })
                if files.is_empty() && self.of.is_none() =>
            {
                self.go_to(earlier);
            }
            Answer::Diff(mut diff) => {
                self.patch.load(&mut diff);
                self.diff = Some(diff);
            }
            _ => {}
        }
    }

    fn act(&mut self, action: Action, _: &Scene) -> Option<Intent> {
        let diff = self.diff.as_ref()?;
        match action {
            Action::Earlier => self.go_to(*self.turns.iter().rfind(|turn| **turn < diff.of)?),
            Action::Later => self.go_to(*self.turns.iter().find(|turn| **turn > diff.of)?),
            Action::Undo if !diff.files.is_empty() => {
                let note = format!(
                    "This reverts {}. Later work is kept, and an undo can be undone.",
                    size(diff)
                );
                let undo = Order::Undo(Undo { of: Some(diff.of), unexplained: None });
                return Some(
                    Menu::confirm("Undo these changes?", note, [Item::plain("Undo them", undo)])
                        .into(),
                );
            }
            _ => return self.patch.act(action),
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, _: &Scene) {
        let Some(diff) = &self.diff else { return };
        if diff.files.is_empty() && diff.untracked.is_empty() {
            return say(canvas, area, "No file has changed.");
        }
        let place = self.turns.iter().position(|turn| *turn == diff.of);
        let place = place.map(|index| format!("{} of {}", index + 1, self.turns.len()));
        let mut heading =
            Line::new(BOLD, size(diff)).details([format!("#{}", diff.of)]).details(place);
        if diff.truncated {
            heading.push(WARN, "  the patch is too long to show whole");
        }
        canvas.line(cut_top(&mut area, 1), heading);
        let warnings = changes::untracked(&diff.untracked);
        canvas.lines(cut_top(&mut area, warnings.len().min(FILES_SHOWN)), warnings);
        self.patch.draw(canvas, area);
    }
}

fn size(diff: &Diff) -> String {
    count(diff.files.len() + diff.more as usize, "file")
}
