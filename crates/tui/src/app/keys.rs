//! Who gets a key: an overlay, a decision, the completions, the table of actions, the composer.

use crossterm::event::{KeyCode, KeyEvent};

use super::decision::Pressed;
use super::{App, Notice, Overlay, REMARK_TIME};
use crate::actions::{self, Action, Motion, Scope, key_name};
use crate::composer::{Completed, dropped_images};
use crate::effect::Effect;

/// While there is text, these keys edit it.
const EDITING_KEYS: [&str; 2] = ["?", "ctrl+d"];

impl App {
    pub(super) fn press(&mut self, key: KeyEvent) {
        let name = key_name(key);
        if matches!(self.notice.take(), Some(Notice::Quitting(_))) && name == "ctrl+c" {
            return self.effects.push(Effect::Quit);
        }
        if self.overlay.is_some() || self.scope() != Scope::Thread {
            self.decision.iter_mut().for_each(|decision| decision.disarm(self.scene.now));
        }
        if let Some(overlay) = self.overlay.take() {
            return self.press_on_overlay(overlay, key, &name);
        }
        let scope = self.scope();
        if scope == Scope::Thread && self.press_before_actions(key, &name) {
            return;
        }
        let edits =
            scope == Scope::Thread && !self.composer.is_empty() && EDITING_KEYS.contains(&&*name);
        match actions::by_key(&scope.with_outer(), &name).filter(|_| !edits) {
            Some(action) => self.act(action),
            None if scope == Scope::Thread => {
                let query = self.composer.press(key);
                self.effects.extend(query.map(Effect::Query));
            }
            None => {}
        }
    }

    pub(super) fn paste(&mut self, text: String) {
        match &mut self.overlay {
            Some(Overlay::Menu(menu)) => self.effects.extend(menu.paste(&text).map(Effect::Query)),
            Some(Overlay::Prompt(prompt)) => prompt.paste(&text),
            // Some terminals paste nothing where the clipboard holds an image.
            None if text.is_empty() => self.act(Action::PasteImage),
            None => {
                self.return_to_composer();
                match dropped_images(&text) {
                    paths if paths.is_empty() => self.composer.insert(&text),
                    paths => self.effects.push(Effect::Attach { paths, pasted: Some(text) }),
                }
            }
        }
    }

    pub(super) fn turn_wheel(&mut self, rows: isize) {
        let motion = if rows < 0 { Motion::Up } else { Motion::Down };
        match self.views.is_empty() {
            true => self.thread.scroll_by(rows),
            false => (0..rows.abs()).for_each(|_| self.act(Action::Move(motion))),
        }
    }

    pub(super) fn return_to_composer(&mut self) {
        self.views.clear();
        self.thread.leave_browsing();
        self.decision.iter_mut().for_each(|decision| decision.has_keyboard = false);
    }

    /// Ctrl-C takes back one thing at a time, and quits only if it is pressed twice.
    pub(super) fn cancel(&mut self) {
        if self.scope() != Scope::Thread {
            self.act(Action::Back);
        } else if !self.composer.is_empty() {
            self.composer.take();
        } else {
            self.notice = Some(Notice::Quitting(self.scene.now + REMARK_TIME));
        }
    }

    fn press_on_overlay(&mut self, overlay: Overlay, key: KeyEvent, name: &str) {
        match (overlay, name) {
            (_, "esc" | "ctrl+c") => {}
            (Overlay::Prompt(prompt), "enter") => self.obey(prompt.submit()),
            (Overlay::Menu(mut menu), _) => {
                if let Some(intent) = menu.choose(name) {
                    return self.obey(intent);
                }
                self.effects.extend(menu.press(key).map(Effect::Query));
                self.overlay = Some(Overlay::Menu(menu));
            }
            (Overlay::Prompt(mut prompt), _) => {
                prompt.field.press(key);
                self.overlay = Some(Overlay::Prompt(prompt));
            }
        }
    }

    /// Returns whether the key was used.
    fn press_before_actions(&mut self, key: KeyEvent, name: &str) -> bool {
        if self.decision.as_ref().is_none_or(|decision| !decision.has_keyboard) {
            match self.composer.press_on_offers(name) {
                Completed::No => {}
                Completed::Yes => return true,
                Completed::Wholly => return false,
            }
        }
        let Some(decision) = &mut self.decision else { return false };
        match decision.press(name, self.scene.now) {
            Pressed::Used => true,
            Pressed::Chosen(choice) => {
                self.decide(choice);
                true
            }
            Pressed::Unused => {
                let is_text = matches!(key.code, KeyCode::Char(_)) && !name.contains("ctrl+");
                decision.has_keyboard &= !(is_text || name == "backspace") || name == "?";
                false
            }
        }
    }
}
