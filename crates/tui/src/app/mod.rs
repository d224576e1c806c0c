//! The state of the UI. It takes inputs and gives effects, and does no I/O.

mod acting;
mod decision;
mod drawing;
mod keys;
mod menus;
mod news;
mod sending;

use std::collections::VecDeque;
use std::mem::take;

use loompad_display::words::count;
use loompad_display::work::SPINNER_STEP;
use loompad_protocol::{Millis, Problem};

use self::decision::Decision;
use crate::actions::{Motion, Scope};
use crate::composer::{Composer, Draft};
use crate::effect::{Effect, Order, Query, Way};
use crate::input::Input;
use crate::intent::Intent;
use crate::scene::{Choices, Scene, Site};
use crate::thread::Thread;
use crate::views::View;
use crate::widgets::{Menu, Prompt};

const REMARK_TIME: Millis = 4_000;
/// How long after a change the draft is saved.
const SAVE_DELAY: Millis = 500;

pub struct App {
    scene: Scene,
    thread: Thread,
    composer: Composer,
    /// What covers the thread, the visible one last.
    views: Vec<Box<dyn View>>,
    /// What the visible one was last given.
    view_query: Option<Query>,
    overlay: Option<Overlay>,
    /// What the chat waits for the user to settle.
    decision: Option<Decision>,
    /// The messages that the daemon has yet to acknowledge, oldest first.
    sending: VecDeque<(Draft, Way)>,
    notice: Option<Notice>,
    is_connected: bool,
    has_mouse: bool,
    /// The draft as it was last saved, and when to save it next.
    saved: (Draft, Option<Millis>),
    effects: Vec<Effect>,
}

/// It has the keyboard for as long as it is there.
enum Overlay {
    Menu(Box<Menu>),
    Prompt(Box<Prompt>),
}

/// It goes with the next key.
enum Notice {
    /// With the time at which it goes by itself.
    Remark(String, Millis),
    /// Likewise. Until then, Ctrl-C quits.
    Quitting(Millis),
    /// What the daemon is doing for a slow order. It goes with the outcome, too.
    Waiting(&'static str),
    Problem(Problem),
}

impl App {
    pub fn new(site: Site, draft: Draft, now: Millis) -> Self {
        let mut app = Self {
            scene: Scene::new(site.clone(), now),
            thread: Thread::default(),
            composer: Composer::new(draft.clone()),
            views: Vec::new(),
            view_query: None,
            overlay: None,
            decision: None,
            sending: VecDeque::new(),
            notice: None,
            is_connected: true,
            has_mouse: true,
            saved: (draft, None),
            effects: Vec::new(),
        };
        app.follow(site);
        app
    }

