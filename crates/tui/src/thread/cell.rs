//! One thing in the thread, and how it looks.

use std::sync::Arc;

use loompad_display::line::{beside, hang, note};
use loompad_display::style::{self, BOLD, DIM, GOOD, PLAIN};
use loompad_display::words::count;
use loompad_display::{Line, changes, markdown, plain, work};
use loompad_protocol::{AgentId, Body, Event, EventId, Role, ToolResult, ToolStatus};

use super::pieces::Piece;
use crate::actions::{Action, key_of};

/// The columns before a cell's text: the selection's mark, the agent's edge and a space.
pub const GUTTER: usize = 3;

const FOLDED_CALLS: usize = 3;
const FOLDED_REASONING: usize = 2;
const FOLDED_MESSAGE: usize = 12;
/// Even unfolded, a tool's output or an edit stops here. Copying gives all of it.
const UNFOLDED_ROWS: usize = 200;

/// Cells are in the order of their keys: an event, and a count among that event's cells.
pub type Key = (EventId, usize);

#[derive(Clone)]
pub struct Cell {
    pub key: Key,
    /// What it shows. For a queued message, that is earlier than its key says.
    pub event: Arc<Event>,
    pub kind: Kind,
    pub gap: Gap,
}

#[derive(Clone)]
pub enum Kind {
    /// A piece of a message or of reasoning.
    Text(Piece),
    /// Tool calls in a row that succeeded, or one that did not.
    Calls(Vec<Arc<Event>>),
    Edit,
    Told(Vec<Line>),
}

/// What lies between a cell and the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    None,
    /// A blank row, which the agent's edge runs through.
    Within,
    Between,
}

impl Cell {
    /// The agent whose edge it has.
    pub fn author(&self) -> Option<&AgentId> {
        let is_work =
            self.event.run.is_some() || self.is_reply() || !matches!(self.kind, Kind::Told(_));
        self.event.agent.as_ref().filter(|_| is_work && !self.is_users())
    }

    pub fn is_users(&self) -> bool {
        matches!(self.event.body, Body::Message { role: Role::User, .. } | Body::Command { .. })
    }

    pub fn is_reply(&self) -> bool {
        is_reply(&self.event)
    }

