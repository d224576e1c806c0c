//! The life of one process: carries messages between it and its dialogue, and keeps the deadlines.

use std::convert::Infallible;
use std::time::Duration;
use std::{future, mem};

use loompad_protocol::{Problem, Reply};
use tokio::time::{Instant, sleep_until};

use super::driver::Driver;
use super::process::Process;
use super::silence::Silence;
use super::{Order, problems};
use crate::adapter::Verdict;
use crate::framing::Frame;
use crate::supervision::{Commands, Survivors};
use crate::sync::{blocking, lock};
use crate::{Abilities, Dialogue, Ending, Launch, Outbox, Report, Supervisor};

pub(super) struct Run<'a> {
    driver: &'a mut Driver,
    process: Process,
    dialogue: Box<dyn Dialogue>,
    out: Outbox,
    commands: Commands,
    abilities: Abilities,
    phase: Phase,
    silence: Silence,
    /// When `Starting` or `Stopping` has taken too long.
    deadline: Instant,
    /// The commands that ran when the interrupt came. The agent may end them before Loom does.
    interrupted_commands: Vec<String>,
    closing: bool,
    /// The last line of stdout that was not a message.
    noise: String,
}

pub(super) enum Outcome {
    /// Loom chose to end it.
    Closed,
    SessionLost,
    Failed(Problem),
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Idle,
    Working,
    Stopping,
}

/// Why the process is of no further use.
enum Stop {
    Closed,
    Exited,
    Overdue,
    Verdict(Verdict),
}

/// Several agents that start at once on a small machine can take a long time.
const START_DEADLINE: Duration = Duration::from_secs(120);
const INTERRUPT_DEADLINE: Duration = Duration::from_secs(5);

impl<'a> Run<'a> {
    pub fn start(
        driver: &'a mut Driver,
        supervisor: &Supervisor,
        launch: &Launch,
    ) -> Result<Self, Outcome> {
        let adapter = driver.adapter;
        let (invocation, mut dialogue) = adapter.start(launch);
        let mut out = Outbox::default();
        dialogue.open(&mut out);
        if let Some(verdict) = out.verdict {
            return Err(verdict.into());
        }

        let launch = launch.clone().with(invocation);
        let unstarted = |error| Outcome::Failed(problems::unstarted(adapter, &launch, &error));
        // Held across the spawn, so that `Session::owns` never misses an agent that already runs.
        let mut shared = lock(&driver.commands);
        let watched = supervisor.start(&launch, adapter.files()).map_err(unstarted)?;
        let commands =
            Commands::new(watched.family.clone(), adapter.command_marker(), launch.tools.as_ref());
        *shared = Some(commands.clone());
        drop(shared);
        Ok(Self {
            driver,
            process: Process::new(watched).map_err(unstarted)?,
            dialogue,
            out,
            commands,
            abilities: Abilities::default(),
            phase: Phase::Starting,
            silence: Silence::since(Instant::now()),
            deadline: Instant::now() + START_DEADLINE,
            interrupted_commands: Vec::new(),
            closing: false,
            noise: String::new(),
        })
    }

    /// Returns once the process and all that it started are gone, and any turn has ended.
    pub async fn finish(mut self) -> Outcome {
        let Err(stop) = self.converse().await;
        let commands = self.look(Commands::list).await;
        let exit = self.process.end().await;
        *lock(&self.driver.commands) = None;
        self.driver.ledger.end_process();
        self.report_ended(commands, &exit.survivors);

        let adapter = self.driver.adapter;
        let outcome = match (stop, self.phase) {
            (Stop::Closed, _) => Outcome::Closed,
            (Stop::Overdue, Phase::Stopping) => {
                self.notice(problems::ignored_interrupt(adapter));
                Outcome::Closed
            }
            (Stop::Overdue, _) => Outcome::Failed(problems::unready(adapter, &exit, &self.noise)),
            (Stop::Exited, _) => Outcome::Failed(problems::exited(adapter, &exit, &self.noise)),
            (Stop::Verdict(verdict), _) => verdict.into(),
        };
        match (self.phase, &outcome) {
            (Phase::Starting | Phase::Idle, _) => {}
            (Phase::Stopping, _) | (_, Outcome::Closed) => self.end_turn(Ending::Interrupted),
            (_, Outcome::SessionLost) => {
                self.end_turn(Ending::Failed(problems::lost_session(adapter)));
            }
            (_, Outcome::Failed(problem)) => self.end_turn(Ending::Failed(problem.clone())),
        }
        if self.closing { Outcome::Closed } else { outcome }
    }

