//! The app with no terminal and no daemon: inputs go in, and effects and screens come out.

mod composing;
mod deciding;
mod hostile;
mod samples;
mod screens;
mod scrolling;

use std::sync::Arc;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use loompad_display::words;
use loompad_protocol::{Activity, Channel, ChatId, Delta, Event, EventId, Frame, Millis, RunId};
use proptest::test_runner::{Config, RngSeed};
use ratatui::buffer::{Buffer, CellWidth};
use ratatui::layout::Rect;
use serde_json::{Value, json};

use crate::app::App;
use crate::composer::Draft;
use crate::effect::{Effect, Order, Outgoing, Page, Query};
use crate::input::{Answer, Input};
use crate::widgets::Canvas;

/// Property tests run the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn key(name: &str) -> KeyEvent {
    let held = [
        ("ctrl+", KeyModifiers::CONTROL),
        ("alt+", KeyModifiers::ALT),
        ("shift+", KeyModifiers::SHIFT),
    ];
    let modifiers =
        held.iter().filter(|(word, _)| name.contains(word)).map(|(_, it)| *it).collect();
    let code = match name.rsplit('+').next().unwrap() {
        "enter" => KeyCode::Enter,
        "esc" => KeyCode::Esc,
        "tab" => KeyCode::Tab,
        "space" => KeyCode::Char(' '),
        "backspace" => KeyCode::Backspace,
        "up" => KeyCode::Up,
        "down" => KeyCode::Down,
        "left" => KeyCode::Left,
        "right" => KeyCode::Right,
        "home" => KeyCode::Home,
        "end" => KeyCode::End,
        "pgup" => KeyCode::PageUp,
        "pgdn" => KeyCode::PageDown,
        letter if letter.len() == 1 => KeyCode::Char(letter.chars().next().unwrap()),
        function => KeyCode::F(function[1..].parse().unwrap()),
    };
    KeyEvent::new(code, modifiers)
}

/// An app in chat 1, with claude and codex installed. It answers the app's queries for pages of
/// its log, and keeps every other effect.
struct Driver {
    app: App,
    log: Vec<Event>,
    effects: Vec<Effect>,
    now: Millis,
    size: (u16, u16),
}

impl Driver {
    fn new(bodies: impl IntoIterator<Item = Value>) -> Self {
        let now = words::now() / 1_000 * 1_000;
        let app = App::new(samples::site(), Draft::default(), now);
        let mut driver = Self { app, log: Vec::new(), effects: Vec::new(), now, size: (80, 24) };
        bodies.into_iter().for_each(|body| _ = driver.record(body));
        driver.answer(Answer::Page(Page::Latest, driver.page(Page::Latest)));
        driver.answer(Answer::Agents(samples::agents()));
        driver.status(json!({}));
        driver.effects.clear();
        driver
    }

    /// An event belongs to the last run, and to its agent, unless it is the user's or names one.
    fn record(&mut self, mut body: Value) -> Event {
        let id = self.log.len() + 1;
        let is_users = body["role"] == "user" || body["kind"] == "request_queued";
        let last = self.log.iter().rfind(|event| event.run.is_some()).filter(|_| !is_users);
        let (agent, run) = last.map(|last| (last.agent.clone(), last.run)).unwrap_or_default();
        let run = if body["kind"] == "run_started" { Some(RunId(id as i64)) } else { run };
        let frame = json!({ "id": id, "ts": id * 400, "chat": 1, "agent": agent, "run": run });
        for (field, value) in frame.as_object().unwrap() {
            body.as_object_mut().unwrap().entry(field).or_insert(value.clone());
        }
        self.log.push(serde_json::from_value(body).unwrap());
        self.log[id - 1].clone()
    }

    fn happen(&mut self, body: Value) -> Event {
        let event = self.record(body);
        self.give(Input::Frame(Frame::Event { event: Arc::new(event.clone()) }));
        event
    }

