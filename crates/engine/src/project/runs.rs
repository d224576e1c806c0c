//! Starting runs: the agent's process, the baton, the snapshot, the packet.
//!
//! A request stays `queued` in the log until the moment its prompt is written, so a crash before
//! then costs nothing. Each step that has to wait just returns, and is tried again after the report
//! that it waits for.

use std::time::Duration;

use loompad_agents::Turn;
use loompad_protocol::{
    Body, Delivery, EventId, Packet, Preview, Reason, Receipt, RequestId, RunId,
};
use loompad_store::{NewEvent, PACKET_CLOSING, PACKET_OPENING, Request, Stage};

use super::launching::{Setup, prompt_id};
use super::packets::Prompt;
use super::process::{OpenTurn, Seat};
use super::snapshots::{Baseline, Found};
use super::{Phase, ProjectActor};
use crate::Result;
use crate::schedule::startable;

/// How long a new daemon waits for the command that started it to bring its environment, before
/// it runs an earlier daemon's requests in the login shell's.
pub(super) const ENVIRONMENT_GRACE: Duration = Duration::from_secs(2);

impl ProjectActor {
    /// Takes every request that may run as far as it can go.
    pub(super) fn advance(&mut self) -> Result<()> {
        self.ring_alarm()?;
        // Nothing reports the end of these waits, so they are tried again at each tick.
        let mut must_poll = false;
        while self.phase == Phase::Serving && self.queue_is_stale {
            self.queue_is_stale = false;
            let open = self.store().open_requests()?;
            let ready = startable(&open);
            let find = |id: &RequestId| open.iter().find(|request| request.id == *id);
            let is_ready = |id: &RequestId| ready.iter().any(|request| request.id == *id);
            self.request_environments.retain(|id, _| find(id).is_some());
            self.visitors.retain(|id, _| find(id).is_some());
            self.stopped.retain(|id| find(id).is_some_and(|it| it.stage.is_under_way()));
            self.claims
                .retain(|id, _| is_ready(id) || find(id).is_some_and(|it| it.stage.is_under_way()));
            self.baselines.retain(|id, _| is_ready(id));
            self.catch_ups.retain(|(id, _), _| is_ready(id));
            for request in ready {
                if self.settle_environment(request) && self.claim_tree(request)? {
                    self.start_or_fail(request)?;
                } else {
                    must_poll = true;
                }
            }
            self.journal.flush()?;
            self.set_alarm()?;
        }
        self.queue_is_stale |= must_poll;
        Ok(())
    }

    fn start_or_fail(&mut self, request: &Request) -> Result<()> {
        let failures = self.journal.failures;
        match self.start(request) {
            Ok(()) => Ok(()),
            // That is no fault of the request. Nothing starts again before this notice is written.
            Err(problem) if self.journal.failures > failures => {
                let text = format!("The request had to wait: {problem}.");
                self.journal.record(NewEvent::in_chat(request.chat, Body::Notice { text }));
                self.queue_is_stale = true;
                Err(problem)
            }
            Err(problem) => self.end_unstarted(request, Some(problem)),
        }
    }

    /// Returns whether no other project writes in or around the request's tree.
    fn claim_tree(&mut self, request: &Request) -> Result<bool> {
        if !request.options.mode.writes() || matches!(self.claims.get(&request.id), Some(Some(_))) {
            return Ok(true);
        }
        let claim = self.host.claims.claim(&self.folder, self.tree(&request.tree)?.path);
        if let (Err(other), None) = (&claim, self.claims.get(&request.id)) {
            let text = format!(
                "The request waits for the agent in {}, which has some of the same files.",
                other.display()
            );
            self.journal.record(NewEvent::in_chat(request.chat, Body::Notice { text }));
        }
        let is_claimed = claim.is_ok();
        self.claims.insert(request.id.clone(), claim.ok());
        Ok(is_claimed)
    }

    pub(super) fn hold(&mut self, request: &Request, reason: Reason) {
        let held = Body::RequestHeld { request: request.id.clone(), reason };
        self.journal.record(Seat::of(request).event(None, held));
        self.queue_is_stale = true;
    }

