//! One project's actor: a thread that owns its store and its agents, and does one thing at a time.
//!
//! The store is the state. The actor keeps in memory only what cannot outlive the daemon: agents'
//! processes and the user's environments.

mod alarms;
mod asks;
mod attachments;
mod bridges;
mod cards;
mod changes;
mod chats;
mod compare;
mod copier;
mod deletion;
mod endings;
mod exports;
mod files;
mod forks;
mod github;
mod handle;
mod helper;
mod imports;
mod indexing;
mod journal;
mod launching;
mod lookups;
mod memories;
mod native_ui;
mod packets;
mod process;
mod proposals;
mod recovery;
mod reports;
mod requests;
mod retries;
mod room;
mod routing;
mod runs;
mod snapshots;
mod spending;
mod status;
mod subscription;
mod switching;
mod syncing;
mod undo;
mod workbench;
mod worktrees;

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use loompad_agents::{Ending, Report};
use loompad_protocol::{AgentId, Environment, Millis, Problem, RequestId, Ticket, TreeId};
use loompad_store::Store;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};

use self::deletion::Erased;
use self::forks::Forking;
pub(crate) use self::handle::stopped;
pub use self::handle::{Later, ProjectHandle};
use self::imports::{CatchUp, Imports};
use self::journal::Journal;
pub(crate) use self::launching::prompt_id;
use self::native_ui::Visitor;
use self::process::{Process, Seat};
pub(crate) use self::recovery::has_work_left;
use self::snapshots::{Baseline, Snapshotter};
pub(crate) use self::snapshots::{SNAPSHOTS, open_snapshots};
pub use self::subscription::Subscription;
pub use self::workbench::Workbench;
pub(crate) use self::worktrees::{made_trees, remove_if_clean};
use crate::claims::Claim;
use crate::schedule::startable;
use crate::{Host, Result, now};

/// How often drafts are saved and idle agents looked for, while there are any.
const TICK: Duration = Duration::from_millis(500);

/// How long it sleeps at most before an alarm, since timers stand still in a closed laptop.
const NAP: Duration = Duration::from_secs(30);

/// The most inputs whose events go into one commit.
const GROUP: usize = 256;

pub struct ProjectActor {
    host: Arc<Host>,
    /// The project's folder in `LOOM_HOME`.
    folder: PathBuf,
    journal: Journal,
    inbox: mpsc::WeakSender<Input>,
    processes: HashMap<Seat, Process>,
    visitors: HashMap<RequestId, Visitor>,
    snapshotters: HashMap<TreeId, Snapshotter>,
    /// How many jobs the snapshotters and the helper have not reported back on.
    jobs: usize,
    /// Dropping it calls off the helper.
    helper_call: Option<oneshot::Sender<()>>,
    /// The snapshots that requests are about to start from.
    baselines: HashMap<RequestId, Baseline>,
    /// What the user's terminal last had in each tree.
    tree_environments: HashMap<TreeId, Arc<Environment>>,
    /// What each open request was sent with, so that a later command cannot change it.
    request_environments: HashMap<RequestId, Arc<Environment>>,
    /// The open requests that the user has interrupted, which no fallback may take up.
    stopped: HashSet<RequestId>,
    /// The trees that writing requests hold against other projects. `None` while one waits for that.
    claims: HashMap<RequestId, Option<Claim>>,
    /// The requests whose sessions are read before their turns.
    catch_ups: HashMap<(RequestId, AgentId), CatchUp>,
    /// What is being imported, for as long as a thread reads it.
    imports: Imports,
    /// Chats that are being copied, in the order of their next slices.
    forkings: VecDeque<Forking>,
    /// What waits for deleted chats to be erased. They are erased while anything does.
    erasing: Vec<Erased>,
    /// The open pull requests of the board, as they were last read.
    pulls: Vec<Ticket>,
    /// Something happened that may let a request start.
    queue_is_stale: bool,
    /// When a limit or a daily cap next runs out.
    alarm: Option<Millis>,
    phase: Phase,
}

type Job = Box<dyn FnOnce(&mut ProjectActor) -> Result<()> + Send>;

