//! What Loom knows: the project's memories, and this chat's pins and ledger.

use loompad_display::line::beside;
use loompad_display::style::{BOLD, DIM, PLAIN, SHUTTLE};
use loompad_display::{Line, knowledge, words};
use loompad_protocol::{LedgerAction, LedgerEntry, Memory, Pin};
use ratatui::layout::Rect;

use super::{View, say};
use crate::actions::{Action, Scope};
use crate::effect::{Order, Query};
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::{Canvas, Item, List, Menu, Prompt, cut_bottom, cut_top};

/// Each with its title, and what it says while it is empty.
const SECTIONS: [(Query, &str, &str); 3] = [
    (
        Query::Memories,
        "Memories",
        "No memories yet. They are what every chat and agent of this project knows. Press a to add one.",
    ),
    (
        Query::Pins,
        "Pins",
        "No pins. Every packet of this chat carries them whole. Press a to add one.",
    ),
    (
        Query::Ledger,
        "Ledger",
        "Each sentence that you type in this chat appears here, with what Loom takes it for.",
    ),
];

/// The most of an item that is wrapped for the rows below the list.
const DETAIL_BYTES: usize = 2_000;

#[derive(Default)]
pub struct Brain {
    section: usize,
    /// `None` until the daemon has answered.
    items: Option<Vec<Known>>,
    /// The ledger has earlier entries than these.
    has_more: bool,
    list: List,
}

enum Known {
    Memory(Box<Memory>),
    Pin(Pin),
    Entry(LedgerEntry),
}

impl View for Brain {
    fn scope(&self) -> Scope {
        Scope::Brain
    }

    fn query(&self, _: &Scene) -> Option<Query> {
        Some(SECTIONS[self.section].0.clone())
    }

    /// The newest come first.
    fn take(&mut self, answer: Answer, _: &Scene) {
        self.items = Some(match (answer, &SECTIONS[self.section].0) {
            (Answer::Memories(all), Query::Memories) => {
                all.into_iter().rev().map(|memory| Known::Memory(memory.into())).collect()
            }
            (Answer::Pins(all), Query::Pins) => all.into_iter().rev().map(Known::Pin).collect(),
            (Answer::Ledger(it), Query::Ledger) => {
                self.has_more = it.has_more;
                it.entries.into_iter().rev().map(Known::Entry).collect()
            }
            _ => return,
        });
    }

