//! What waits for the user, answered in place: an approval, a question or a held request.

use loompad_display::line::beside;
use loompad_display::style::{DIM, PLAIN, WARN};
use loompad_display::words::{self, count};
use loompad_display::{Line, ask};
use loompad_protocol::{
    Body, Dispatch, Event, EventId, Millis, QuestionPart, Reason, Reply, RequestId,
};
use ratatui::layout::Rect;

use super::App;
use crate::actions::Action;
use crate::effect::Order;
use crate::intent::Intent;
use crate::widgets::{Canvas, List, Prompt, cut_bottom, marked};

/// A key that comes this soon after the choices appear was meant for something else.
const ARMING_TIME: Millis = 400;

pub struct Decision {
    event: Event,
    /// Those to the parts of a question so far.
    answers: Vec<String>,
    list: List,
    /// Otherwise the composer has it, as it does if the user was writing when this came.
    pub has_keyboard: bool,
    /// The draft was begun before this came, so it is no answer to it.
    pub follows_draft: bool,
    shown_at: Millis,
    /// The event in words, for the width that it was last drawn at.
    described: (usize, Vec<Line>),
}

#[derive(Clone, Debug)]
pub enum Choice {
    Reply(Reply),
    /// Denies, with a reason that is asked for next.
    Explain,
    Answer(String),
    /// Releases a held request, with this ceiling.
    Release(Option<u32>),
    Withdraw(RequestId),
    Act(Action),
}

pub enum Pressed {
    Unused,
    Used,
    Chosen(Choice),
}

impl Decision {
    pub fn id(&self) -> EventId {
        self.event.id
    }

    pub fn is_question(&self) -> bool {
        matches!(self.event.body, Body::QuestionAsked(_))
    }

    /// For a moment, no key chooses anything.
    pub fn disarm(&mut self, now: Millis) {
        self.shown_at = now;
    }

    pub fn press(&mut self, key: &str, now: Millis) -> Pressed {
        if key == "tab" {
            self.has_keyboard = !self.has_keyboard;
            return Pressed::Used;
        }
        let mut choices = self.choices();
        let is_approval = matches!(self.event.body, Body::ApprovalAsked { .. });
        let index = match key {
            _ if !self.has_keyboard => return Pressed::Unused,
            "up" | "down" if self.list.go_beside_field(key, choices.len()) => return Pressed::Used,
            "enter" => Some(self.list.selected),
            "y" if is_approval => Some(0),
            "n" if is_approval => Some(2),
            // The number of "Decline" is more likely the start of an answer.
            _ if self.is_question() && key.parse() == Ok(choices.len()) => None,
            _ => key.parse::<usize>().ok().and_then(|number| number.checked_sub(1)),
        };
        match index.filter(|index| *index < choices.len()) {
            Some(_) if now - self.shown_at < ARMING_TIME && key == "enter" => Pressed::Used,
            Some(index) if now - self.shown_at >= ARMING_TIME => {
                Pressed::Chosen(choices.swap_remove(index).1)
            }
            _ => Pressed::Unused,
        }
    }

    /// Takes its rows off the bottom of the area. Returns whether they show all of the event.
    pub fn draw(&mut self, canvas: &mut Canvas, area: &mut Rect) -> bool {
        let width = area.width.saturating_sub(4).into();
        if self.described.0 != width {
            self.described = (width, self.describe(width));
        }
        let row = |(index, (label, _)): (usize, &(String, Choice))| {
            let is_selected = self.has_keyboard && index == self.list.selected;
            let rows = beside(
                &Line::new(DIM, format_args!("{}. ", index + 1)),
                PLAIN,
                label,
                width.saturating_sub(2),
            );
            rows.into_iter().enumerate().map(move |(at, row)| marked(row, is_selected && at == 0))
        };
        let choices: Vec<_> = self.choices().iter().enumerate().flat_map(row).collect();

        let described = &self.described.1;
        let room = usize::from(area.height).saturating_sub(choices.len() + 4);
        let is_whole = described.len() <= room.max(1);
        let mut lines = described[..if is_whole { described.len() } else { 1 }].to_vec();
        if !is_whole {
            let text = format!(
                "  It takes {}. Read them all above, with pgup.",
                count(described.len(), "line")
            );
            lines.push(Line::new(WARN, text));
        }
        lines.push(Line::default());
        lines.extend(choices);
        let border = if self.has_keyboard { WARN } else { DIM };
        let inside = canvas.frame(cut_bottom(area, lines.len() + 2), border, Line::default());
        canvas.lines(inside, lines);
        is_whole
    }

    fn describe(&self, width: usize) -> Vec<Line> {
        let Body::QuestionAsked(question) = &self.event.body else {
            return ask::describe(&self.event, width);
        };
        let part = question.parts.get(self.answers.len()).cloned();
        let bare = part.map(|part| QuestionPart { options: Vec::new(), ..part });
        bare.map_or(Vec::new(), |part| ask::question_part(words::agent(&self.event), &part, width))
    }

