//! What each action does.

use std::path::PathBuf;

use loompad_protocol::{Body, EventId, RunId, Timing, Undo};

use super::{App, menus};
use crate::actions::{self, Action, Motion, Scope};
use crate::effect::{Effect, Order, Query, Way};
use crate::intent::Intent;
use crate::scene::Site;
use crate::thread::subject_of;
use crate::views::{Board, Brain, Changes, Chats, Compare, Help, Packet, Route};
use crate::widgets::{Item, Menu, Prompt, Source};

impl App {
    /// An action that the view or the selected message has in its table means what that says.
    pub(super) fn act(&mut self, action: Action) {
        let scope = self.scope();
        let is_own = |entry: &actions::Entry| {
            entry.action == action && !matches!(entry.scope, Scope::Thread | Scope::Anywhere)
        };
        let is_own = actions::within(&scope.with_outer()).any(is_own);
        let intent = match (action, self.views.last_mut()) {
            (Action::Back, Some(_)) => self.views.pop().and(None),
            (Action::Back, None) => return self.thread.leave_browsing(),
            (Action::Move(_), Some(view)) => view.act(action, &self.scene),
            (Action::Move(motion), None) => return self.thread.go(motion),
            (_, Some(view)) if is_own => view.act(action, &self.scene),
            (_, None) if is_own && action != Action::Search => self.act_on_message(action),
            _ => self.act_anywhere(action),
        };
        self.obey(intent.unwrap_or(Intent::Nothing));
    }

    /// `argument` follows a slash command, or was typed at the action's prompt.
    pub(super) fn act_on(&mut self, action: Action, argument: String) {
        let scene = &self.scene;
        let agent = scene.installed().map(|it| &it.name).find(|name| name.as_str() == argument);
        let mode = menus::MODES.iter().map(|(mode, _)| *mode).find(|it| it.as_str() == argument);
        let run = argument.trim_start_matches('#').parse().ok().map(EventId);
        let intent = match action {
            Action::PickAgent if let Some(agent) = agent => Intent::UseAgent(agent.clone()),
            Action::PickMode if let Some(mode) = mode => Intent::UseMode(mode),
            Action::Retry => Order::Retry(scene.redispatch(Some(&argument.as_str().into()))).into(),
            Action::Undo | Action::ShowChanges if run.is_none() => {
                Intent::Say(format!("“{argument}” is not the number of a run."))
            }
            Action::Undo => Order::Undo(Undo { of: run, unexplained: None }).into(),
            Action::ShowChanges => Intent::show(Changes::new(run, self.thread.changes())),
            Action::Pin => Order::Pin(argument).into(),
            Action::Remember => Order::Remember(argument).into(),
            Action::RenameChat => Order::Rename(self.scene.site.clone(), argument).into(),
            Action::NewWorktree => Order::NewWorktree(argument).into(),
            Action::Attach => {
                let path = PathBuf::from(argument.trim_start_matches('@').trim_matches('"'));
                return self.effects.push(Effect::Attach { paths: vec![path], pasted: None });
            }
            Action::Steer | Action::CutIn | Action::Route | Action::Compare => {
                self.put_in_draft(argument);
                Intent::Act(action)
            }
            // The others open a menu, which it narrows down.
            _ => {
                self.act(action);
                if self.overlay.is_some() {
                    self.paste(argument);
                }
                return;
            }
        };
        self.obey(intent);
    }

    fn act_anywhere(&mut self, action: Action) -> Option<Intent> {
        let scene = &self.scene;
        let needs_text =
            [Action::Steer, Action::CutIn, Action::Route, Action::Compare].contains(&action);
        Some(match action {
            _ if needs_text && self.composer.draft().is_empty() => prompt_for(action, ""),
            Action::Pin | Action::Remember | Action::Attach | Action::NewWorktree => {
                prompt_for(action, "")
            }
            Action::RenameChat => {
                prompt_for(action, scene.activity.title.as_deref().unwrap_or_default())
            }
            Action::CutIn => Intent::Send(Way::Message(Timing::Interrupt)),
            Action::Steer => Intent::Send(Way::Message(Timing::Steer)),
            Action::Compare => {
                self.ask(Query::Agents);
                menus::awaiting("Who is to try?", Source::Contenders, "…").into()
            }
            Action::Route => {
                self.ask(Query::RouteOffers);
                menus::awaiting("Route", Source::Routes, "…").into()
            }

            Action::NextAgent => Intent::UseAgent(scene.agent_after(scene.agent())?.clone()),
            Action::PickAgent => {
                self.ask(Query::Agents);
                menus::awaiting("Agent", Source::Agents, "…").into()
            }
            Action::PickMode => menus::modes(scene).into(),
            Action::NextMode => {
                let present = menus::MODES.iter().position(|(mode, _)| *mode == scene.mode())?;
                Intent::UseMode(menus::MODES[(present + 1) % menus::MODES.len()].0)
            }
            Action::PickModel => {
                let agent = scene.agent()?.clone();
                self.ask(Query::Models(agent.clone()));
                let (title, meanwhile) = (format!("Model for {agent}"), format!("Asking {agent}…"));
                menus::awaiting(title, Source::Models(agent), meanwhile).into()
            }

            Action::Interrupt if scene.is_busy() => Order::Interrupt.into(),
            Action::Interrupt => Intent::Act(Action::Move(Motion::Bottom)),
            Action::TakeOffer => self.offer()?.deed?.1,
            Action::Retry => Order::Retry(scene.redispatch(scene.choices.agent.as_ref())).into(),
            Action::Undo => Order::Undo(Undo::default()).into(),
            Action::EditQueued => menus::queued(scene, "Edit", |it| {
                Intent::Query(Query::QueuedText(it.request.clone(), it.message))
            }),
            Action::Withdraw => {
                menus::queued(scene, "Withdraw", |it| Order::Withdraw(it.request.clone()).into())
            }

            Action::NewChat => Intent::Visit(Site { chat: None, ..scene.site.clone() }),
            Action::Search | Action::SearchAll => {
                let all_chats = action == Action::SearchAll;
                let title = if all_chats { "Search all chats" } else { "Search this chat" };
                menus::awaiting(title, Source::Search { all_chats }, "Words, paths or symbols.")
                    .into()
            }
            Action::CopyReply => match self.thread.last_reply() {
                Some(reply) => Intent::Copy(reply.to_owned()),
                None => Intent::Say("There is no reply to copy.".to_owned()),
            },
            Action::Palette => menus::palette(self.scope()).into(),
            Action::Help if self.scope() == Scope::Reading => Intent::Act(Action::Back),
            Action::Help => Intent::show(Help::new(self.scope())),
            _ => return self.open(action).or_else(|| self.act_at_once(action)),
        })
    }

