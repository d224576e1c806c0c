//! One prompt and its steers, from their sending until Claude Code has done with them all.
//!
//! A steer joins the turn after the next tool call. If none comes, Claude Code gives it a turn of
//! its own, which cannot be called off in time. So that turn counts as part of this one.

use std::collections::HashMap;

use loompad_protocol::{Code, Delivery};
use uuid::Uuid;

use super::failure::{self, Provider};
use super::wire::{Assistant, Block, Lifecycle, Outcome, User};
use super::{PRODUCT, input};
use crate::native::Command;
use crate::{Ending, Outbox, Report, Turn};

pub struct Running {
    id: String,
    /// The name of the command, in a native turn.
    command: Option<String>,
    packet: String,
    delivery: Delivery,
    started: bool,
    /// Whether the prompt has been played back, as it is once it is in the transcript.
    replayed: bool,
    /// The ids of the steers that are not in the transcript yet, by the id that each was sent with.
    steers: HashMap<String, String>,
    /// How the turn ends, if Loom has asked it to stop.
    stopping: Option<Ending>,
    /// How the turn ends, unless a steer takes it further.
    ending: Option<Ending>,
    /// The kind of error that the latest message named.
    error: Option<String>,
    command_failed: bool,
}

impl Running {
    pub fn new(turn: Turn) -> Self {
        Self {
            command: turn.native.then(|| Command::parse(&turn.text).name.to_owned()),
            id: turn.id,
            packet: turn.packet,
            delivery: Delivery::Submitting,
            started: false,
            replayed: false,
            steers: HashMap::new(),
            stopping: None,
            ending: None,
            error: None,
            command_failed: false,
        }
    }

    pub fn is_native(&self) -> bool {
        self.command.is_some()
    }

    pub fn is_stopping(&self) -> bool {
        self.stopping.is_some()
    }

    /// Returns whether Claude Code has yet to be asked.
    pub fn stop(&mut self, ending: Ending) -> bool {
        let is_first = !self.is_stopping();
        self.stopping.get_or_insert(ending);
        is_first
    }

    pub fn steer(&mut self, id: String, text: &str, out: &mut Outbox) {
        // Claude Code drops a message whose id it has seen, and a steer that it does not take may
        // come again as a prompt.
        let sent_as = Uuid::new_v4().to_string();
        out.send(input::steer(&sent_as, text));
        self.steers.insert(sent_as, id);
    }

    /// How it ended, once nothing more is to come.
    pub fn take_ending(&mut self) -> Option<Ending> {
        self.ending.take_if(|_| self.steers.is_empty())
    }

    /// A bad ending that steers would otherwise carry on from.
    pub fn bad_ending(&self) -> Option<Ending> {
        self.ending.clone().filter(|ending| *ending != Ending::Completed && !self.steers.is_empty())
    }

    pub fn lifecycle(&mut self, id: &str, state: Lifecycle, out: &mut Outbox) {
        // Once a message has started, it ends with a result. Before that, none will come.
        let unstarted = id == self.id && !self.started;
        match state {
            Lifecycle::Started if unstarted => {
                self.started = true;
                self.accept(out);
            }
            Lifecycle::Cancelled if unstarted => self.ending = Some(Ending::Interrupted),
            Lifecycle::Completed if unstarted => self.ending = Some(Ending::Completed),
            Lifecycle::Refused if unstarted => {
                let problem = PRODUCT.problem(Code::AgentFailed, "it turned the message away");
                self.ending = Some(Ending::Failed(problem));
            }
            Lifecycle::Started if self.steers.contains_key(id) => self.ending = None,
            Lifecycle::Queued | Lifecycle::Started => {}
            Lifecycle::Cancelled | Lifecycle::Completed | Lifecycle::Refused => {
                self.settle_steer(id, false, out);
            }
        }
    }

    pub fn user(&mut self, message: &User, out: &mut Outbox) {
        let Some(id) = &message.uuid else { return };
        if *id != self.id {
            return self.settle_steer(id, true, out);
        }
        self.replayed = true;
        // A command keeps the packet if it plays that back, or goes on to call the model.
        let is_packet =
            |block: &Block| matches!(block, Block::Text { text } if *text == self.packet);
        if !self.is_native() || message.message.content.iter().any(is_packet) {
            self.retain(out);
        }
    }

    /// Takes a message that is not a subagent's.
    pub fn assistant(&mut self, message: &Assistant, out: &mut Outbox) {
        self.error.clone_from(&message.error);
        self.command_failed = message.local_command_outcome["kind"] == "failed";
        if self.replayed && message.local_command_source.is_none() {
            self.retain(out);
        }
    }

    pub fn finished(&mut self, outcome: &Outcome, provider: &Provider) {
        if outcome.origin.is_some() && !outcome.user_message_uuids.contains(&self.id) {
            return;
        }
        self.ending = Some(match (outcome.terminal_reason.as_deref(), &self.command) {
            (Some("aborted_streaming" | "aborted_tools"), _) => {
                self.stopping.clone().unwrap_or(Ending::Interrupted)
            }
            _ if outcome.is_error => {
                Ending::Failed(provider.dated(failure::of_outcome(outcome, self.error.as_deref())))
            }
            (_, Some(name)) if self.command_failed => Ending::Failed(failure::of_command(name)),
            _ if !self.replayed => Ending::Failed(failure::of_blocked_prompt()),
            _ => Ending::Completed,
        });
    }

    fn settle_steer(&mut self, id: &str, taken: bool, out: &mut Outbox) {
        if let Some(id) = self.steers.remove(id) {
            out.report(Report::Steered { id, taken });
        }
    }

    fn accept(&mut self, out: &mut Outbox) {
        self.advance(Delivery::Submitting, Delivery::Accepted, out);
    }

    fn retain(&mut self, out: &mut Outbox) {
        self.accept(out);
        self.advance(Delivery::Accepted, Delivery::Retained, out);
    }

    fn advance(&mut self, from: Delivery, to: Delivery, out: &mut Outbox) {
        if self.delivery == from {
            self.delivery = to;
            out.report(Report::Delivery(to));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The real program cannot be made to send these.
    #[test]
    fn a_message_that_will_never_run_is_not_waited_for() {
        for state in ["refused", "discarded"] {
            let state = || serde_json::from_value(json!(state)).unwrap();
            let (packet, text, options, native, images) = Default::default();
            let turn = Turn { id: "prompt".into(), packet, text, options, native, images };
            let (mut running, mut out) = (Running::new(turn), Outbox::default());
            running.steer("steer".into(), "And this.", &mut out);
            let sent_as = out.messages[0]["uuid"].as_str().unwrap().to_owned();

            running.lifecycle(&sent_as, state(), &mut out);
            running.lifecycle("prompt", state(), &mut out);

            assert_eq!(out.reports, [Report::Steered { id: "steer".into(), taken: false }]);
            assert!(matches!(running.take_ending(), Some(Ending::Failed(_))));
        }
    }
}
