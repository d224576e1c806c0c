//! The project's chats, in the columns that the daemon puts them in.

use loompad_display::style::{self, BOLD, DIM, PLAIN};
use loompad_display::{Line, board, words};
use loompad_protocol::{Card, ChatId, Column};
use ratatui::layout::{Constraint, Layout, Rect};

use super::View;
use crate::actions::{Action, Scope};
use crate::effect::Query;
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::{Scene, Site};
use crate::widgets::{Canvas, List, cut_top, marked};

/// Below this width, the columns stand two by two.
const WIDE: u16 = 110;
const CARD_ROWS: usize = 4;

#[derive(Default)]
pub struct Board {
    columns: [(Vec<Card>, List); 4],
    active: usize,
    is_known: bool,
}

impl Board {
    fn selected(&self) -> Option<&Card> {
        let (cards, list) = &self.columns[self.active];
        cards.get(list.selected)
    }

    /// Its column and row.
    fn place_of(&self, chat: ChatId) -> Option<(usize, usize)> {
        let row = |cards: &[Card]| cards.iter().position(|card| card.chat.id == chat);
        self.columns.iter().enumerate().find_map(|(column, (cards, _))| Some((column, row(cards)?)))
    }

    /// To the nearest column that has cards, in steps of this many and in a circle.
    fn turn(&mut self, step: usize) {
        let mut others = (1..=4).map(|turns| (self.active + turns * step) % 4);
        self.active = others.find(|&at| !self.columns[at].0.is_empty()).unwrap_or(self.active);
    }
}

impl View for Board {
    fn scope(&self) -> Scope {
        Scope::Board
    }

    fn query(&self, scene: &Scene) -> Option<Query> {
        Some(Query::Cards(scene.site.project.id.clone()))
    }

    /// The selection goes with its card.
    fn take(&mut self, answer: Answer, scene: &Scene) {
        let Answer::Cards(_, all) = answer else { return };
        self.is_known = true;
        let selected = self.selected().map(|card| card.chat.id).or(scene.site.chat);
        for ((cards, _), column) in self.columns.iter_mut().zip(Column::ALL) {
            *cards = all.iter().filter(|card| card.column == Some(column)).cloned().collect();
        }
        match selected.and_then(|chat| self.place_of(chat)) {
            Some((column, row)) => (self.active, self.columns[column].1.selected) = (column, row),
            None if self.columns[self.active].0.is_empty() => self.turn(1),
            None => {}
        }
    }

    fn act(&mut self, action: Action, scene: &Scene) -> Option<Intent> {
        let (cards, list) = &mut self.columns[self.active];
        match action {
            Action::Move(motion) => list.go(motion, cards.len()),
            Action::Right => self.turn(1),
            Action::Left => self.turn(3),
            Action::Open => {
                return Some(Intent::Visit(Site::of(&scene.site.project, self.selected()?)));
            }
            _ => {}
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, _: &Scene) {
        let across = if area.width >= WIDE { 4 } else { 2 };
        let bands = Layout::vertical(vec![Constraint::Fill(1); 4 / across]).split(area);
        let columns = Layout::horizontal(vec![Constraint::Fill(1); across]).spacing(2);
        let places = bands.iter().flat_map(|band| columns.split(*band).to_vec());
        for (index, mut place) in places.enumerate() {
            let (cards, list) = &mut self.columns[index];
            let count = self.is_known.then_some(cards.len());
            let heading = Line::new(BOLD, board::column(Column::ALL[index])).details(count);
            canvas.line(cut_top(&mut place, 1), heading);
            canvas.rule(cut_top(&mut place, 1));
            for row in list.window(cards.len(), usize::from(place.height + 1) / CARD_ROWS) {
                let is_selected = index == self.active && row == list.selected;
                canvas.lines(cut_top(&mut place, CARD_ROWS), lines(&cards[row], is_selected));
            }
        }
    }
}

fn lines(card: &Card, is_selected: bool) -> [Line; 3] {
    let (mark, state) = board::standing(&card.standing);
    let agent = card.chat.agent.as_ref().map_or("", |agent| agent.as_str());
    let facts = Line::new(style::hue(agent), agent).details([words::ago(card.chat.updated)]);
    [
        marked(mark.and(PLAIN, board::title(card)), is_selected),
        Line::spaces(4).then(&state),
        Line::new(DIM, "    ").then(&facts).details(board::worktree(card)),
    ]
}
