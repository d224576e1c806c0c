//! Queueing a message again.

use loompad_protocol::{
    Acknowledgement, Body, ChatId, Code, Dispatch, Outcome, Problem, Reason, TurnOptions,
};
use loompad_store::{NewEvent, Request, Stage};

use super::ProjectActor;
use super::process::Seat;
use super::requests::cancellation;
use crate::{Authority, Result};

impl ProjectActor {
    /// Takes the chat's held or stalled request, or else its last if that did not complete.
    pub fn retry(
        &mut self,
        chat: ChatId,
        dispatch: Dispatch,
        by: Authority,
    ) -> Result<Acknowledgement> {
        if let Some(earlier) = self.repeat_of(&dispatch)? {
            return Ok(earlier);
        }
        let chat = self.chat(chat)?;
        let (previous, mut before) = self.request_to_retry(chat.id)?;
        if previous.options.native_ui {
            return Err(Problem::new(Code::Conflict, "the last request was for an agent's own UI")
                .hint("Open it again with `loom open`, or go on with `loom send`."));
        }
        if previous.is_check() {
            return self.retry_check(&previous, by);
        }
        // An open request keeps its target. After one that has ended, a handoff counts.
        let is_native = self.prompt(previous.message)?.native;
        let kept = (previous.stage.is_open() || is_native).then_some(&previous.agent);
        let agent = self.choose_agent(&chat, dispatch.agent.as_ref().or(kept))?;
        if is_native && (agent.name != previous.agent || dispatch.fallback.is_some()) {
            return Err(Problem::new(
                Code::Invalid,
                format!("that was a command of {}'s own", previous.agent),
            )
            .hint("Give another agent its own with `loom send -a AGENT --native`."));
        }

        let TurnOptions { mode, fallback, moved, .. } = previous.options.clone();
        let usual = TurnOptions {
            fallback: fallback.filter(|_| !moved),
            ..self.usual_options(chat.id, &agent)?
        };
        let options = match previous.stage {
            _ if agent.name != previous.agent => {
                TurnOptions { mode: mode.min(usual.mode), ..usual }
            }
            // A model that was named for a failed run may be why it failed.
            Stage::Ended(Outcome::Failed) => TurnOptions { mode, ..usual },
            _ => TurnOptions { moved: false, ..previous.options.clone() },
        };
        let options =
            TurnOptions { hop: self.rejoin_route(&previous, &mut before, by)?, ..options };
        by.check(dispatch.mode.unwrap_or(options.mode), agent.mode)?;
        let request =
            self.enqueue(before, &chat, &agent.name, previous.message, options, dispatch)?;
        if let Some(stall) = self.stall_of(&previous).cloned() {
            self.processes.entry(Seat::of(&previous)).and_modify(|process| process.give_up(stall));
        }
        self.acknowledge(request)
    }

    pub(super) fn stall_of(&self, request: &Request) -> Option<&Problem> {
        let turn = self.processes.get(&Seat::of(request))?.turn.as_ref();
        turn.filter(|turn| turn.request.id == request.id && turn.given_up.is_none())?.stall.as_ref()
    }

    /// With the events that make way for the retry.
    fn request_to_retry(&self, chat: ChatId) -> Result<(Request, Vec<NewEvent>)> {
        const SEND: &str = "Send a message with `loom send`.";
        let first = self.store().open_requests()?.into_iter().find(|request| request.chat == chat);
        let (reason, hint) = match (first, self.store().last_ended_request(chat)?) {
            (
                Some(
                    next @ Request {
                        stage: Stage::Held { reason: Reason::AfterFailure, .. }, ..
                    },
                ),
                Some(failed),
            ) => {
                return Ok((failed, vec![release(&next)]));
            }
            (Some(held @ Request { stage: Stage::Held { .. }, .. }), _) => {
                let cancelled = cancellation(&held);
                return Ok((held, vec![cancelled]));
            }
            (Some(running), _) if self.stall_of(&running).is_some() => {
                return Ok((running, Vec::new()));
            }
            (Some(_), _) => {
                ("the chat has a request under way", "Stop it first with `loom interrupt`.")
            }
            (None, Some(last)) if last.stage != Stage::Ended(Outcome::Completed) => {
                return Ok((last, Vec::new()));
            }
            (None, Some(_)) => ("the last request completed", SEND),
            (None, None) => ("the chat has no request", SEND),
        };
        Err(Problem::new(Code::Conflict, format!("there is nothing to retry: {reason}")).hint(hint))
    }
}

/// Puts a held request back in the queue.
pub(super) fn release(held: &Request) -> NewEvent {
    let Request { id, message, options, .. } = held.clone();
    Seat::of(held).event(None, Body::RequestQueued { request: id, message, options })
}