    /// Returns whether the request has its environment.
    fn settle_environment(&mut self, request: &Request) -> bool {
        if !self.request_environments.contains_key(&request.id) {
            if !self.tree_environments.contains_key(&request.tree)
                && self.host.started.elapsed() < ENVIRONMENT_GRACE
            {
                return false;
            }
            self.request_environments.insert(request.id.clone(), self.environment(&request.tree));
        }
        true
    }

    fn start(&mut self, request: &Request) -> Result<()> {
        if request.options.native_ui && !self.visitors.contains_key(&request.id) {
            return self.cancel(&request.id);
        }
        // A snapshot that is not used at once would be out of date.
        let found = match self.baselines.remove(&request.id) {
            Some(Baseline::Taken(found)) => Some(found.map(|sight| *sight)),
            Some(taking) => {
                self.baselines.insert(request.id.clone(), taking);
                return Ok(());
            }
            None => None,
        };
        let seat = Seat::of(request);
        if self.processes.get(&seat).is_some_and(|process| !process.is_idle())
            || self.forkings.iter().any(|it| it.are_candidates && it.source == request.chat)
        {
            return Ok(());
        }
        let setup =
            self.setup(&seat, request.options.mode, &self.request_environments[&request.id])?;
        if let Stage::InDoubt { run } = request.stage {
            return self.inquire(request, setup, run);
        }
        if found.is_none()
            && !request.is_check()
            && let Some(cap) = self.daily_cap_reached(&setup.config)?
        {
            self.hold(request, cap);
            return Ok(());
        }

        if !self.is_caught_up(request, &setup)? {
            return Ok(());
        }

        let prompt = self.prompt_of(request)?;
        if !self.has_fit_process(&seat, &setup) || !self.rivals(request).is_empty() {
            // Nothing is started or ended for a request that is only going to be held.
            let fits = self.is_known_to_fit(request)?
                || self.packet_or_hold(request, &setup, &prompt)?.is_some();
            return if fits { self.make_way(request, setup) } else { Ok(()) };
        }
        let Some(found) = found else { return self.take_baseline(request) };
        let found = self.note_baseline(request, found)?;
        match self.packet_or_hold(request, &setup, &prompt)? {
            Some(mut packet) => {
                self.brief_step(request, found.to_review.as_ref(), &mut packet)?;
                self.submit(request, &setup, found, packet, prompt)
            }
            None => self.withdraw_notices(request),
        }
    }

    /// Starts the agent anew, to hear from its own record whether it got the prompt of `run`.
    fn inquire(&mut self, request: &Request, setup: Setup, run: RunId) -> Result<()> {
        let seat = Seat::of(request);
        let Some(process) = self.processes.get_mut(&seat) else {
            return self.spawn(seat, setup, Some(request.id.clone()), Some(run));
        };
        process.close();
        Ok(())
    }

    fn has_fit_process(&self, seat: &Seat, Setup { launch, .. }: &Setup) -> bool {
        // A dev server is worth more than a variable that may not matter.
        self.processes.get(seat).is_some_and(|process| {
            process.runs_as(launch)
                && (process.has_environment_of(launch) || process.has_commands())
        })
    }

    /// Its agent was started because its packet fitted, and has the session which that was for.
    fn is_known_to_fit(&self, request: &Request) -> Result<bool> {
        let binding = self.store().binding(request.chat, &request.agent)?;
        Ok(self.processes.get(&Seat::of(request)).is_some_and(|process| {
            process.started_for.as_ref() == Some(&request.id)
                && binding.is_none_or(|binding| process.native == Some(binding.session))
        }))
    }

    /// The other agents that have written in the tree, and must be gone before this request writes.
    fn rivals(&self, request: &Request) -> Vec<Seat> {
        let rivals = self.processes.iter().filter(|(seat, process)| {
            process.has_written && process.tree == request.tree && **seat != Seat::of(request)
        });
        rivals.filter(|_| request.options.mode.writes()).map(|(seat, _)| seat.clone()).collect()
    }

    /// The last writer keeps its commands until the next has shown that it can start.
    fn make_way(&mut self, request: &Request, setup: Setup) -> Result<()> {
        let seat = Seat::of(request);
        if !self.processes.contains_key(&seat) {
            return self.spawn(seat, setup, Some(request.id.clone()), None);
        }
        let leaving =
            if self.has_fit_process(&seat, &setup) { self.rivals(request) } else { vec![seat] };
        for (_, process) in self.processes.iter_mut().filter(|(seat, _)| leaving.contains(seat)) {
            process.gives_way_to = Some(request.chat);
            process.close();
        }
        Ok(())
    }

