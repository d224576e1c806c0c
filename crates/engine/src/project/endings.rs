//! Ending runs. A request keeps the baton until its run's second snapshot is taken.

use std::time::Instant;

use loompad_agents::Ending;
use loompad_protocol::{
    Body, Cause, Code, Delivery, Outcome, Problem, Reason, RunId, TreeChange, Usage,
};
use loompad_store::{NewEvent, Request, Stage};
use loompad_workspace::Snapshots;

use super::ProjectActor;
use super::changes::change_by_run;
use super::process::Seat;
use super::reports::finished;
use super::runs::run_started;
use crate::Result;
use crate::footprint::Footprint;
use crate::roster::exited_at_start;
use crate::route::Signal;

/// All that there is left to say of a run.
pub(super) struct Conclusion {
    pub request: Request,
    pub run: RunId,
    pub ending: Ending,
    pub usage: Usage,
    /// What goes into the log just before its end.
    pub last_words: Vec<Body>,
    /// Nobody knows whether the agent got the prompt, and nobody chose to stop it.
    pub in_doubt: bool,
}

impl ProjectActor {
    pub(super) fn end_turn(&mut self, seat: &Seat, ending: Ending) -> Result<()> {
        let Some(process) = self.processes.get_mut(seat) else { return Ok(()) };
        let Some(turn) = process.turn.take() else { return Ok(()) };
        process.idle_since = Instant::now();
        let ending = match (ending, turn.given_up) {
            (Ending::Interrupted, Some(problem)) => Ending::Failed(problem),
            (ending, _) => ending,
        };
        let code = if let Ending::Failed(problem) = &ending { Some(problem.code) } else { None };
        // A new sign-in reaches only a new process.
        if code == Some(Code::SignedOut) {
            process.close();
        }

        let is_cut = ending != Ending::Completed;
        let mut last_words: Vec<_> =
            turn.drafts.into_iter().map(|it| finished(it, is_cut)).collect();
        // These crossed with the end of the turn, so the session refuses them.
        let missed = turn.steers.into_values();
        last_words.extend(missed.map(|request| Body::Steered { request, state: Delivery::Failed }));
        if turn.delivery == Delivery::Submitting {
            let was_refused = code.is_some_and(|code| code != Code::AgentFailed);
            let state = if was_refused { Delivery::Failed } else { Delivery::Unknown };
            last_words.push(Body::Delivery { state });
        }
        let (request, run, usage) = (turn.request, turn.run, turn.usage);
        let conclusion = Conclusion { request, run, ending, usage, last_words, in_doubt: false };
        let Some(ui) = turn.native_ui.filter(|_| !is_cut) else {
            return self.conclude(conclusion, turn.footprint);
        };
        process.successor = Some((ui, conclusion));
        process.close();
        Ok(())
    }

    pub(super) fn take_exit(&mut self, seat: &Seat, problem: Option<Problem>) -> Result<()> {
        tracing::info!(agent = %seat.agent, chat = %seat.chat, code = ?problem.as_ref().map(|it| it.code), "closed");
        let ended =
            self.end_turn(seat, problem.clone().map_or(Ending::Interrupted, Ending::Failed));
        let Some(process) = self.processes.remove(seat) else { return ended };
        self.queue_is_stale = true;
        if let Some((ui, conclusion)) = process.successor {
            return self.hand_over(process.launch, ui, conclusion);
        }
        self.expire_asks(|ask| ask.blocking && process.asks.contains_key(&ask.id))?;
        // Starting it again for the same request could go on for ever.
        let never_ran = process.last_run.is_none() && !process.closing;
        let request = process.started_for.filter(|_| never_ran).map(|id| self.store().request(&id));
        match request.transpose()?.flatten() {
            Some(request @ Request { stage: Stage::Queued | Stage::InDoubt { .. }, .. }) => {
                self.end_unstarted(&request, problem.or_else(|| Some(exited_at_start(&seat.agent))))
            }
            _ => ended,
        }
    }