    fn stream(&mut self, offset: usize, text: &str) {
        let last = self.log.iter().rfind(|event| event.run.is_some()).unwrap();
        let (run, agent, text) = (last.run.unwrap(), last.agent.clone().unwrap(), text.to_owned());
        let delta = Delta { chat: ChatId(1), run, agent, channel: Channel::Message, offset, text };
        self.give(Input::Frame(Frame::Delta(delta)));
    }

    /// These fields, over those of an idle chat.
    fn status(&mut self, fields: Value) {
        let (title, next) = (Some("Mend the importer".into()), Some("claude".into()));
        let mut activity =
            json!(Activity { chat: Some(ChatId(1)), title, next, ..Activity::default() });
        activity.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.answer(Answer::Activity(serde_json::from_value(activity).unwrap()));
    }

    fn answer(&mut self, answer: Answer) {
        self.give(Input::Answer(answer));
    }

    fn give(&mut self, input: Input) {
        self.app.update(input, self.now);
        self.serve();
    }

    /// Returns whether it gave the app a page.
    fn serve(&mut self) -> bool {
        let mut has_served = false;
        for effect in self.app.take_effects() {
            match effect {
                Effect::Query(Query::Page(page)) => {
                    self.answer(Answer::Page(page, self.page(page)));
                    has_served = true;
                }
                effect => self.effects.push(effect),
            }
        }
        has_served
    }

    fn page(&self, page: Page) -> Vec<Event> {
        let (start, end) = match page {
            Page::Latest => (self.log.len() as i64 - 200, i64::MAX),
            Page::Before(EventId(id)) => (id - 201, id - 1),
            Page::After(EventId(id)) => (id, id + 200),
            Page::Around(EventId(id)) => (id - 200, id + 200),
        };
        let place = |index: i64| index.clamp(0, self.log.len() as i64) as usize;
        self.log[place(start)..place(end)].to_vec()
    }

    /// Keys by name, with spaces between. Each is drawn, as it would be.
    fn press(&mut self, names: &str) {
        for name in names.split(' ') {
            self.give(Input::Key(key(name)));
            self.screen();
        }
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|letter| self.give(Input::Key(KeyCode::Char(letter).into())));
    }

    fn wait(&mut self, millis: Millis) {
        self.now += millis;
        self.give(Input::Tick);
    }

    fn buffer(&mut self, has_colour: bool) -> Buffer {
        loop {
            let mut buffer = Buffer::empty(Rect::new(0, 0, self.size.0, self.size.1));
            self.app.draw(&mut Canvas::new(&mut buffer, has_colour));
            if !self.serve() {
                return buffer;
            }
        }
    }

    fn screen(&mut self) -> String {
        let (buffer, mut screen) = (self.buffer(true), String::new());
        for y in 0..buffer.area.height {
            let mut x = 0;
            while x < buffer.area.width {
                screen.push_str(buffer[(x, y)].symbol());
                x += buffer[(x, y)].symbol().cell_width().max(1);
            }
            screen.truncate(screen.trim_end_matches(' ').len());
            screen.push('\n');
        }
        screen
    }

    #[track_caller]
    fn assert_shows(&mut self, text: &str) {
        let screen = self.screen();
        assert!(screen.contains(text), "no {text:?} in\n{screen}");
    }

    #[track_caller]
    fn assert_hides(&mut self, text: &str) {
        let screen = self.screen();
        assert!(!screen.contains(text), "{text:?} in\n{screen}");
    }

    fn take_orders(&mut self) -> Vec<Order> {
        let order = |effect| if let Effect::Order(order) = effect { Some(order) } else { None };
        self.effects.drain(..).filter_map(order).collect()
    }

    /// The one message that was sent since the last look.
    #[track_caller]
    fn sent(&mut self) -> Outgoing {
        match &self.take_orders()[..] {
            [Order::Send(outgoing)] => outgoing.clone(),
            orders => panic!("{orders:?}"),
        }
    }

    fn has_asked(&self, wanted: &Query) -> bool {
        self.effects.iter().any(|effect| matches!(effect, Effect::Query(query) if query == wanted))
    }
}