    fn act(&mut self, action: Action, scene: &Scene) -> Option<Intent> {
        let items = self.items.as_deref().unwrap_or_default();
        match action {
            Action::Move(motion) => self.list.go(motion, items.len()),
            Action::Right => *self = Self { section: (self.section + 1) % 3, ..Self::default() },
            Action::Left => *self = Self { section: (self.section + 2) % 3, ..Self::default() },
            Action::Add if self.section == 0 => return Some(Intent::Act(Action::Remember)),
            Action::Add => return Some(Intent::Act(Action::Pin)),
            _ => return items.get(self.list.selected)?.act(action, scene),
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, _: &Scene) {
        let tabs =
            SECTIONS.iter().enumerate().fold(Line::default(), |all, (index, (_, title, _))| {
                all.and(PLAIN, "  ")
                    .and(if index == self.section { BOLD.underline() } else { DIM }, title)
            });
        let more = if self.has_more { "  the newest; `loom ledger -n N` lists more" } else { "" };
        canvas.line(cut_top(&mut area, 2), tabs.and(DIM, more));
        let Some(items) = &self.items else { return };
        let Some(selected) = items.get(self.list.selected).or(items.last()) else {
            return say(canvas, area, SECTIONS[self.section].2);
        };
        let rows = usize::from(area.height / 3).max(4);
        let mut detail = cut_bottom(&mut area, rows);
        canvas.rule(cut_top(&mut detail, 1));
        canvas.lines(detail, selected.detail(area.width.into()));
        self.list.draw(canvas, area, items.len(), |index, _| items[index].row());
    }
}

impl Known {
    fn act(&self, action: Action, scene: &Scene) -> Option<Intent> {
        let sure = |title, deed, order: Order| {
            let note = knowledge::one_line(&self.text()[..self.text().floor_char_boundary(300)]);
            Menu::confirm(title, note, [Item::plain(deed, order)]).into()
        };
        Some(match (self, action) {
            (Self::Memory(memory), Action::Open) => {
                let source = memory.note.evidence.as_ref().map_or(memory.version, |it| it.source);
                let nowhere = Intent::Say("That memory was not made in a chat.".to_owned());
                memory.chat.map_or(nowhere, |chat| Intent::Jump(chat, source))
            }
            (Self::Memory(memory), Action::Edit) => {
                let id = memory.id;
                Prompt::new("Memory", self.text(), move |it| Order::EditMemory(id, Some(it))).into()
            }
            (Self::Memory(memory), Action::Keep) => Order::EditMemory(memory.id, None).into(),
            (Self::Memory(memory), Action::Delete) => {
                sure("Forget this memory?", "Forget it", Order::Forget(memory.id))
            }
            (Self::Pin(pin), Action::Open) => Intent::Jump(scene.site.chat?, pin.id),
            (&Self::Pin(Pin { id, .. }), Action::Edit) => {
                Prompt::new("Pin", self.text(), move |it| Order::Repin(id, it)).into()
            }
            (Self::Pin(pin), Action::Delete) => {
                sure("Unpin this?", "Unpin it", Order::Unpin(pin.id))
            }
            (Self::Entry(entry), _) => {
                let id = entry.id();
                let edit = move |action| Order::EditLedger(id.edit(action));
                match action {
                    Action::Open => Intent::Jump(scene.site.chat?, entry.source),
                    Action::Edit => Prompt::new("Correction", self.text(), move |text| {
                        edit(LedgerAction::Correct { text })
                    })
                    .into(),
                    Action::Keep if entry.pinned => edit(LedgerAction::Unpin).into(),
                    Action::Keep => edit(LedgerAction::Pin).into(),
                    Action::Delete => sure(
                        "Tell agents that this no longer applies?",
                        "Retire it",
                        edit(LedgerAction::Retire),
                    ),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    fn text(&self) -> &str {
        match self {
            Self::Memory(memory) => &memory.note.text,
            Self::Pin(pin) => &pin.text,
            Self::Entry(entry) => &entry.text,
        }
    }

    fn start(&self) -> &str {
        &self.text()[..self.text().floor_char_boundary(DETAIL_BYTES)]
    }

    fn row(&self) -> Line {
        let [_, kind, by, text] = match self {
            Self::Memory(memory) => knowledge::memory(memory),
            Self::Entry(entry) => knowledge::ledger_entry(entry),
            Self::Pin(_) => return Line::plain(knowledge::one_line(self.start())),
        };
        let padded = |cell: Line, width: usize| {
            let spaces = Line::spaces(width.saturating_sub(cell.width()).max(1));
            cell.then(&spaces)
        };
        padded(kind, 14).then(&padded(by, 9)).then(&text)
    }

    /// Where it came from, and then its text.
    fn detail(&self, width: usize) -> Vec<Line> {
        let wrapped = |style, text: &str| beside(&Line::spaces(2), style, text, width);
        let (source, grounds) = match self {
            Self::Memory(memory) => {
                let chat = memory.chat.map(|chat| format!("chat {chat}"));
                let source = Line::new(SHUTTLE, knowledge::author_of(memory));
                let source = source.details([format!("memory {}", memory.id)]).details(chat);
                let source = source.details([words::ago(memory.ts)]).details(&memory.note.entities);
                let quote =
                    memory.note.evidence.as_ref().map(|it| (words::name(&it.speaker), &it.text));
                (source, quote.map(|(speaker, text)| format!("The {speaker} said: “{text}”")))
            }
            Self::Pin(pin) => {
                (Line::new(SHUTTLE, "you").details([format!("pin {}", pin.id)]), None)
            }
            Self::Entry(entry) => {
                let source =
                    Line::new(SHUTTLE, "you").details([format!("message {}", entry.source)]);
                (source, entry.about.as_ref().map(|about| format!("In reply to: “{}”", about.text)))
            }
        };
        let mut lines = vec![Line::spaces(2).then(&source)];
        lines.extend(wrapped(PLAIN, self.start()));
        lines.extend(wrapped(DIM, &grounds.unwrap_or_default()));
        lines
    }
}