    /// Ends a request whose agent never got it: as failed, or without a problem as interrupted. It
    /// has a run all the same, for `retry` to find.
    pub(super) fn end_unstarted(
        &mut self,
        request: &Request,
        problem: Option<Problem>,
    ) -> Result<()> {
        if let Stage::InDoubt { .. } = request.stage {
            self.hold(request, Reason::Doubt);
            return Ok(());
        }
        let run = RunId(self.journal.next_id()?.0);
        self.journal.record(Seat::of(request).event(Some(run), run_started(request, None, None)));
        self.close_run(Conclusion {
            request: request.clone(),
            run,
            ending: problem.map_or(Ending::Interrupted, Ending::Failed),
            usage: Usage::default(),
            last_words: Vec::new(),
            in_doubt: false,
        })
    }

    /// Takes the run's second snapshot, and then ends it.
    pub(super) fn conclude(&mut self, conclusion: Conclusion, footprint: Footprint) -> Result<()> {
        let Some(before) = self.store().run(conclusion.run)?.and_then(|run| run.snapshot) else {
            return self.close_run(conclusion);
        };
        let tree = conclusion.request.tree.clone();
        let top = self.tree(&tree)?.path;
        let job =
            move |snapshots: &mut Snapshots| change_by_run(snapshots, &top, before, &footprint);
        self.with_snapshots(&tree, job, |actor, change| actor.close_run_with(conclusion, change))?;
        self.tidy_snapshots(&tree, Snapshots::prune)
    }

    fn close_run_with(
        &mut self,
        mut conclusion: Conclusion,
        change: Result<TreeChange>,
    ) -> Result<()> {
        let Conclusion { request, last_words, .. } = &mut conclusion;
        match change {
            Err(problem) => last_words.push(Body::SnapshotFailed { problem }),
            Ok(change) if request.options.mode.writes() => {
                if !change.files.is_empty() || !change.untracked.is_empty() {
                    last_words.push(Body::TreeChanged(change));
                }
            }
            Ok(change) if change.files.is_empty() => {}
            Ok(mut change) => {
                change.files.iter_mut().for_each(|file| file.unexplained = false);
                let change = Body::TreeChanged(TreeChange { cause: Cause::Outside, ..change });
                self.journal.record(NewEvent::in_chat(request.chat, change));
                let text = "The tree changed while this read-only run looked at it.".to_owned();
                last_words.push(Body::Notice { text });
            }
        }
        self.close_run(conclusion)
    }

    /// All of its events go into one commit, so that no crash can part a failure from its fallback,
    /// or a route's step from the next.
    fn close_run(&mut self, conclusion: Conclusion) -> Result<()> {
        let Conclusion { request, run, ending, usage, last_words, in_doubt } = &conclusion;
        let (run, usage) = (*run, *usage);
        let (outcome, error) = match ending {
            Ending::Completed => (Outcome::Completed, None),
            Ending::Interrupted => (Outcome::Interrupted, None),
            Ending::Failed(problem) => (Outcome::Failed, Some(problem.clone())),
        };
        tracing::info!(agent = %request.agent, %run, ?outcome, "run ended");
        let event = |body| Seat::of(request).event(Some(run), body);
        let is_cut = outcome != Outcome::Completed;
        let expired = self.expire_asks(|ask| ask.run == run && (ask.blocking || is_cut));
        last_words.iter().for_each(|body| self.journal.record(event(body.clone())));
        let failure = error.as_ref().map(|problem| self.after_failure(request, run, problem.code));
        let goes_on = failure.unwrap_or(Ok(false));
        self.brief_helper(request, run, outcome);
        let route = if goes_on == Ok(true) { Ok(None) } else { self.end_step(&conclusion) };
        let id = || request.id.clone();
        self.journal.record(event(Body::RunEnded { request: id(), outcome, error, usage }));
        if *in_doubt {
            self.journal.record(event(Body::RequestInDoubt { request: id() }));
        }
        let routed =
            route.and_then(|it| it.map_or(Ok(()), |it| self.record_move(&it, Signal::StepEnded)));
        self.queue_is_stale = true;
        expired.and(goes_on).and(routed)
    }
}
