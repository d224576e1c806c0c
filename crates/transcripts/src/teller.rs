//! What the readers of agents' sessions share: which rows are news, and which calls are open.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use loompad_agents::Report;
use loompad_protocol::{
    Body, EventId, Mark, Millis, Role, ToolCall, ToolKind, ToolResult, ToolStatus, limits,
};
use serde_json::Value;

use crate::prompt::Prompt;
use crate::{Deed, Entry, Result, Sink};

/// Which part of a session to read.
#[derive(Clone, Debug, Default)]
pub enum Scope {
    #[default]
    Whole,
    /// What a chat that is bound to it lacks. That leaves out the turns that Loom ran.
    News {
        since: Option<Mark>,
        /// When Loom ran the agent's own commands in it. Their turns carry no sign of Loom.
        commands: Vec<RangeInclusive<Millis>>,
    },
}

impl Scope {
    /// The mark, if the file still has that row in that place. Agents can rewrite their files.
    pub(crate) fn place(&self, time_at: impl FnOnce(u64) -> Option<Millis>) -> Option<Mark> {
        self.since().filter(|mark| time_at(mark.row) == Some(mark.time))
    }

    fn since(&self) -> Option<Mark> {
        match self {
            Self::Whole => None,
            Self::News { since, .. } => *since,
        }
    }
}

/// Passes on what a reader finds, where that is in scope.
pub(crate) struct Teller<'a> {
    sink: Sink<'a>,
    scope: &'a Scope,
    agent: &'static str,
    /// The last row that was read before. Without it, news goes by time.
    known_through: Option<u64>,
    /// Of the present row.
    time: Option<Millis>,
    offset: u64,
    is_new: bool,
    /// Of the present turn.
    is_recorded: bool,
    open_calls: Vec<ToolCall>,
    mark: Mark,
    /// The sink has yet to hear of `mark`.
    has_moved: bool,
    /// That of the last route which had a step in the session.
    task: Option<(EventId, Vec<String>)>,
}

impl<'a> Teller<'a> {
    /// `place` is what [`Scope::place`] gave.
    pub fn new(agent: &'static str, scope: &'a Scope, place: Option<Mark>, sink: Sink<'a>) -> Self {
        Self {
            sink,
            scope,
            agent,
            known_through: place.map(|mark| mark.row),
            time: None,
            offset: 0,
            is_new: false,
            is_recorded: false,
            open_calls: Vec::new(),
            mark: place.unwrap_or_default(),
            has_moved: false,
            task: None,
        }
    }

    /// Moves on to the row at this byte.
    pub fn row(&mut self, offset: u64, time: Option<Millis>) -> Result<()> {
        self.pass_mark()?;
        self.is_new = match (self.known_through, self.scope.since()) {
            (Some(known), _) => offset > known,
            (None, Some(since)) => time.is_some_and(|time| time > since.time),
            (None, None) => true,
        };
        (self.offset, self.time) = (offset, time);
        // Where rows have no offsets, the latest counts, and that need not be the last.
        if let Some(time) =
            time.filter(|&time| self.is_new && (offset > self.mark.row || time > self.mark.time))
        {
            (self.mark.time, self.mark.row, self.has_moved) = (time, offset, true);
        }
        Ok(())
    }

    /// The row begins a turn.
    pub fn turn(&mut self, by_loom: bool) -> Result<()> {
        self.cancel_open_calls()?;
        self.mark.turn = self.offset;
        self.is_recorded = match self.scope {
            Scope::Whole => false,
            Scope::News { commands, .. } => {
                by_loom
                    || self.time.is_some_and(|time| commands.iter().any(|it| it.contains(&time)))
            }
        };
        Ok(())
    }

    /// Loom sent the present turn, which shows only now.
    pub fn credit_loom(&mut self) {
        self.is_recorded = matches!(self.scope, Scope::News { .. });
    }

    /// A route sends its task with each step, but the user gave it once.
    pub fn prompt(&mut self, prompt: Prompt) -> Result<()> {
        match prompt.task() {
            None => {}
            task if task == self.task => return Ok(()),
            task => self.task = task,
        }
        prompt.into_deed().map_or(Ok(()), |deed| self.deed(deed))
    }

