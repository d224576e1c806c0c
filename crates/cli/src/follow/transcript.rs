//! Shows a run as it happens: the reply on standard output, and the rest on standard error.

use std::time::Instant;

use loompad_protocol::{Body, Channel, Delta, Event, Role, ToolCall};

use super::draft::Draft;
use crate::keyboard::Muted;
use crate::ui::live::Live;
use crate::ui::style::{DIM, THREAD};
use crate::ui::{self, Line, Narrator, markdown, words, work};

const REASONING_ROWS: usize = 3;

/// On a terminal with styles, the reply is Markdown and its unfinished block is redrawn as it
/// grows. Anywhere else, its text is passed on as it comes.
pub struct Transcript {
    pub narrator: Narrator,
    /// What is going on, for the last row.
    pub activity: String,
    reply: Draft,
    reasoning: Draft,
    open_calls: Vec<ToolCall>,
    live: Live,
    muted: Option<Muted>,
    last: Option<Part>,
    began: Instant,
}

/// What was printed last, which decides the space before the next thing.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Progress,
    Reply,
    /// Plain text that has not ended its line.
    OpenLine,
}

impl Transcript {
    pub fn new() -> Self {
        Self {
            narrator: Narrator::default(),
            activity: String::new(),
            reply: Draft::default(),
            reasoning: Draft::default(),
            open_calls: Vec::new(),
            live: Live::default(),
            muted: None,
            last: None,
            began: Instant::now(),
        }
    }

    pub fn delta(&mut self, delta: &Delta) {
        match delta.channel {
            Channel::Reasoning => self.reasoning.add(delta.offset, &delta.text),
            Channel::Message => self.reply.add(delta.offset, &delta.text),
        }
        if !ui::out().is_styled() {
            self.print_draft(self.reply.unshown().len());
        }
    }

    pub fn event(&mut self, event: &Event) {
        match &event.body {
            Body::Message { role: Role::Assistant, text, .. } => {
                let rest = self.reply.finish(text);
                self.print_reply(&rest);
                return self.end_line();
            }
            Body::Reasoning { .. } => self.reasoning = Draft::default(),
            Body::ToolCall(call) => self.open_calls.push(call.clone()),
            Body::ToolResult(result) => {
                self.open_calls.retain(|open| open.call != result.call.call);
            }
            Body::RunEnded { .. } => self.close(),
            _ => {}
        }
        let lines = self.narrator.tell(event, ui::err().width());
        self.progress(&lines);
    }

    pub fn progress(&mut self, lines: &[Line]) {
        if !lines.is_empty() {
            self.begin_progress();
            ui::err().lines(lines);
        }
    }

    /// Leaves the terminal to someone else, until the next redraw.
    pub fn make_way(&mut self) {
        self.begin_progress();
        self.muted = None;
    }

    /// Prints what there is of an unfinished reply, and gives the terminal back.
    pub fn close(&mut self) {
        self.print_draft(self.reply.unshown().len());
        self.end_line();
        self.live.clear();
        self.muted = None;
    }

    /// Brings the rows that can still change up to date. Only for a terminal with styles.
    pub fn redraw(&mut self) {
        self.muted = self.muted.take().or_else(Muted::new);
        self.print_draft(markdown::settled_len(self.reply.unshown()));

        let width = ui::out().width();
        let mut rows = markdown::render(self.reply.unshown(), width);
        if !rows.is_empty() && self.last.is_some() {
            rows.insert(0, Line::default());
        }
        if ui::err().is_styled() {
            if !rows.is_empty() || self.last == Some(Part::Reply) {
                rows.push(Line::default());
            }
            let reasoning = work::reasoning(self.reasoning.unshown(), width);
            rows.extend_from_slice(&reasoning[reasoning.len().saturating_sub(REASONING_ROWS)..]);
            rows.push(self.status_row(width));
        }
        self.live.show(rows);
    }

    fn status_row(&self, width: usize) -> Line {
        let elapsed = self.began.elapsed();
        let spinner = work::spinner(elapsed.as_millis() as i64);
        let doing =
            self.open_calls.last().map_or_else(|| Line::new(DIM, &self.activity), work::call);
        let seconds = elapsed.as_secs() as i64;
        let time =
            Line::default().details((seconds >= 10).then(|| words::duration(seconds * 1000)));
        let row = Line::new(THREAD, format_args!("{spinner} ")).then(&doing);
        row.clip(width.saturating_sub(time.width())).then(&time)
    }

    fn print_draft(&mut self, length: usize) {
        let text = self.reply.take(length).to_owned();
        self.print_reply(&text);
    }

    fn print_reply(&mut self, text: &str) {
        if !ui::out().is_styled() {
            if !text.is_empty() {
                ui::out().text(text);
                self.last = Some(if text.ends_with('\n') { Part::Reply } else { Part::OpenLine });
            }
            return;
        }
        let mut lines = markdown::render(text, ui::out().width());
        if !lines.is_empty() {
            if self.last.replace(Part::Reply).is_some() {
                lines.insert(0, Line::default());
            }
            self.live.clear();
            ui::out().lines(&lines);
        }
    }

    fn end_line(&mut self) {
        if self.last == Some(Part::OpenLine) {
            self.print_reply("\n");
        }
    }

    fn begin_progress(&mut self) {
        self.live.clear();
        match self.last {
            // The reply may yet go on, so the break goes to standard error.
            Some(Part::OpenLine) if ui::out().is_terminal() => ui::err().line(Line::default()),
            Some(Part::Reply) if ui::out().is_styled() && ui::err().is_terminal() => {
                ui::err().line(Line::default());
            }
            _ => {}
        }
        if self.last != Some(Part::OpenLine) {
            self.last = Some(Part::Progress);
        }
    }
}

impl Drop for Transcript {
    fn drop(&mut self) {
        self.close();
    }
}
