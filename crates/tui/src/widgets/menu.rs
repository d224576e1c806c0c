//! A box of choices, which typing narrows down.

use crossterm::event::KeyEvent;
use loompad_display::style::{BOLD, DIM, PLAIN};
use loompad_display::{Line, line};
use loompad_protocol::AgentId;
use ratatui::layout::{Margin, Rect};

use super::{Canvas, Field, List, cut_left, cut_top, fuzzy, spread};
use crate::actions::key_name;
use crate::effect::Query;
use crate::intent::Intent;

const WIDEST: u16 = 100;
const MOST_ROWS: usize = 14;

pub struct Menu {
    title: String,
    /// Said above the items.
    note: String,
    /// Said in place of items, where there are none.
    pub if_empty: String,
    pub source: Source,
    filter: Field,
    items: Vec<Item>,
    /// The items that match, the best first.
    shown: Vec<usize>,
    list: List,
}

/// Where the items come from.
#[derive(PartialEq)]
pub enum Source {
    Given,
    /// They are given, and too few to narrow down.
    Few,
    /// They are not to do something, and to do it. So `y` and `n` choose too.
    YesOrNo,
    Agents,
    /// Sets of agents, for a comparison.
    Contenders,
    Models(AgentId),
    Routes,
    /// The daemon finds them for what is typed.
    Search {
        all_chats: bool,
    },
}

pub struct Item {
    pub label: Line,
    /// Shown at the right.
    pub aside: String,
    pub intent: Intent,
}

impl Item {
    pub fn new(label: Line, aside: impl ToString, intent: impl Into<Intent>) -> Self {
        Self { label, aside: aside.to_string(), intent: intent.into() }
    }

    pub fn plain(label: &str, intent: impl Into<Intent>) -> Self {
        Self::new(Line::plain(label), "", intent)
    }
}

impl Menu {
    pub fn new(
        title: impl ToString,
        source: Source,
        items: impl IntoIterator<Item = Item>,
    ) -> Self {
        let mut menu = Self {
            title: title.to_string(),
            note: String::new(),
            if_empty: "Nothing matches.".to_owned(),
            source,
            filter: Field::new(""),
            items: Vec::new(),
            shown: Vec::new(),
            list: List::default(),
        };
        menu.fill(items);
        menu
    }

    /// A question whose first answer is to do nothing.
    pub fn confirm(
        title: impl ToString,
        note: String,
        items: impl IntoIterator<Item = Item>,
    ) -> Self {
        let cancel = Item::plain("Cancel", Intent::Nothing);
        let items: Vec<_> = [cancel].into_iter().chain(items).collect();
        let source = if items.len() == 2 { Source::YesOrNo } else { Source::Few };
        Self { note, ..Self::new(title, source, items) }
    }

    #[must_use]
    pub fn selecting(mut self, index: Option<usize>) -> Self {
        self.select(index);
        self
    }

    /// Once something is typed, the best match stays selected.
    pub fn select(&mut self, index: Option<usize>) {
        self.list.selected = index.filter(|_| self.filter.is_empty()).unwrap_or(0);
    }

    pub fn fill(&mut self, items: impl IntoIterator<Item = Item>) {
        self.items = items.into_iter().collect();
        self.narrow();
    }

    /// What the key chooses, if anything. Enter waits for there to be something to choose.
    pub fn choose(&mut self, key: &str) -> Option<Intent> {
        let index = match (key, &self.source) {
            ("enter", _) => *self.shown.get(self.list.selected)?,
            ("n", Source::YesOrNo) => 0,
            ("y", Source::YesOrNo) => 1,
            _ => return None,
        };
        Some(std::mem::replace(&mut self.items[index].intent, Intent::Nothing))
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Query> {
        let name = key_name(key);
        let breaks_line = name.ends_with("enter") || ["ctrl+j", "ctrl+m", "tab"].contains(&&*name);
        let is_done = self.list.go_beside_field(&name, self.shown.len()) || !self.has_filter();
        (!is_done && !breaks_line && self.filter.press(key)).then(|| self.retyped())?
    }

    pub fn paste(&mut self, text: &str) -> Option<Query> {
        if !self.has_filter() {
            return None;
        }
        self.filter.insert(&text[..text.floor_char_boundary(200)].replace(char::is_control, " "));
        self.retyped()
    }

    pub fn draw(&mut self, canvas: &mut Canvas, screen: Rect) {
        let margin = screen.width.saturating_sub(WIDEST).div_ceil(2);
        let mut area = screen.inner(Margin::new(margin, 0));
        cut_top(&mut area, usize::from(screen.height / 8));
        let note =
            line::beside(&Line::default(), PLAIN, &self.note, area.width.saturating_sub(4).into());
        let head = note.len() + if self.has_filter() { 2 } else { note.len().min(1) };
        let area = cut_top(&mut area, 2 + head + self.shown.len().clamp(1, MOST_ROWS));

        let mut inside = canvas.frame(area, PLAIN, Line::new(BOLD, &self.title));
        let mut head = cut_top(&mut inside, head);
        canvas.cursor = None;
        canvas.lines(head, note);
        if self.has_filter() {
            let mut row = cut_top(&mut head, 1);
            cut_left(&mut row, 2);
            self.filter.draw(canvas, row, "Type to search");
            canvas.rule(head);
        }
        if self.shown.is_empty() {
            canvas.line(inside, Line::spaces(2).and(DIM, &self.if_empty));
        }
        self.list.draw(canvas, inside, self.shown.len(), |index, width| {
            let item = &self.items[self.shown[index]];
            spread(item.label.clone(), Line::new(DIM, &item.aside), width)
        });
    }

    fn has_filter(&self) -> bool {
        !matches!(self.source, Source::Few | Source::YesOrNo)
    }

    fn retyped(&mut self) -> Option<Query> {
        self.narrow();
        let Source::Search { all_chats } = self.source else { return None };
        Some(Query::Search { text: self.filter.text(), all_chats })
    }

    fn narrow(&mut self) {
        let typed = match self.source {
            Source::Search { .. } => String::new(),
            _ => self.filter.text().replace(' ', ""),
        };
        let words = |item: &Item| format!("{} {}", item.label.paint(false), item.aside);
        self.shown = fuzzy(&typed, &self.items.iter().map(words).collect::<Vec<_>>());
        self.list.selected = 0;
    }
}