    fn choices(&self) -> Vec<(String, Choice)> {
        let choice = |label: &str, choice| (label.to_owned(), choice);
        let deny = Choice::Reply(Reply::Deny { reason: None });
        match &self.event.body {
            Body::QuestionAsked(question) => {
                let options =
                    question.parts.get(self.answers.len()).into_iter().flat_map(|it| &it.options);
                let options = options.map(|option| choice(option, Choice::Answer(option.clone())));
                options.chain([choice("Decline to answer", deny)]).collect()
            }
            Body::RequestHeld { request, reason } => {
                let withdraw = choice("Withdraw the request", Choice::Withdraw(request.clone()));
                releases(reason).into_iter().chain([withdraw]).collect()
            }
            _ => vec![
                choice("Yes", Choice::Reply(Reply::Approve { for_chat: false })),
                choice(
                    "Yes, and whenever it asks for this in this chat",
                    Choice::Reply(Reply::Approve { for_chat: true }),
                ),
                choice("No", deny),
                choice("No, and say why", Choice::Explain),
            ],
        }
    }
}

fn releases(reason: &Reason) -> Vec<(String, Choice)> {
    let again = |label: &str| (label.to_owned(), Choice::Release(None));
    match reason {
        Reason::Room(hold) => {
            let raise = (
                format!("Raise the ceiling to {}", hold.needed),
                Choice::Release(Some(hold.needed)),
            );
            let condense = hold.ceiling_to_condense().map(|ceiling| {
                (
                    format!("Let Loom condense your words to fit {ceiling}"),
                    Choice::Release(Some(ceiling)),
                )
            });
            let afresh = ("Start a new chat".to_owned(), Choice::Act(Action::NewChat));
            [Some(raise), condense, Some(afresh)].into_iter().flatten().collect()
        }
        Reason::DailyCap { .. } => {
            vec![again("Try again, having raised the cap with `loom config set`")]
        }
        Reason::AfterFailure => vec![
            again("Try the failed request again"),
            ("Choose another agent first".to_owned(), Choice::Act(Action::PickAgent)),
        ],
        Reason::Doubt => vec![
            ("See what changed in the tree".to_owned(), Choice::Act(Action::ShowChanges)),
            again("Send it again"),
        ],
    }
}

impl App {
    /// Whether the run stands still until the user answers.
    pub(super) fn is_asked(&self) -> bool {
        self.decision.as_ref().is_some_and(|decision| match &decision.event.body {
            Body::QuestionAsked(question) => question.blocking,
            _ => true,
        })
    }

    /// Puts the first thing that this chat waits for before the user.
    pub(super) fn find_decision(&mut self) {
        let here = |event: &&Event| event.chat.is_some_and(|chat| self.scene.is_here(chat));
        let is_aside =
            |event: &&Event| matches!(&event.body, Body::QuestionAsked(it) if !it.blocking);
        let waiting = self.scene.activity.waiting.iter().filter(here).min_by_key(is_aside);
        if waiting.map(|event| event.id) != self.decision.as_ref().map(Decision::id) {
            self.decision = waiting.map(|event| Decision {
                event: event.clone(),
                answers: Vec::new(),
                list: List::default(),
                has_keyboard: self.composer.is_empty(),
                follows_draft: is_aside(&event) && !self.composer.is_empty(),
                shown_at: self.scene.now,
                described: Default::default(),
            });
        }
    }

    pub(super) fn decide(&mut self, choice: Choice) {
        let Some(decision) = &mut self.decision else { return };
        let id = decision.id();
        // A key that repeats must not answer twice.
        decision.disarm(self.scene.now);
        let intent = match choice {
            Choice::Reply(reply) => Order::Reply(id, reply).into(),
            Choice::Explain => {
                let deny = move |reason| Order::Reply(id, Reply::Deny { reason: Some(reason) });
                Prompt::new("Why not, or what to do instead", "", deny).into()
            }
            Choice::Answer(answer) => {
                decision.answers.push(answer);
                (decision.list, decision.described) = Default::default();
                decision.has_keyboard = true;
                match &decision.event.body {
                    Body::QuestionAsked(it) if decision.answers.len() < it.parts.len() => {
                        Intent::Nothing
                    }
                    _ => Order::Reply(
                        id,
                        Reply::Answer { answers: std::mem::take(&mut decision.answers) },
                    )
                    .into(),
                }
            }
            Choice::Release(budget) => {
                let dispatch = self.scene.redispatch(self.scene.choices.agent.as_ref());
                Order::Retry(Dispatch { budget, ..dispatch }).into()
            }
            Choice::Withdraw(request) => Order::Withdraw(request).into(),
            Choice::Act(action) => Intent::Act(action),
        };
        self.obey(intent);
    }
}