    fn packet_or_hold(
        &mut self,
        request: &Request,
        setup: &Setup,
        prompt: &Prompt,
    ) -> Result<Option<Packet>> {
        if request.is_check() {
            return Ok(Some(Packet { text: String::new(), receipt: Receipt::default() }));
        }
        let Setup { chat, config, agent, .. } = setup;
        match self.assemble(chat, config, Some(agent), &request.options, prompt)? {
            Preview::Ready(packet) => Ok(Some(packet)),
            Preview::Held(hold) => {
                self.hold(request, Reason::Room(hold));
                Ok(None)
            }
        }
    }

    /// Commits the run with its packet, and only then writes the prompt.
    fn submit(
        &mut self,
        request: &Request,
        setup: &Setup,
        found: Found,
        Packet { text: mut packet, receipt }: Packet,
        prompt: Prompt,
    ) -> Result<()> {
        let (seat, agent) = (Seat::of(request), &request.agent);
        let process = &self.processes[&seat];
        let native = process.native.clone().unwrap_or_default();
        let (mut before, mut notices) = (Vec::new(), Vec::new());

        let holder = self.tree(&request.tree)?.baton;
        if request.options.mode.writes() && holder != Some((seat.chat, agent.clone())) {
            let (tree, from) = (request.tree.clone(), holder.map(|(_, agent)| agent));
            before.push(Body::BatonTaken { tree, from });
        }
        let binding = self.store().binding(seat.chat, agent)?;
        let mut epoch = binding.as_ref().map_or(0, |binding| binding.epoch);
        if binding.as_ref().is_none_or(|binding| binding.session != native) {
            epoch += 1;
            before.push(Body::SessionStarted { epoch, session: native.clone() });
            if binding.is_some_and(|lost| lost.covered > EventId(0)) {
                notices.push(format!("{agent} could not resume its session, so it has a new one, rebuilt from the log."));
            }
        }
        if !process.has_environment_of(&setup.launch) {
            notices.push(format!("{agent} keeps the environment it started with, because a command of its own still runs."));
        }
        let parcel = self.wrap_attachments(&prompt, agent, process.abilities)?;
        packet += &parcel.listing;
        notices.extend(parcel.notice);
        // An agent saves a session, and so can open it, only once there is something in it.
        if request.options.native_ui && packet.is_empty() && receipt.since == EventId(0) {
            packet = format!("{PACKET_OPENING} It has just begun.\n{PACKET_CLOSING}\n");
        }

        let run = RunId(self.journal.id_after(before.len())?.0);
        let within = [run_started(request, Some(epoch), found.snapshot)]
            .into_iter()
            .chain(found.notices)
            .chain(notices.into_iter().map(|text| Body::Notice { text }))
            .chain([
                Body::PacketPrepared { packet: packet.clone(), receipt },
                Body::Delivery { state: Delivery::Submitting },
            ]);
        let before = before.into_iter().map(|body| seat.event(None, body));
        self.journal.commit(before.chain(within.map(|body| seat.event(Some(run), body))))?;

        let process = self.processes.get_mut(&seat).expect("a run starts only on a ready process");
        process.session.prompt(Turn {
            id: prompt_id(&native, run.0),
            packet,
            text: prompt.text,
            options: request.options.clone(),
            native: prompt.native,
            images: parcel.images,
        });
        process.turn = Some(OpenTurn::new(run, request.clone()));
        process.last_run = Some(run);
        process.has_written |= request.options.mode.writes();
        // The request has its run now, so a failure from here on is not a failure to start it.
        let expired =
            self.expire_asks(|ask| ask.chat == request.chat && ask.run != run && !ask.blocking);
        let outcome = expired.and_then(|()| self.pass_over_question(request.chat));
        self.survive(outcome);
        Ok(())
    }
}

pub(super) fn run_started(request: &Request, epoch: Option<u32>, snapshot: Option<String>) -> Body {
    let (mode, model) = (request.options.mode, request.options.model.clone());
    Body::RunStarted { request: request.id.clone(), epoch, mode, model, snapshot }
}
