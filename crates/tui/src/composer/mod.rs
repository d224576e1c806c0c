//! The message that is being written.

mod completion;
mod draft;
mod history;

use std::collections::HashMap;
use std::path::PathBuf;

use crossterm::event::KeyEvent;
use loompad_display::Line;
use loompad_display::style::{DIM, PLAIN, Style};
use loompad_protocol::{AgentCommand, AgentId};
use ratatui::layout::{Margin, Rect};

use self::completion::{Completion, Token};
pub use self::completion::{Meaning, meaning};
pub use self::draft::{Draft, fold};
pub use self::history::{History, sent_text};
use crate::actions::key_name;
use crate::effect::Query;
use crate::widgets::{Canvas, Field, List, cut_bottom, cut_left, cut_top, with_newlines};

const OFFERS_SHOWN: usize = 8;
const IMAGES: [&str; 5] = ["png", "jpg", "jpeg", "gif", "webp"];

pub struct Composer {
    field: Field,
    pastes: Vec<String>,
    attachments: Vec<PathBuf>,
    pub history: History,
    completion: Option<Completion>,
    /// Each agent's own commands.
    commands: HashMap<AgentId, Vec<AgentCommand>>,
    /// The last agent that was asked for them.
    asked: Option<AgentId>,
}

/// What became of a key, while completions are on offer.
pub enum Completed {
    No,
    Yes,
    /// The text is now a whole command, to be run.
    Wholly,
}

impl Composer {
    pub fn new(Draft { text, pastes, attachments }: Draft) -> Self {
        let (history, completion, commands, asked) = Default::default();
        Self { field: Field::new(&text), pastes, attachments, history, completion, commands, asked }
    }

    pub fn draft(&self) -> Draft {
        let (pastes, attachments) = (self.pastes.clone(), self.attachments.clone());
        Draft { text: self.field.text(), pastes, attachments }
    }

    /// Returns the one before.
    pub fn replace(&mut self, Draft { text, pastes, attachments }: Draft) -> Draft {
        self.completion = None;
        Draft {
            text: std::mem::replace(&mut self.field, Field::new(&text)).text(),
            pastes: std::mem::replace(&mut self.pastes, pastes),
            attachments: std::mem::replace(&mut self.attachments, attachments),
        }
    }

    /// Moves the draft into the history. One that a recalled message hid comes back.
    pub fn take(&mut self) -> Draft {
        let hidden = self.history.close();
        let draft = self.replace(hidden);
        self.history.add(draft.clone());
        draft
    }

    /// The same, but the attachments stay for a message.
    pub fn take_command(&mut self) {
        let attachments = std::mem::take(&mut self.attachments);
        self.take();
        attachments.into_iter().for_each(|path| self.attach(path));
    }

    pub fn unsent(&self) -> Draft {
        self.history.unsent(self.draft())
    }

    pub fn is_empty(&self) -> bool {
        self.field.is_empty() && self.attachments.is_empty()
    }

    /// Another chat has its own history, and perhaps other commands.
    pub fn leave_chat(&mut self) {
        if self.unsent() != self.draft() {
            self.replace(self.unsent());
        }
        (self.history, self.commands) = Default::default();
    }

    /// The queries that it has out will not be answered.
    pub fn give_up_queries(&mut self) {
        (self.asked, self.completion) = (None, None);
    }

    pub fn attach(&mut self, path: PathBuf) {
        if !self.attachments.contains(&path) {
            self.attachments.push(path);
        }
    }

    pub fn insert(&mut self, text: &str) {
        self.field.insert(&fold(text, &mut self.pastes));
    }