    /// The views are tabs, so each takes the place of all that is open.
    fn open(&mut self, action: Action) -> Option<Intent> {
        let intent = match action {
            Action::ShowChats => Intent::show(Chats::new(&self.scene)),
            Action::ShowBoard => Intent::show(Board::default()),
            Action::ShowBrain => Intent::show(Brain::default()),
            Action::ShowChanges => Intent::show(Changes::new(None, self.thread.changes())),
            Action::ShowPacket => Intent::show(Packet::next(self.composer.draft().whole())),
            Action::ShowRoute => Intent::show(Route::default()),
            Action::ShowComparison => Intent::show(Compare::new(None)),
            Action::ShowThread => Intent::Nothing,
            _ => return None,
        };
        self.views.clear();
        self.thread.leave_browsing();
        Some(intent)
    }

    fn act_at_once(&mut self, action: Action) -> Option<Intent> {
        match action {
            Action::Send => self.submit(),
            Action::Newline => self.composer.insert("\n"),
            Action::Cancel => self.cancel(),
            Action::UnfoldAll => self.thread.toggle_all(),
            Action::Browse => {
                self.views.clear();
                self.thread.browse();
            }
            Action::Editor => {
                self.return_to_composer();
                self.effects.push(Effect::Edit(self.composer.draft().whole()));
            }
            Action::PasteImage => {
                self.return_to_composer();
                self.effects.push(Effect::PasteImage);
            }
            Action::Redraw => self.effects.push(Effect::Redraw),
            Action::Mouse => {
                self.has_mouse = !self.has_mouse;
                self.effects.push(Effect::CaptureMouse(self.has_mouse));
                self.say(if self.has_mouse {
                    "The wheel scrolls Loom."
                } else {
                    "The mouse selects text."
                });
            }
            Action::Demo => self.effects.push(Effect::Run(vec!["demo".to_owned()])),
            Action::NativeUi => {
                let Some(chat) = self.scene.site.chat else {
                    return Some(Intent::Say(
                        "Send a message first, to start the chat.".to_owned(),
                    ));
                };
                let words = ["open", self.scene.agent()?.as_str(), "--chat", &chat.to_string()];
                self.effects.push(Effect::Run(words.map(str::to_owned).into()));
            }
            Action::Suspend => self.effects.push(Effect::Suspend),
            Action::Quit => self.effects.push(Effect::Quit),
            _ => {}
        }
        None
    }

    fn act_on_message(&mut self, action: Action) -> Option<Intent> {
        let cell = self.thread.selected()?;
        let event = cell.event.clone();
        let run = RunId(cell.key.0.0);
        Some(match (action, &event.body) {
            (Action::Copy, _) => Intent::Copy(cell.text()),
            (Action::Pin, _) => {
                let note = "Every packet of this chat will carry it whole.".to_owned();
                Menu::confirm("Pin this?", note, [Item::plain("Pin it", Order::Pin(cell.text()))])
                    .into()
            }
            (Action::Fork, _) => {
                let note = "The new chat has the conversation up to this message.".to_owned();
                let fork = Order::Fork(self.scene.site.clone(), Some(event.id));
                Menu::confirm("Fork the chat?", note, [Item::plain("Fork it", fork)]).into()
            }
            (_, Body::PacketPrepared { .. } | Body::RunStarted { .. }) => {
                Intent::show(Packet::sent(event.run.unwrap_or(run), event.agent.clone()))
            }
            (_, Body::TreeChanged(_) | Body::RunEnded { .. }) => {
                Intent::show(Changes::new(Some(subject_of(&event)), self.thread.changes()))
            }
            (_, Body::Compared { comparison, .. }) => Intent::show(Compare::new(Some(*comparison))),
            (
                _,
                Body::RouteStarted { .. } | Body::RouteStepped { .. } | Body::RouteChanged { .. },
            ) => Intent::show(Route::default()),
            _ => {
                self.thread.toggle(event.id);
                return None;
            }
        })
    }
}

fn prompt_for(action: Action, text: &str) -> Intent {
    let title = actions::commands().find(|entry| entry.action == action).map(|entry| entry.title);
    Prompt::new(title.unwrap_or_default(), text, move |typed| Intent::ActOn(action, typed)).into()
}
