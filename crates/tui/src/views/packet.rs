//! What an agent is told before the user's text: next time, or as a run was.

use loompad_display::line::beside;
use loompad_display::style::{self, BOLD, DIM, PLAIN, SHUTTLE, WARN};
use loompad_display::{Line, words};
use loompad_protocol::{AgentId, Preview, Receipt, RunId};
use ratatui::layout::Rect;

use super::{View, say};
use crate::actions::{Action, Scope};
use crate::effect::Query;
use crate::input::Answer;
use crate::intent::Intent;
use crate::scene::Scene;
use crate::widgets::{Canvas, Pager, cut_top};

const BAR: usize = 24;

pub struct Packet {
    subject: Subject,
    /// Without its text, which the pager has.
    preview: Option<Preview>,
    pager: Pager,
}

enum Subject {
    /// With the draft, which decides what is relevant.
    Next(String),
    Sent(RunId, Option<AgentId>),
}

impl Packet {
    pub fn next(draft: String) -> Self {
        Self { subject: Subject::Next(draft), preview: None, pager: Pager::default() }
    }

    pub fn sent(run: RunId, agent: Option<AgentId>) -> Self {
        Self { subject: Subject::Sent(run, agent), ..Self::next(String::new()) }
    }
}

impl View for Packet {
    fn scope(&self) -> Scope {
        Scope::Packet
    }

    fn query(&self, scene: &Scene) -> Option<Query> {
        Some(match &self.subject {
            Subject::Next(text) => {
                Query::NextPacket { agent: scene.agent().cloned(), text: text.clone() }
            }
            Subject::Sent(run, _) => Query::Packet(*run),
        })
    }

    fn take(&mut self, answer: Answer, _: &Scene) {
        let Answer::Preview(mut preview) = answer else { return };
        self.pager.load(match &mut preview {
            Preview::Ready(packet) => std::mem::take(&mut packet.text),
            Preview::Held(_) => String::new(),
        });
        self.preview = Some(preview);
    }

    fn act(&mut self, action: Action, scene: &Scene) -> Option<Intent> {
        match (action, &self.subject) {
            (Action::Move(motion), _) => self.pager.scroll.go(motion),
            (Action::Copy, _) => return Some(Intent::Copy(self.pager.text().to_owned())),
            (Action::NextAgent, Subject::Next(_)) => {
                return scene.agent_after(scene.agent()).cloned().map(Intent::UseAgent);
            }
            _ => {}
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, scene: &Scene) {
        let (agent, verb) = match &self.subject {
            Subject::Next(_) => (scene.agent(), " will be told before your next message"),
            Subject::Sent(_, agent) => (agent.as_ref(), " was told before your message"),
        };
        let agent = agent.map_or("a new session", AgentId::as_str);
        let heading = Line::new(BOLD, "What ").and(style::hue(agent).bold(), agent).and(BOLD, verb);
        let width = area.width.into();
        let mut lines = vec![heading];
        match &self.preview {
            None => return,
            Some(Preview::Ready(packet)) if !self.pager.text().is_empty() => {
                lines.extend(receipt(&packet.receipt, width));
            }
            Some(Preview::Ready(_)) => {}
            Some(Preview::Held(hold)) => {
                let text = format!("A request would be held: {}.", words::hold(hold));
                lines.extend(beside(&Line::new(WARN, "? "), PLAIN, &text, width));
            }
        }
        canvas.lines(cut_top(&mut area, lines.len()), lines);
        canvas.rule(cut_top(&mut area, 1));
        if matches!(self.preview, Some(Preview::Ready(_))) && self.pager.text().is_empty() {
            say(canvas, area, "Nothing: it has missed nothing of this chat.");
        }
        self.pager.draw(canvas, area, |line, _, width| Line::plain(line).wrap(width));
    }
}

fn receipt(receipt: &Receipt, width: usize) -> Vec<Line> {
    let share = (receipt.estimated_tokens as usize * BAR).div_ceil(receipt.ceiling.max(1) as usize);
    let used = share.min(BAR);
    let bar = Line::new(SHUTTLE, "━".repeat(used)).and(DIM, "─".repeat(BAR - used));
    let bounds = [("target", receipt.target), ("ceiling", receipt.ceiling)];
    let bounds = bounds.map(|(name, tokens)| format!("{name} {}", words::tokens(tokens.into())));
    let mut lines = Line::plain(words::receipt(receipt)).wrap(width);
    lines.push(bar.and(DIM, " estimated").details(bounds));
    lines
}