    /// A backslash before Enter asks for a new line, on terminals that have no other way.
    pub fn continues_line(&mut self) -> bool {
        let continues = self.field.before_cursor().ends_with('\\');
        if continues {
            self.field.replace_end(1, "\n");
        }
        continues
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Query> {
        match key_name(key).as_str() {
            "backspace" if self.field.is_empty() => _ = self.attachments.pop(),
            "backspace" if let Some(label) = self.label_before_cursor() => {
                self.field.replace_end(label.len(), "");
            }
            _ if self.field.press(key) => {}
            "up" if !self.recall_older() => return self.history.unread.map(Query::History),
            "down" => _ = self.history.newer(self.draft()).map(|draft| self.replace(draft)),
            _ => {}
        }
        None
    }

    pub fn recall_older(&mut self) -> bool {
        self.history.older(self.draft()).map(|draft| self.replace(draft)).is_some()
    }

    /// Brings the offers up to date with the word before the cursor.
    pub fn complete(&mut self, agent: Option<&AgentId>) -> Option<Query> {
        let token = Token::before(self.field.before_cursor(), self.field.is_on_first_line());
        // Offers would take the arrows, which are going through the history.
        let token = token.filter(|_| !self.history.is_recalled(&self.draft()));
        if token.as_ref() == self.completion.as_ref().map(|completion| &completion.token) {
            return None;
        }
        let last = self.completion.take();
        let (offers, query) = match token.as_ref()? {
            // The last offers stay until the daemon answers, so that the list does not flicker.
            Token::File(path) => {
                let last = last.filter(|last| matches!(last.token, Token::File(_)));
                (last.map(|last| last.offers).unwrap_or_default(), Some(Query::Files(path.clone())))
            }
            Token::Command(typed) => {
                let own = agent.and_then(|agent| self.commands.get(agent));
                let unknown = agent.filter(|_| own.is_none() && agent != self.asked.as_ref());
                self.asked = unknown.cloned().or(self.asked.take());
                let (name, own) =
                    (agent.map_or("", AgentId::as_str), own.map_or(&[][..], Vec::as_slice));
                (completion::commands(typed, name, own), unknown.cloned().map(Query::Commands))
            }
        };
        self.completion = Some(Completion { token: token?, offers, list: List::default() });
        query
    }

    pub fn take_files(&mut self, paths: Vec<String>) {
        if let Some(Completion { token: Token::File(_), offers, .. }) = &mut self.completion {
            *offers = completion::files(paths);
        }
    }

    pub fn take_commands(&mut self, agent: AgentId, commands: Vec<AgentCommand>) {
        if let Some(Completion { token: Token::Command(typed), offers, .. }) = &mut self.completion
        {
            *offers = completion::commands(typed, agent.as_str(), &commands);
        }
        self.commands.insert(agent, commands);
    }

    pub fn press_on_offers(&mut self, key: &str) -> Completed {
        let Some(Completion { token, offers, list }) = &mut self.completion else {
            return Completed::No;
        };
        let Some(offer) = offers.get(list.selected) else { return Completed::No };
        match key {
            "esc" => offers.clear(),
            "tab" | "enter" => {
                self.field.replace_end(token.bytes(), &offer.text);
                if key == "enter" && offer.is_whole {
                    return Completed::Wholly;
                }
            }
            _ if list.go_beside_field(key, offers.len()) => {}
            _ => return Completed::No,
        }
        Completed::Yes
    }

    /// Takes its rows off the bottom of the area.
    pub fn draw(&mut self, canvas: &mut Canvas, area: &mut Rect, hue: Style, placeholder: &str) {
        let files = self.attachments.iter().filter_map(|path| path.file_name());
        let files = files.fold(Line::default(), |all, name| {
            all.and(DIM, "+ ").and(PLAIN, format_args!("{}  ", name.display()))
        });
        let rows =
            self.field.height(area.width.saturating_sub(6)).min((area.height / 3).max(1).into());
        let files_rows = usize::from(!files.is_empty());

        let mut inside =
            canvas.frame(cut_bottom(area, rows + files_rows + 2), DIM, Line::default());
        canvas.line(cut_top(&mut inside, files_rows), files);
        canvas.line(cut_left(&mut inside, 2), Line::new(hue.bold(), "›"));
        self.field.draw(canvas, inside, placeholder);

        if let Some(Completion { offers, list, .. }) = &mut self.completion {
            let place = cut_bottom(area, offers.len().min(OFFERS_SHOWN)).inner(Margin::new(2, 0));
            list.draw(canvas, place, offers.len(), |index, _| offers[index].label.clone());
        }
    }

    fn label_before_cursor(&self) -> Option<String> {
        let before = Some(self.field.before_cursor()).filter(|before| before.ends_with(']'))?;
        let mut labels = self.pastes.iter().enumerate().map(|(at, paste)| draft::label(at, paste));
        labels.find(|label| before.ends_with(label))
    }
}

/// A terminal pastes the paths of files that are dropped on it. Empty unless all are of images.
pub fn dropped_images(pasted: &str) -> Vec<PathBuf> {
    let is_image = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        path.is_absolute() && IMAGES.iter().any(|it| extension.eq_ignore_ascii_case(it))
    };
    let words = pasted.trim_start().starts_with(['/', '\'', '"']).then(|| with_newlines(pasted));
    let words = words.and_then(|words| shlex::split(&words));
    let paths: Vec<_> = words.into_iter().flatten().map(PathBuf::from).collect();
    if paths.iter().all(is_image) { paths } else { Vec::new() }
}