    /// Whether it names the agent whose work follows.
    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Told(_))
            && self.author().is_some()
            && matches!(self.event.body, Body::RunStarted { .. } | Body::Message { .. })
    }

    /// Whether it is a later piece of a text, which is selected along with the first.
    pub fn is_sequel(&self) -> bool {
        matches!(&self.kind, Kind::Text(piece) if piece.range.start > 0)
    }

    /// What copying it gives.
    pub fn text(&self) -> String {
        match (&self.kind, &self.event.body) {
            (Kind::Calls(calls), _) => {
                let whole = |it: &ToolResult| format!("{}\n{}", it.call.input, it.output);
                results(calls).map(whole).collect::<Vec<_>>().join("\n")
            }
            (_, Body::FileEdit(edit)) => edit.diff.clone(),
            (_, Body::PacketPrepared { packet, .. }) => packet.clone(),
            (_, Body::ApprovalAsked { approval, .. }) => approval.subject.clone(),
            (Kind::Told(lines), _) => plain(lines),
            (_, body) => text_of(body).to_owned(),
        }
    }

    /// With its gap and its edge, and without the column of the selection's mark.
    pub fn render(&self, width: usize, is_unfolded: bool) -> Vec<Line> {
        let room = width.saturating_sub(GUTTER).max(1);
        let edge = match self.author() {
            Some(agent) => Line::new(style::hue(agent.as_str()), "▎ "),
            None => Line::spaces(2),
        };
        let lines = self.lines(room, is_unfolded);
        let gap = match self.gap {
            _ if lines.is_empty() => None,
            Gap::None => None,
            Gap::Within => Some(edge.clone()),
            Gap::Between => Some(Line::default()),
        };
        // Some lines are left for a terminal to wrap, which a full screen cannot have.
        let rows = lines.iter().flat_map(|line| line.wrap_indented(room));
        gap.into_iter().chain(rows.map(|row| edge.clone().then(&row))).collect()
    }

    fn lines(&self, width: usize, is_unfolded: bool) -> Vec<Line> {
        let text = text_of(&self.event.body);
        match (&self.kind, &self.event.body) {
            (Kind::Text(piece), _) if self.is_reply() => {
                markdown::render(&piece.source(text), width)
            }
            (Kind::Text(_), _) if self.is_sequel() && !is_unfolded => Vec::new(),
            (Kind::Text(piece), Body::Message { attachments, .. }) => {
                let mark = Line::new(BOLD, if self.is_sequel() { "  " } else { "> " });
                let rows = beside(&mark, BOLD, &text[piece.range.clone()], width);
                let mut rows =
                    if is_unfolded { rows } else { folded(rows, FOLDED_MESSAGE, piece, text) };
                if !self.is_sequel() {
                    let attached = attachments.iter().map(|file| format!("attached {}", file.name));
                    rows.extend(attached.flat_map(|words| note(&words, width)));
                }
                rows
            }
            (Kind::Text(piece), _) => {
                let rows = work::reasoning(&piece.source(text), width);
                if is_unfolded { rows } else { folded(rows, FOLDED_REASONING, piece, text) }
            }
            (Kind::Calls(calls), _) if is_unfolded => {
                results(calls).flat_map(|it| work::result_with(it, UNFOLDED_ROWS, width)).collect()
            }
            (Kind::Calls(calls), _) => {
                let hidden =
                    if calls.len() > FOLDED_CALLS { calls.len() + 1 - FOLDED_CALLS } else { 0 };
                let summary = Line::new(GOOD, "✓ ").and(DIM, count(hidden, "earlier call"));
                let summary = summary.details([key_of(Action::UnfoldAll)]);
                let shown = results(&calls[hidden..]).flat_map(|it| work::result(it, width));
                (hidden > 0).then_some(summary).into_iter().chain(shown).collect()
            }
            (Kind::Edit, Body::FileEdit(edit)) if is_unfolded => {
                let diff = edit.diff.lines().take(UNFOLDED_ROWS).flat_map(changes::patch);
                let head = hang(&Line::new(GOOD, "± "), [Line::new(PLAIN, &edit.path)]);
                head.into_iter().chain(diff.map(|row| work::quoted(&row).clip(width))).collect()
            }
            (Kind::Edit, Body::FileEdit(edit)) => work::edit(edit, width),
            (Kind::Edit, _) => Vec::new(),
            (Kind::Told(lines), _) => lines.clone(),
        }
    }
}

pub fn text_of(body: &Body) -> &str {
    match body {
        Body::Message { text, .. } | Body::Reasoning { text } | Body::Command { text } => text,
        _ => "",
    }
}

pub fn is_reply(event: &Event) -> bool {
    matches!(event.body, Body::Message { role: Role::Assistant, .. })
}

pub fn has_succeeded(event: &Event) -> bool {
    matches!(&event.body, Body::ToolResult(result) if result.status == ToolStatus::Succeeded)
}

fn results(calls: &[Arc<Event>]) -> impl Iterator<Item = &ToolResult> {
    calls.iter().filter_map(|event| match &event.body {
        Body::ToolResult(result) => Some(result),
        _ => None,
    })
}

/// The first rows of a text's first piece.
fn folded(mut rows: Vec<Line>, most: usize, piece: &Piece, text: &str) -> Vec<Line> {
    if rows.len() > most + 1 || piece.range.end < text.len() {
        rows.truncate(most);
        let size = match text.lines().count() {
            lines if lines > most => count(lines, "line"),
            _ => count(text.split_whitespace().count(), "word"),
        };
        rows.push(
            Line::new(DIM, format_args!("  … {size} in all")).details([key_of(Action::UnfoldAll)]),
        );
    }
    rows
}
