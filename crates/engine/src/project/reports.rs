//! Turns what agents report into events.

use std::path::Path;
use std::time::Instant;

use loompad_agents::Report;
use loompad_protocol::{Body, Channel, Delivery, Delta, Role, RunId};
use loompad_store::{Draft, NewEvent, mask_secrets};

use super::ProjectActor;
use super::process::Seat;
use crate::{Result, now};

/// How much the daemon's log keeps of a message that no adapter can read.
const UNKNOWN_BYTES: usize = 4000;

impl ProjectActor {
    pub(super) fn take_report(&mut self, seat: &Seat, report: Report) -> Result<()> {
        let Some(process) = self.processes.get_mut(seat) else { return Ok(()) };
        let mut run = process.last_run;
        if let Some(turn) = process.turn.as_mut().filter(|_| shows_work(&report))
            && turn.stall.take().is_some()
        {
            self.journal.revise();
        }
        let body = match report {
            Report::Closed(problem) => return self.take_exit(seat, problem),
            _ if process.forgotten => return Ok(()),
            Report::Ready { session, abilities, .. } => {
                process.abilities = abilities;
                process.native = Some(session);
                process.idle_since = Instant::now();
                self.queue_is_stale = true;
                return Ok(());
            }
            Report::TurnEnded(ending) => return self.end_turn(seat, ending),
            Report::Delta { channel, text } => return self.take_delta(seat, channel, text),
            Report::Approval { key, approval } => return self.ask_approval(seat, key, approval),
            Report::Question { key, question } => {
                return self.ask(seat, key, Body::QuestionAsked(question));
            }
            Report::Withdrawn(key) => {
                let id = process.asks.iter().find_map(|(id, open)| (*open == key).then_some(*id));
                return self.expire_asks(|ask| Some(ask.id) == id && ask.blocking);
            }
            Report::Usage(usage) => {
                process.turn.iter_mut().for_each(|turn| turn.usage += usage);
                return Ok(());
            }
            Report::NativeUi(invocation) => {
                process.turn.iter_mut().for_each(|turn| turn.native_ui = Some(invocation.clone()));
                return Ok(());
            }
            Report::Delivery(state) => {
                process.turn.iter_mut().for_each(|turn| turn.delivery = state);
                Body::Delivery { state }
            }
            Report::Text { channel, text } => {
                process
                    .turn
                    .iter_mut()
                    .for_each(|turn| turn.drafts.retain(|draft| draft.channel != channel));
                let is_cut = process.turn.as_ref().is_some_and(|turn| turn.is_stopping);
                finished(Draft { channel, text }, is_cut)
            }
            Report::ToolCall(call) => {
                process.calls.extend(run.map(|run| (call.call.clone(), run)));
                Body::ToolCall(call)
            }
            Report::ToolResult(result) => {
                run = process.calls.remove(&result.call.call).or(run);
                Body::ToolResult(result)
            }
            Report::FileEdit(mut edit) => {
                if let Ok(inside) = Path::new(&edit.path).strip_prefix(&process.launch.tree) {
                    edit.path = inside.to_string_lossy().into_owned();
                }
                Body::FileEdit(edit)
            }
            Report::CommandsEnded(commands) => {
                // Outside a turn it belongs to no run, so that the agent itself hears of it too.
                run = process.turn.as_ref().map(|turn| turn.run);
                if let Some(chat) = process.gives_way_to.filter(|chat| *chat != seat.chat) {
                    let (agent, other, list) = (&seat.agent, seat.chat, commands.join("; "));
                    let text =
                        format!("Ended what {agent} had left running in chat {other}: {list}");
                    self.journal.record(NewEvent::in_chat(chat, Body::Notice { text }));
                }
                Body::CommandsEnded { commands }
            }
            Report::Settled(state) => return self.settle_doubt(seat, state),
            Report::Stalled(problem) => {
                self.take_stall(seat, problem);
                return Ok(());
            }
            Report::Steered { id, taken } => {
                let request = process.turn.as_mut().and_then(|turn| turn.steers.remove(&id));
                let Some(request) = request else { return Ok(()) };
                self.queue_is_stale = true;
                Body::Steered {
                    request,
                    state: if taken { Delivery::Retained } else { Delivery::Failed },
                }
            }
            Report::SessionChanged(session) => {
                process.native = Some(session.clone());
                self.journal.flush()?;
                let epoch =
                    self.store().binding(seat.chat, &seat.agent)?.map_or(0, |it| it.epoch) + 1;
                self.journal.record(seat.event(run, Body::SessionStarted { epoch, session }));
                return Ok(());
            }
            Report::Unknown { message, .. } => {
                let json = message.to_string();
                let json = mask_secrets(&json);
                let kept = &json[..json.floor_char_boundary(UNKNOWN_BYTES)];
                tracing::info!("ignored an unknown message from {}: {kept}", seat.agent);
                return Ok(());
            }
            Report::Commands(_) => return Ok(()),
            Report::Plan(steps) => Body::Plan { steps },
            Report::Compacted => Body::Compacted,
            Report::Notice(text) => Body::Notice { text },
        };
        if let Some(turn) = process.turn.as_mut() {
            turn.footprint.note(now(), &body);
        }
        self.journal.record(seat.event(run, body));
        Ok(())
    }

    pub(super) fn save_drafts(&mut self) -> Result<()> {
        // A message that is still pending would remove the draft of the one after it.
        self.journal.flush()?;
        for turn in self.processes.values_mut().filter_map(|process| process.turn.as_mut()) {
            if !std::mem::replace(&mut turn.drafts_are_saved, true) {
                turn.drafts
                    .iter()
                    .try_for_each(|draft| self.journal.store.save_draft(turn.run, draft))?;
            }
        }
        Ok(())
    }

    fn take_delta(&mut self, seat: &Seat, channel: Channel, text: String) -> Result<()> {
        let Some(turn) = self.processes.get_mut(seat).and_then(|process| process.turn.as_mut())
        else {
            return Ok(());
        };
        let offset = match turn.drafts.iter_mut().find(|draft| draft.channel == channel) {
            Some(draft) => {
                draft.text += &text;
                draft.text.len() - text.len()
            }
            None => {
                turn.drafts.push(Draft { channel, text: text.clone() });
                0
            }
        };
        turn.drafts_are_saved = false;
        let (chat, agent) = (seat.chat, seat.agent.clone());
        self.journal.stream(Delta { chat, run: turn.run, agent, channel, offset, text })
    }

    /// What each running agent has written of its present message, as from the start.
    pub(super) fn drafts(&self) -> impl Iterator<Item = Delta> {
        let turns = self.processes.values().filter_map(|process| process.turn.as_ref());
        turns.flat_map(|turn| {
            turn.drafts.iter().map(|draft| opening_delta(&Seat::of(&turn.request), turn.run, draft))
        })
    }
}

fn shows_work(report: &Report) -> bool {
    use Report::{Approval, Delta, Plan, Question, Text, ToolCall};
    matches!(
        report,
        Delta { .. } | Text { .. } | Plan(_) | ToolCall(_) | Approval { .. } | Question { .. }
    )
}

fn opening_delta(seat: &Seat, run: RunId, draft: &Draft) -> Delta {
    let Draft { channel, text } = draft.clone();
    Delta { chat: seat.chat, run, agent: seat.agent.clone(), channel, offset: 0, text }
}

pub(super) fn finished(Draft { channel, text }: Draft, partial: bool) -> Body {
    match channel {
        Channel::Message => {
            Body::Message { role: Role::Assistant, text, partial, attachments: Vec::new() }
        }
        Channel::Reasoning => Body::Reasoning { text },
    }
}
