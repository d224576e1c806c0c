//! Every project, and the chats of one of them.

use std::path::PathBuf;

use loompad_display::style::{self, BOLD, DIM, PLAIN, THREAD, WARN};
use loompad_display::words::{self, count};
use loompad_display::{Line, board};
use loompad_protocol::{Card, Project, ProjectState};
use ratatui::layout::Rect;

use super::View;
use crate::actions::{Action, Scope};
use crate::effect::{Order, Query};
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::{Scene, Site};
use crate::widgets::{Canvas, Item, List, Menu, Prompt, Source, spread};

pub struct Chats {
    /// The project whose chats are listed.
    open: Project,
    /// `None` until the daemon has answered.
    cards: Option<Vec<Card>>,
    list: List,
}

#[derive(Clone, Copy)]
enum Row<'a> {
    Project(&'a ProjectState),
    Chat(&'a Card),
}

impl Chats {
    pub fn new(scene: &Scene) -> Self {
        Self { open: scene.site.project.clone(), cards: None, list: List::default() }
    }

    /// The project that the user is in comes first.
    fn rows<'a>(&'a self, scene: &'a Scene) -> Vec<Row<'a>> {
        let mut projects: Vec<_> = scene.overview.projects.iter().collect();
        projects.sort_by_key(|it| (it.project.id != scene.site.project.id, &it.project.name));
        let with_chats = |state: &'a ProjectState| {
            let cards = self.cards.iter().flatten().filter(|_| state.project.id == self.open.id);
            [Row::Project(state)].into_iter().chain(cards.map(Row::Chat))
        };
        projects.into_iter().flat_map(with_chats).collect()
    }

    fn on_chat(&self, action: Action, card: &Card) -> Option<Intent> {
        let site = Site::of(&self.open, card);
        Some(match action {
            Action::Open => Intent::Visit(site),
            Action::Add => Intent::Visit(Site { chat: None, ..site }),
            Action::Edit => {
                Prompt::new("Title", &card.chat.title, |it| Order::Rename(site, it)).into()
            }
            Action::Fork => Order::Fork(site, None).into(),
            Action::Delete => {
                let note = format!(
                    "Loom forgets {} for good, with the memories made in it. Your files stay as they are.",
                    words::chat(&card.chat)
                );
                Menu::confirm(
                    "Delete the chat?",
                    note,
                    [Item::plain("Delete it", Order::Delete(site))],
                )
                .into()
            }
            _ => return None,
        })
    }

    fn finder(&self) -> Menu {
        let item = |card: &Card| {
            let visit = Intent::Visit(Site::of(&self.open, card));
            Item::new(Line::plain(board::title(card)), words::ago(card.chat.updated), visit)
        };
        Menu::new("Find a chat", Source::Given, self.cards.iter().flatten().map(item))
    }
}

impl View for Chats {
    fn scope(&self) -> Scope {
        Scope::Chats
    }

    fn query(&self, _: &Scene) -> Option<Query> {
        Some(Query::Cards(self.open.id.clone()))
    }

    /// The order changes as chats are used, so the selection goes with its chat.
    fn take(&mut self, answer: Answer, scene: &Scene) {
        let Answer::Cards(project, cards) = answer else { return };
        let selected = match self.rows(scene).get(self.list.selected) {
            Some(Row::Chat(card)) => Some(card.chat.id),
            _ => {
                scene.site.chat.filter(|_| self.cards.is_none() && project == scene.site.project.id)
            }
        };
        self.cards = Some(cards).filter(|_| project == self.open.id);
        let is_it = |row: &Row| matches!(row, Row::Chat(card) if Some(card.chat.id) == selected);
        self.list.selected = self.rows(scene).iter().position(is_it).unwrap_or(self.list.selected);
    }

    fn act(&mut self, action: Action, scene: &Scene) -> Option<Intent> {
        let rows = self.rows(scene);
        match (action, *rows.get(self.list.selected)?) {
            (Action::Move(motion), _) => {
                let length = rows.len();
                self.list.go(motion, length);
            }
            (Action::Find, _) => return Some(self.finder().into()),
            (_, Row::Chat(card)) => return self.on_chat(action, card),
            (Action::Add, Row::Project(state)) if state.project.id == scene.site.project.id => {
                return Some(Intent::Act(Action::NewChat));
            }
            (Action::Add, Row::Project(ProjectState { project, .. })) => {
                let (project, path) = (project.clone(), project.root.clone());
                let site =
                    Site { project, tree: "main".into(), path, folder: PathBuf::new(), chat: None };
                return Some(Intent::Visit(site));
            }
            (Action::Open, Row::Project(state)) if state.project.id != self.open.id => {
                let above = rows[..self.list.selected].iter();
                let selected = above.filter(|row| matches!(row, Row::Project(_))).count();
                (self.open, self.cards, self.list.selected) =
                    (state.project.clone(), None, selected);
            }
            _ => {}
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, scene: &Scene) {
        let mut list = std::mem::take(&mut self.list);
        let rows = self.rows(scene);
        list.draw(canvas, area, rows.len(), |index, width| match rows[index] {
            Row::Project(state) => project_row(state, state.project.id == self.open.id, width),
            Row::Chat(card) => chat_row(card, width),
        });
        self.list = list;
    }
}

fn project_row(
    ProjectState { project, pulse }: &ProjectState,
    is_open: bool,
    width: usize,
) -> Line {
    let name = Line::new(DIM, if is_open { "▾ " } else { "▸ " }).and(BOLD, &project.name);
    let counts = [(pulse.working, THREAD, '●'), (pulse.needs_you, WARN, '?')];
    let counts = counts.iter().filter(|(number, ..)| *number > 0);
    let counts = counts.fold(Line::default(), |all, (number, style, mark)| {
        all.and(*style, format_args!("  {mark} {number}"))
    });
    spread(name.then(&counts).details([project.root.display()]), Line::default(), width)
}

fn chat_row(card: &Card, width: usize) -> Line {
    let (mark, state) = board::standing(&card.standing);
    let title =
        Line::spaces(2).then(&mark).and(PLAIN, board::title(card)).details(board::worktree(card));
    let agent = card.chat.agent.as_ref().map_or("", |agent| agent.as_str());
    let turns = (width > 100).then(|| format!("{:>10}", count(card.chat.turns as usize, "turn")));
    let facts = state.and(style::hue(agent), format_args!("  {agent:<8}"));
    let facts = facts.and(DIM, turns.unwrap_or_default());
    spread(title, facts.and(DIM, format_args!("{:>10}", words::ago(card.chat.updated))), width)
}