    pub fn update(&mut self, input: Input, now: Millis) {
        self.scene.now = now;
        let may_edit = !matches!(input, Input::Frame(_) | Input::Overview(_) | Input::Tick);
        match input {
            Input::Key(key) => self.press(key),
            Input::Paste(text) => self.paste(text),
            Input::Wheel(rows) => self.turn_wheel(rows),
            Input::Edited(text) => self.take_edited(text),
            Input::Attachable(paths) => paths.into_iter().for_each(|it| self.composer.attach(it)),
            Input::Unattachable(text) => self.composer.insert(&text),
            Input::Frame(frame) => self.take_frame(frame),
            Input::Overview(overview) => self.take_overview(overview),
            Input::Disconnected => self.is_connected = false,
            Input::Answer(answer) => self.take_answer(answer),
            Input::Unanswered(query, problem) => self.take_refusal(query, problem),
            Input::Outcome(outcome) => self.take_outcome(outcome),
            Input::Tick => self.tick(),
        }
        if may_edit {
            let query = self.composer.complete(self.scene.agent());
            self.effects.extend(query.map(Effect::Query));
            self.saved.1.get_or_insert(now + SAVE_DELAY);
        }
        let query = self.views.last().and_then(|view| view.query(&self.scene));
        if query != self.view_query {
            self.effects.extend(query.clone().map(Effect::Query));
            self.view_query = query;
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        self.effects.extend(self.thread.take_queries().into_iter().map(Effect::Query));
        take(&mut self.effects)
    }

    /// When it next needs a tick. `None` while nothing moves, so an idle UI never wakes.
    pub fn next_tick(&self) -> Option<Millis> {
        let is_stalled = self.scene.running().is_some_and(|run| run.stall.is_some());
        let spins = self.scene.is_busy() && self.is_connected && self.views.is_empty();
        let spins = spins && !is_stalled && !self.is_asked();
        let next_step = (self.scene.now / SPINNER_STEP + 1) * SPINNER_STEP;
        [spins.then_some(next_step), self.notice_ends(), self.saved.1].into_iter().flatten().min()
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// All that the user has written and the daemon has not acknowledged.
    pub fn unsent(&self) -> Draft {
        let draft = self.composer.unsent();
        self.sending.iter().rfold(draft, |later, (earlier, _)| earlier.clone().followed_by(later))
    }

    /// Only one that has changed.
    pub fn draft_to_save(&mut self) -> Option<Draft> {
        let draft = Some(self.unsent()).filter(|draft| *draft != self.saved.0)?;
        self.saved.0 = draft.clone();
        Some(draft)
    }

    pub fn is_sending(&self) -> bool {
        !self.sending.is_empty()
    }

    fn tick(&mut self) {
        if self.notice_ends().is_some_and(|end| end <= self.scene.now) {
            self.notice = None;
        }
        if self.saved.1.take_if(|due| *due <= self.scene.now).is_some() {
            let draft = self.draft_to_save();
            self.effects.extend(draft.map(Effect::SaveDraft));
        }
    }

    fn notice_ends(&self) -> Option<Millis> {
        match self.notice {
            Some(Notice::Remark(_, end) | Notice::Quitting(end)) => Some(end),
            _ => None,
        }
    }

    /// Whose keys work now.
    fn scope(&self) -> Scope {
        match self.views.last() {
            Some(view) => view.scope(),
            None if self.thread.is_browsing() => Scope::Messages,
            None => Scope::Thread,
        }
    }

    fn obey(&mut self, intent: Intent) {
        match intent {
            Intent::Nothing => {}
            Intent::Act(action) => self.act(action),
            Intent::ActOn(action, argument) => self.act_on(action, argument),
            Intent::Query(query) => self.ask(query),
            Intent::Send(way) => self.send(way),
            Intent::Order(order) => {
                if matches!(order, Order::Undo(_) | Order::Pick(..)) {
                    // The thread tells what came of it.
                    self.views.clear();
                    self.thread.go(Motion::Bottom);
                }
                self.place(order);
            }
            Intent::Copy(text) => {
                self.say(format!("Copied {}.", count(text.lines().count(), "line")));
                self.effects.push(Effect::Copy(text));
            }
            Intent::Say(text) => self.say(text),
            Intent::Visit(site) => self.visit(site),
            Intent::Jump(chat, event) if self.scene.is_here(chat) => {
                self.views.clear();
                self.thread.show(event);
            }
            Intent::Jump(chat, event) => self.ask(Query::Locate(chat, Some(event))),
            Intent::Show(view) => {
                self.views.push(view);
                self.view_query = None;
            }
            Intent::Menu(menu) => self.overlay = Some(Overlay::Menu(menu)),
            Intent::Prompt(prompt) => self.overlay = Some(Overlay::Prompt(prompt)),
            Intent::UseAgent(agent) => self.scene.choose_agent(Some(agent)),
            Intent::UseMode(mode) => self.scene.choices.mode = Some(mode),
            Intent::UseModel(agent, model) => {
                self.scene.choices.models.insert(agent.clone(), (model.id.clone(), None));
                self.obey(menus::efforts(&agent, &model));
            }
            Intent::UseEffort(agent, effort) => {
                self.scene.choices.models.entry(agent).and_modify(|it| it.1 = Some(effort));
            }
        }
    }

    fn ask(&mut self, query: Query) {
        self.effects.push(Effect::Query(query));
    }

    fn place(&mut self, order: Order) {
        self.notice = order.meanwhile().map(Notice::Waiting).or(self.notice.take());
        self.effects.push(Effect::Order(order));
    }

    fn say(&mut self, text: impl ToString) {
        self.notice = Some(Notice::Remark(text.to_string(), self.scene.now + REMARK_TIME));
    }

    fn complain(&mut self, problem: Problem) {
        self.notice = Some(Notice::Problem(problem));
    }

    /// Goes to a chat's thread. The draft comes along.
    fn visit(&mut self, site: Site) {
        self.views.clear();
        if site != self.scene.site {
            (self.scene.activity, self.scene.choices) = (Default::default(), Choices::default());
            self.composer.leave_chat();
            self.follow(site);
        }
    }

    fn follow(&mut self, site: Site) {
        self.thread = if site.chat.is_some() { Thread::loading() } else { Thread::default() };
        self.decision = None;
        self.composer.give_up_queries();
        self.effects.push(Effect::Follow(site.clone()));
        self.scene.site = site;
        self.view_query = None;
        self.ask(Query::Activity);
        self.ask(Query::Agents);
    }
}
