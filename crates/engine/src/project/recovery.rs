//! Closes the books on runs that an earlier daemon did not live to end.

use std::ops::ControlFlow;
use std::path::Path;

use loompad_agents::Ending;
use loompad_protocol::{
    Body, ChatId, Delivery, EventId, Millis, Reason, RunId, ToolResult, ToolStatus, Usage,
};
use loompad_store::{Request, Stage, Store};

use super::ProjectActor;
use super::endings::Conclusion;
use super::process::Seat;
use super::reports::finished;
use crate::Result;
use crate::footprint::Footprint;

pub(crate) fn has_work_left(folder: &Path) -> bool {
    let has_work = |store: Store| {
        Ok(!store.open_requests()?.is_empty()
            || store.has_unerased_chats()?
            || store.open_routes()?.iter().any(|route| route.state.is_moving()))
    };
    Store::open(folder).and_then(has_work).unwrap_or(false)
}

impl ProjectActor {
    /// It only records, so that a project opens on a full disk, and can be read.
    pub(super) fn recover(&mut self) -> Result<()> {
        self.clear_plots()?;
        self.expire_asks(|ask| ask.blocking)?;
        for request in self.store().open_requests()? {
            match request.stage {
                Stage::Running { run, .. } if request.options.native_ui => {
                    self.recover_visit(request, run)?;
                }
                Stage::Running { run, .. } => self.conclude_cut_run(request, run)?,
                Stage::Steering => self.hold(&request, Reason::Doubt),
                _ => {}
            }
        }
        self.recover_routes()
    }

    /// Takes an agent's word on the prompt that it may or may not have been given.
    pub(super) fn settle_doubt(&mut self, seat: &Seat, state: Delivery) -> Result<()> {
        let agent = &seat.agent;
        for request in self.store().open_requests()?.iter().filter(|it| Seat::of(it) == *seat) {
            let Stage::InDoubt { run } = request.stage else { continue };
            let text = match state {
                Delivery::Retained => {
                    format!("{agent}'s own record has the message, so it is not sent again.")
                }
                // An agent's own commands can run without a trace in its record.
                Delivery::Failed if !self.prompt(request.message)?.native => {
                    format!("{agent} never got the message, so it is sent again.")
                }
                _ => {
                    self.hold(request, Reason::Doubt);
                    continue;
                }
            };
            self.journal.record(seat.event(Some(run), Body::Delivery { state }));
            self.journal.record(seat.event(Some(run), Body::Notice { text }));
            self.queue_is_stale = true;
        }
        Ok(())
    }

    /// What the log shows that a run's agent did, and when it was last heard of.
    pub(super) fn retrace(&self, chat: ChatId, run: RunId) -> Result<(Footprint, Millis)> {
        let started = self.store().event(EventId(run.0))?.map_or(0, |event| event.ts);
        let (mut footprint, mut last_heard) = (Footprint::new(started), started);
        self.store().visit_events(chat, EventId(run.0), |event| {
            if event.run == Some(run) {
                footprint.note(event.ts, &event.body);
                last_heard = event.ts;
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok((footprint, last_heard))
    }

    /// A run that reached its agent is never started again by itself: it may have been acted on.
    fn conclude_cut_run(&mut self, request: Request, run: RunId) -> Result<()> {
        let (mut footprint, last_heard) = self.retrace(request.chat, run)?;
        let drafts = self.store().drafts(run)?.into_iter().map(|draft| finished(draft, true));
        let calls = footprint.cut_off(last_heard).into_iter().map(|call| {
            let status = ToolStatus::Cancelled;
            Body::ToolResult(ToolResult { call, status, output: String::new(), exit_code: None })
        });
        let mut last_words: Vec<_> = drafts.chain(calls).collect();

        let delivery = self.store().run(run)?.and_then(|run| run.delivery);
        let is_unknown = delivery == Some(Delivery::Submitting);
        // A route's next go at the step is told to find out what this one did.
        let is_step = request.options.hop.is_some();
        let in_doubt = is_unknown && !footprint.shows_work && last_words.is_empty() && !is_step;
        last_words.extend(is_unknown.then_some(Body::Delivery { state: Delivery::Unknown }));
        if !in_doubt && !is_step {
            let text = "The daemon died during this run. `loom retry` sends the request again.";
            last_words.push(Body::Notice { text: text.to_owned() });
        }
        let (ending, usage) = (Ending::Interrupted, Usage::default());
        self.conclude(Conclusion { request, run, ending, usage, last_words, in_doubt }, footprint)
    }
}