    async fn converse(&mut self) -> Result<Infallible, Stop> {
        loop {
            self.flush().await?;
            match self.phase {
                Phase::Starting | Phase::Idle if self.closing => return Err(Stop::Closed),
                Phase::Idle if !self.driver.waiting.is_empty() => self.begin_turn().await,
                Phase::Working
                    if let Some((id, text)) = self.driver.ledger.steers.next_to_send() =>
                {
                    self.dialogue.steer(id, text, &mut self.out);
                }
                _ => self.step().await?,
            }
        }
    }

    /// Waits for one thing to happen. Orders are taken even while reports are not being read.
    async fn step(&mut self) -> Result<(), Stop> {
        let Driver { adapter, orders, reports, ledger, .. } = &mut *self.driver;
        let reports = reports.clone();
        let deadline =
            matches!(self.phase, Phase::Starting | Phase::Stopping).then_some(self.deadline);
        let listening =
            self.phase == Phase::Working && ledger.due.is_empty() && !ledger.is_waiting();
        tokio::select! {
            biased;
            order = orders.recv(), if !self.closing => self.obey(order.unwrap_or(Order::Close)).await,
            () = reach(deadline) => return Err(Stop::Overdue),
            permit = reports.reserve(), if !ledger.due.is_empty() => {
                if let (Some(report), Ok(permit)) = (ledger.due.pop_front(), permit) {
                    permit.send(report);
                }
            }
            frames = self.process.read(), if ledger.due.is_empty() => {
                self.silence.broken(Instant::now());
                for frame in frames.ok_or(Stop::Exited)? {
                    self.take(frame);
                    self.flush().await?;
                }
            }
            () = reach(self.silence.deadline()), if listening => {
                self.silence.reported();
                ledger.record(Report::Stalled(problems::silent(*adapter)));
            }
        }
        Ok(())
    }

    async fn obey(&mut self, order: Order) {
        match order {
            Order::Prompt(turn) => self.driver.waiting.push_back(turn),
            Order::Steer { id, text }
                if self.phase == Phase::Working && self.abilities.steering =>
            {
                self.driver.ledger.steers.add(id, text);
            }
            Order::Steer { id, .. } => self.driver.refuse_steer(id),
            Order::Reply(key, reply) => {
                if self.driver.ledger.settle(&key) {
                    self.silence.broken(Instant::now());
                    self.dialogue.reply(&key, reply, &mut self.out);
                }
            }
            Order::ListCommands if self.phase == Phase::Idle => {
                self.dialogue.list_commands(&mut self.out);
            }
            Order::ListCommands => {}
            Order::Interrupt => self.interrupt().await,
            Order::Close => {
                self.closing = true;
                self.interrupt().await;
            }
        }
    }

    async fn begin_turn(&mut self) {
        let Some(turn) = self.driver.waiting.pop_front() else { return };
        self.commands = self.look(Commands::at_turn_start).await;
        *lock(&self.driver.commands) = Some(self.commands.clone());
        self.phase = Phase::Working;
        self.silence = Silence::since(Instant::now());
        self.dialogue.prompt(turn, &mut self.out);
    }

    async fn interrupt(&mut self) {
        match self.phase {
            Phase::Starting | Phase::Idle => self.driver.end_waiting(&Ending::Interrupted),
            Phase::Working => {
                self.interrupted_commands = self.look(Commands::list_this_turn).await;
                self.phase = Phase::Stopping;
                self.deadline = Instant::now() + INTERRUPT_DEADLINE;
                self.dialogue.interrupt(&mut self.out);
            }
            Phase::Stopping => {}
        }
    }

