//! The table of actions, for reading.

use loompad_display::Line;
use loompad_display::line::hang;
use loompad_display::style::{BOLD, DIM, PLAIN};
use ratatui::layout::Rect;

use super::View;
use crate::actions::{self, Action, Entry, Scope, TABLE};
use crate::effect::Query;
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::{Canvas, Scroll};

const TYPING: [(&str, &str); 4] = [
    ("@", "Complete a file's path"),
    ("/", "Complete a command, Loom's or the agent's own"),
    ("up down", "Recall what you sent before"),
    ("ctrl+a ctrl+e ctrl+w", "Edit as in a shell; ctrl+_ undoes"),
];

pub struct Help {
    /// That which it was opened from comes first.
    scopes: Vec<Scope>,
    scroll: Scroll,
}

impl Help {
    pub fn new(from: Scope) -> Self {
        let mut scopes: Vec<_> = TABLE.iter().map(|entry| entry.scope).collect();
        scopes.dedup();
        scopes.sort_by_key(|scope| *scope != from);
        Self { scopes, scroll: Scroll::default() }
    }
}

impl View for Help {
    fn scope(&self) -> Scope {
        Scope::Reading
    }

    fn query(&self, _: &Scene) -> Option<Query> {
        None
    }

    fn take(&mut self, _: Answer, _: &Scene) {}

    fn act(&mut self, action: Action, _: &Scene) -> Option<Intent> {
        if let Action::Move(motion) = action {
            self.scroll.go(motion);
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, _: &Scene) {
        let render = &mut |index: usize| section(self.scopes[index], area.width.into()).into();
        let layout = self.scroll.lay_out(self.scopes.len(), area.height.into(), render);
        canvas.lines(area, layout.rows.into_iter().map(|(_, line)| line));
    }
}

fn section(scope: Scope, width: usize) -> Vec<Line> {
    let row = |ways: Line, title: &str| {
        let padding = Line::spaces(30_usize.saturating_sub(ways.width()).max(1));
        let ways = Line::spaces(2).then(&ways).then(&padding);
        hang(&ways, Line::new(DIM, title).wrap(width.saturating_sub(ways.width()).max(20)))
    };
    let ways = |entry: &Entry| {
        let command = (!entry.command.is_empty()).then(|| format!("/{}", entry.command));
        let all: Vec<_> = entry.keys().take(2).map(str::to_owned).chain(command).collect();
        Line::new(PLAIN, all.join("  "))
    };
    let typing = TYPING.iter().filter(|_| scope == Scope::Thread);
    let typing = typing.flat_map(|(keys, title)| row(Line::plain(keys), title));
    let scopes = [scope];
    let entries = actions::within(&scopes).flat_map(|entry| row(ways(entry), entry.title));
    [Line::new(BOLD, scope.title())]
        .into_iter()
        .chain(typing)
        .chain(entries)
        .chain([Line::default()])
        .collect()
}