enum Input {
    /// Runs with all that came before it committed, where the disk allows.
    Job(Job),
    Report(Seat, Report),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Serving,
    /// Requests are taken and not started, while the daemon sees whether it can be replaced.
    Paused,
    Stopping,
}

impl ProjectActor {
    fn run(mut self, mut inbox: mpsc::Receiver<Input>) {
        let mut inputs = Vec::with_capacity(GROUP);
        let (mut ticked, mut last_input) = (Instant::now(), Instant::now());
        let mut patience = Duration::ZERO;
        while self.phase != Phase::Stopping || self.has_work_to_finish() {
            let next = tokio::time::timeout(patience, inbox.recv_many(&mut inputs, GROUP));
            if Handle::current().block_on(next) == Ok(0) {
                break;
            }
            let is_busy = !inputs.is_empty();
            for input in inputs.drain(..) {
                let outcome = match input {
                    Input::Job(job) => self.journal.flush().and(job(&mut self)),
                    Input::Report(seat, report) => self.take_report(&seat, report),
                };
                self.survive(outcome);
            }
            if ticked.elapsed() >= TICK {
                ticked = Instant::now();
                if self.baselines.is_empty() {
                    self.processes.values_mut().for_each(Process::close_if_long_idle);
                }
                let outcome = self.save_drafts();
                self.survive(outcome);
            }
            self.fork_some();
            self.erase_some();
            let outcome = self.journal.flush().and_then(|()| self.advance());
            self.survive(outcome);
            self.raise_alerts();
            if is_busy {
                last_input = Instant::now();
            } else if self.wait_to_index(last_input) == Some(Duration::ZERO)
                && inbox.is_empty()
                && let Err(problem) = self.index_some()
            {
                tracing::warn!(%problem, "cannot bring the search index up to date");
            }
            patience =
                self.patience(ticked).min(self.wait_to_index(last_input).unwrap_or(Duration::MAX));
        }
        // Whoever waits for the inbox to close may exit at once, so the store closes first.
        drop(self);
    }

    fn has_work_to_finish(&self) -> bool {
        !self.processes.is_empty() || self.jobs > 0 || !self.erasing.is_empty()
    }

    fn has_steps_to_take(&self) -> bool {
        !self.forkings.is_empty() || !self.erasing.is_empty()
    }

    /// How long there is nothing to do but wait for input.
    fn patience(&self, ticked: Instant) -> Duration {
        if self.has_steps_to_take() {
            return Duration::ZERO;
        }
        if !self.processes.is_empty() || self.journal.is_behind() || self.queue_is_stale {
            return TICK.saturating_sub(ticked.elapsed());
        }
        let until = |alarm: Millis| Duration::from_millis((alarm - now()).max(1).unsigned_abs());
        self.alarm.map_or(Duration::MAX, |alarm| until(alarm).min(NAP))
    }

    /// Work that cannot be recorded must not go on. The journal keeps what it could not write.
    fn survive(&mut self, outcome: Result<()>) {
        let Err(problem) = outcome else { return };
        if self.journal.report_trouble(&problem) {
            tracing::error!(%problem, "closing the project's agents");
        }
        for process in self.processes.values_mut() {
            process.give_up(Problem::clone(&problem));
            process.close();
        }
    }

    fn store(&self) -> &Store {
        &self.journal.store
    }

    /// Returns whether it is idle: nothing runs or is about to, an agent's commands included.
    pub(crate) fn pause_if_idle(&mut self) -> Result<bool> {
        let open = self.store().open_requests()?;
        let is_idle = !open.iter().any(|request| request.stage.is_under_way())
            && startable(&open).is_empty()
            && !self.is_importing()
            && self.forkings.is_empty()
            && !self.processes.values().any(Process::has_commands);
        if is_idle {
            self.phase = Phase::Paused;
        }
        Ok(is_idle)
    }

    pub(crate) fn unpause(&mut self) -> Result<()> {
        self.phase = Phase::Serving;
        Ok(())
    }

    fn stop(&mut self) -> Result<()> {
        self.phase = Phase::Stopping;
        self.helper_call = None;
        self.processes.values_mut().for_each(Process::close);
        let visits: Vec<_> = self.visitors.keys().cloned().collect();
        visits.iter().try_for_each(|id| self.end_visit(id, Ending::Interrupted))
    }
}