    fn take(&mut self, frame: Frame) {
        match frame {
            Frame::Whole(message) => self.dialogue.receive(message, &mut self.out),
            Frame::Clipped(message) => {
                self.dialogue.receive(message, &mut self.out);
                // Nothing is lost by cutting the echo of a prompt with a large image.
                if !self.out.reports.iter().all(|report| matches!(report, Report::Delivery(_))) {
                    self.notice(problems::clipped(self.driver.adapter));
                }
            }
            Frame::Garbled => self.notice(problems::garbled(self.driver.adapter)),
            Frame::Noise(line) => self.noise = line,
        }
    }

    /// Does what the dialogue has asked for.
    async fn flush(&mut self) -> Result<(), Stop> {
        let Outbox { messages, reports, verdict } = mem::take(&mut self.out);
        for message in messages {
            self.process.send(message);
        }
        for report in reports {
            self.silence.observe(&report);
            match (report, self.phase) {
                (Report::Closed(_), _) => {}
                (report, Phase::Starting | Phase::Idle) => self.between_turns(report)?,
                (Report::TurnEnded(ending), Phase::Working) => self.end_turn(ending),
                (Report::TurnEnded(ending), Phase::Stopping) => self.end_stopped_turn(ending).await,
                (report, _) => self.driver.ledger.record(report),
            }
        }
        verdict.map_or(Ok(()), |verdict| Err(Stop::Verdict(verdict)))
    }

    /// Takes a report outside any turn. What is left of an earlier turn passes, but new work does
    /// not: another agent may be writing by now.
    fn between_turns(&mut self, report: Report) -> Result<(), Stop> {
        match report {
            Report::Ready { abilities, .. } => {
                (self.phase, self.abilities) = (Phase::Idle, abilities);
                self.driver.ledger.record(report);
            }
            Report::ToolCall(call) if !self.driver.ledger.knows(&call) => {
                return Err(self.unprompted(&format!("{} {}", call.name, call.input)));
            }
            Report::Approval { key, approval } => {
                self.dialogue.reply(&key, Reply::Deny { reason: None }, &mut self.out);
                self.out.messages.drain(..).for_each(|message| self.process.send(message));
                return Err(self.unprompted(&approval.subject));
            }
            Report::ToolCall(_) | Report::Stalled(_) | Report::TurnEnded(_) => {}
            report => self.driver.ledger.record(report),
        }
        Ok(())
    }

    fn unprompted(&mut self, deed: &str) -> Stop {
        let problem = problems::unprompted(self.driver.adapter, deed);
        self.notice(problem.message.clone());
        Stop::Verdict(Verdict::Failed(problem))
    }

    async fn end_stopped_turn(&mut self, ending: Ending) {
        let commands = self.look(Commands::list_this_turn).await;
        let survivors = self.look(Commands::end_this_turn).await;
        self.report_ended(commands, &survivors);
        // It may have finished just before the interrupt reached it.
        self.end_turn(if ending == Ending::Completed { ending } else { Ending::Interrupted });
    }

    fn end_turn(&mut self, ending: Ending) {
        self.phase = Phase::Idle;
        self.driver.ledger.end_turn(match ending {
            Ending::Failed(problem) => {
                Ending::Failed(problems::with_hint(problem, self.driver.adapter))
            }
            ending => ending,
        });
    }

    fn report_ended(&mut self, mut commands: Vec<String>, survivors: &Survivors) {
        let mut ended = mem::take(&mut self.interrupted_commands);
        commands.retain(|command| !ended.contains(command));
        ended.append(&mut commands);
        self.driver.ledger.record(Report::CommandsEnded(ended));
        if !survivors.is_empty() {
            self.notice(problems::survived(survivors));
        }
    }

    fn notice(&mut self, text: String) {
        self.driver.ledger.record(Report::Notice(text));
    }

    /// Reads the process table, off the runtime's threads.
    fn look<T: Send + 'static>(&self, at: fn(&Commands) -> T) -> impl Future<Output = T> + use<T> {
        let commands = self.commands.clone();
        blocking(move || at(&commands))
    }
}

async fn reach(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => future::pending().await,
    }
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::SessionLost => Self::SessionLost,
            Verdict::Failed(problem) => Self::Failed(problem),
        }
    }
}
