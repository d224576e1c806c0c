//! Keeps the promises of [`Report`], whatever an adapter or its agent does. No I/O.

use std::collections::{HashSet, VecDeque};
use std::mem;

use loompad_protocol::{Channel, Delivery, ToolCall, ToolResult, ToolStatus};

use super::steers::Steers;
use crate::{AskKey, Ending, Report};

/// An agent that never runs out of new kinds must not fill a disk.
const UNKNOWN_KINDS: usize = 50;

/// Tracks what reports have opened, and closes it when a turn or the session ends.
#[derive(Default)]
pub(super) struct Ledger {
    /// Reports that are due to the owner, oldest first.
    pub due: VecDeque<Report>,
    /// Whether [`Report::Settled`] is still owed.
    pub unsettled: bool,
    pub steers: Steers,
    /// Deltas that no `Text` has followed yet.
    drafts: Vec<(Channel, String)>,
    calls: Vec<ToolCall>,
    /// Calls that outlived a completed turn, such as a dev server.
    background_calls: Vec<ToolCall>,
    /// Calls that have had their one result, from the agent or from here.
    finished: HashSet<String>,
    blocking_asks: Vec<AskKey>,
    standing_questions: Vec<AskKey>,
    unknown_kinds: HashSet<String>,
}

impl Ledger {
    /// Takes any report but `TurnEnded`, which goes through [`Self::end_turn`].
    pub fn record(&mut self, report: Report) {
        match &report {
            Report::Settled(_) if !mem::take(&mut self.unsettled) => return,
            Report::Ready { .. } => self.record(Report::Settled(Delivery::Unknown)),
            Report::Delivery(Delivery::Accepted | Delivery::Retained) => {
                self.steers.prompt_accepted();
            }
            Report::Steered { id, .. } if !self.steers.settle(id) => return,
            Report::Delta { channel, text } => {
                match self.drafts.iter_mut().find(|(open, _)| open == channel) {
                    Some((_, draft)) => draft.push_str(text),
                    None => self.drafts.push((*channel, text.clone())),
                }
            }
            Report::Text { channel, .. } => self.drafts.retain(|(open, _)| open != channel),
            Report::ToolCall(call) => {
                self.finished.remove(&call.call);
                self.calls.retain(|open| open.call != call.call);
                self.calls.push(call.clone());
            }
            Report::ToolResult(result) if !self.finished.insert(result.call.call.clone()) => return,
            Report::ToolResult(result) => {
                self.calls.retain(|open| open.call != result.call.call);
                self.background_calls.retain(|open| open.call != result.call.call);
            }
            Report::Question { key, question } if !question.blocking => {
                self.standing_questions.push(key.clone());
            }
            Report::Approval { key, .. } | Report::Question { key, .. } => {
                self.blocking_asks.push(key.clone());
            }
            Report::Withdrawn(key) if !self.settle(key) => return,
            Report::CommandsEnded(commands) if commands.is_empty() => return,
            Report::Unknown { .. } if self.unknown_kinds.len() == UNKNOWN_KINDS => return,
            Report::Unknown { kind, .. } if !self.unknown_kinds.insert(kind.clone()) => return,
            _ => {}
        }
        self.due.push_back(report);
    }

    /// Closes an ask. Returns whether it was open.
    pub fn settle(&mut self, key: &AskKey) -> bool {
        let remove = |asks: &mut Vec<AskKey>| asks.extract_if(.., |open| open == key).count();
        remove(&mut self.blocking_asks) + remove(&mut self.standing_questions) > 0
    }

    /// Whether the turn waits on a tool or on the user, and so has reason to be quiet.
    pub fn is_waiting(&self) -> bool {
        !self.calls.is_empty() || !self.blocking_asks.is_empty()
    }

    pub fn knows(&self, call: &ToolCall) -> bool {
        self.finished.contains(&call.call)
            || self.calls.iter().chain(&self.background_calls).any(|open| open.call == call.call)
    }

    pub fn end_turn(&mut self, ending: Ending) {
        if ending == Ending::Completed {
            self.background_calls.append(&mut self.calls);
        }
        self.close_foreground();
        self.due.extend(mem::take(&mut self.steers).into_refusals());
        self.due.push_back(Report::TurnEnded(ending));
    }

    /// The process is gone, so nothing that it began will finish.
    pub fn end_process(&mut self) {
        self.calls.append(&mut self.background_calls);
        self.close_foreground();
    }

    fn close_foreground(&mut self) {
        let texts = self.drafts.drain(..).map(|(channel, text)| Report::Text { channel, text });
        self.due.extend(texts);
        self.due.extend(self.blocking_asks.drain(..).map(Report::Withdrawn));
        for call in mem::take(&mut self.calls) {
            self.finished.insert(call.call.clone());
            let status = ToolStatus::Cancelled;
            let result = ToolResult { call, status, output: String::new(), exit_code: None };
            self.due.push_back(Report::ToolResult(result));
        }
    }
}

#[cfg(test)]
mod tests {
    use loompad_protocol::{Question, ToolKind};

    use super::*;

    fn call(id: &str) -> ToolCall {
        ToolCall { call: id.into(), tool: ToolKind::Shell, name: "sh".into(), input: id.into() }
    }

    fn result(id: &str, status: ToolStatus) -> Report {
        let output = String::new();
        Report::ToolResult(ToolResult { call: call(id), status, output, exit_code: None })
    }

    fn question(key: &str, blocking: bool) -> Report {
        let question = Question { parts: Vec::new(), blocking };
        Report::Question { key: AskKey(key.into()), question }
    }

    #[test]
    fn a_call_has_one_result_until_its_id_is_used_again() {
        let mut ledger = Ledger::default();
        let (begun, done) = (Report::ToolCall(call("1")), result("1", ToolStatus::Succeeded));
        for report in [&begun, &done, &done, &begun, &done] {
            ledger.record(report.clone());
        }
        assert_eq!(ledger.due, [begun.clone(), done.clone(), begun, done]);
    }

    #[test]
    fn each_unknown_kind_is_reported_once_and_only_so_many_are() {
        let unknown = |n: usize| Report::Unknown { kind: n.to_string(), message: n.into() };
        let mut ledger = Ledger::default();
        (0..1000).for_each(|n| ledger.record(unknown(n / 2)));
        assert_eq!(ledger.due, Vec::from_iter((0..UNKNOWN_KINDS).map(unknown)));
    }

    #[test]
    fn a_cut_turn_closes_what_it_opened_and_only_that() {
        let mut ledger = Ledger::default();
        ledger.record(Report::ToolCall(call("server")));
        ledger.end_turn(Ending::Completed);
        ledger.record(Report::ToolCall(call("build")));
        ledger.record(question("now", true));
        ledger.record(question("whenever", false));
        for text in ["Half ", "way"] {
            ledger.record(Report::Delta { channel: Channel::Message, text: text.into() });
        }
        ledger.due.clear();

        ledger.end_turn(Ending::Interrupted);
        ledger.record(result("build", ToolStatus::Failed));
        ledger.record(Report::Withdrawn(AskKey("now".into())));
        ledger.end_process();
        assert_eq!(
            ledger.due,
            [
                Report::Text { channel: Channel::Message, text: "Half way".into() },
                Report::Withdrawn(AskKey("now".into())),
                result("build", ToolStatus::Cancelled),
                Report::TurnEnded(Ending::Interrupted),
                result("server", ToolStatus::Cancelled),
            ]
        );
    }
}