    pub fn reply(&mut self, text: String) -> Result<()> {
        if text.trim().is_empty() { Ok(()) } else { self.event(Body::said(Role::Assistant, text)) }
    }

    /// A call whose result never comes counts as cut off.
    pub fn call(&mut self, call: ToolCall) {
        if self.is_audible() {
            self.open_calls.push(call);
        }
    }

    pub fn result(&mut self, result: ToolResult) -> Result<()> {
        self.open_calls.retain(|open| open.call != result.call.call);
        // Its `file_edit` says more.
        let is_edit = (result.call.tool, result.status) == (ToolKind::Edit, ToolStatus::Succeeded);
        if is_edit { Ok(()) } else { self.event(Body::ToolResult(result)) }
    }

    pub fn reports(&mut self, reports: Vec<Report>) -> Result<()> {
        for report in reports {
            match report {
                Report::ToolCall(call) => self.call(call),
                Report::ToolResult(result) => self.result(result)?,
                Report::FileEdit(edit) => self.event(Body::FileEdit(edit))?,
                Report::Plan(steps) => self.event(Body::Plan { steps })?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The agent's account of why a turn failed, such as a usage limit. Empty if it did not.
    pub fn failure(&mut self, text: String) -> Result<()> {
        if text.is_empty() { Ok(()) } else { self.event(Body::Notice { text }) }
    }

    pub fn event(&mut self, body: Body) -> Result<()> {
        self.deed(Deed::Event(body))
    }

    pub fn deed(&mut self, deed: Deed) -> Result<()> {
        if !self.is_audible() {
            return Ok(());
        }
        (self.sink)(Entry::Deed { time: self.time, agent: Some(self.agent.into()), deed })
    }

    pub fn title(&mut self, title: String) -> Result<()> {
        (self.sink)(Entry::Title(title))
    }

    /// Counts a row as unknown, unless its type is one of the words of `known`.
    pub fn pass_over(&mut self, kind: &str, known: &str) -> Result<()> {
        let is_unknown = known.split_whitespace().all(|known| known != kind);
        if is_unknown && self.is_audible() {
            (self.sink)(Entry::Unknown(kind.to_owned()))
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.cancel_open_calls()?;
        self.pass_mark()
    }

    fn is_audible(&self) -> bool {
        self.is_new && !self.is_recorded
    }

    fn pass_mark(&mut self) -> Result<()> {
        if std::mem::take(&mut self.has_moved) {
            (self.sink)(Entry::Reached(self.mark))
        } else {
            Ok(())
        }
    }

    fn cancel_open_calls(&mut self) -> Result<()> {
        for call in std::mem::take(&mut self.open_calls) {
            let status = ToolStatus::Cancelled;
            let result = ToolResult { call, status, output: String::new(), exit_code: None };
            let (agent, deed) = (Some(self.agent.into()), Deed::Event(Body::ToolResult(result)));
            (self.sink)(Entry::Deed { time: self.time, agent, deed })?;
        }
        Ok(())
    }
}

/// A time in RFC 3339, or in milliseconds since the epoch. `None` if no calendar could show it.
pub(crate) fn millis(time: &Value) -> Option<Millis> {
    let time: Timestamp = match time {
        Value::String(text) => text.parse().ok()?,
        number => Timestamp::from_millisecond(number.as_f64()? as i64).ok()?,
    };
    Some(time.as_millisecond()).filter(|millis| limits::TIMES.contains(millis))
}

/// Moves a string out of a row. Anything else is empty.
pub(crate) fn take_text(row: &mut Value, pointer: &str) -> String {
    match take(row, pointer) {
        Value::String(text) => text,
        _ => String::new(),
    }
}

/// Moves an array out of a row. Anything else is empty.
pub(crate) fn take_list(row: &mut Value, pointer: &str) -> Vec<Value> {
    match take(row, pointer) {
        Value::Array(items) => items,
        _ => Vec::new(),
    }
}

pub(crate) fn take(row: &mut Value, pointer: &str) -> Value {
    row.pointer_mut(pointer).map(Value::take).unwrap_or_default()
}
