//! Knows every process that an agent started, and ends them.
//!
//! Agents give each command a session of its own, so a process group holds none of them. Instead
//! each agent runs under a small process, the [`watcher`], which adopts its orphans and ends them
//! all when the daemon lets go of its stdin, by choice or by dying. In case the watcher is killed
//! too, they carry the marker of a [`Lease`].

mod commands;
mod family;
mod lease;
mod loan;
mod table;
mod watcher;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use tokio::process::Child;

pub(crate) use self::commands::Commands;
pub(crate) use self::family::Family;
use self::lease::Lease;
pub use self::loan::{Loan, attend};
pub use self::watcher::supervise;
use crate::Launch;
use crate::sync::{blocking, lock};

/// Starts agents for one daemon, and keeps track of them.
#[derive(Clone, Debug)]
pub struct Supervisor {
    program: PathBuf,
    leading_args: Vec<OsString>,
    leases: PathBuf,
    living: Arc<Mutex<Vec<Family>>>,
}

impl Supervisor {
    /// `program`, run with `leading_args`, must hand its further arguments to [`supervise`].
    /// `leases` is a folder for this daemon alone, which is made when first needed.
    pub fn new(program: PathBuf, leading_args: Vec<OsString>, leases: PathBuf) -> Self {
        Self { program, leading_args, leases, living: Arc::default() }
    }

    /// The program and arguments that a [`Checker`](crate::Checker) runs.
    pub fn checker(&self) -> Vec<String> {
        let words = self.leading_args.iter().map(|word| word.to_string_lossy());
        let words = [self.program.to_string_lossy()].into_iter().chain(words);
        words.chain([watcher::CHECK.into()]).map(Into::into).collect()
    }

    /// Returns once all that an earlier daemon started is gone. Call it before starting an agent.
    pub async fn sweep(&self) {
        for lease in Lease::all_in(&self.leases) {
            blocking(move || lease.reclaim()).await;
        }
    }

    /// Whether a process descends from one of this daemon's agents. One that is already gone
    /// might have, so it counts while any agent lives.
    pub fn owns(&self, pid: u32) -> bool {
        let living = lock(&self.living).clone();
        if living.is_empty() {
            return false;
        }
        let lineage = table::lineage(pid);
        lineage.is_empty() || living.iter().any(|family| family.includes_any(&lineage))
    }

    /// Starts `launch` under a watcher, which passes on its three pipes and its exit status.
    pub(crate) fn start(&self, launch: &Launch, files: &[(&str, &str)]) -> io::Result<Watched> {
        let lease = Lease::create(&self.leases, files)?;
        let (variable, folder) = (format!("${}", lease::MARKER), lease.path().to_string_lossy());
        let mut command = watcher::command(&self.program, &self.leading_args, watcher::WATCH);
        command
            .arg(&launch.program)
            .args(launch.arguments.iter().map(|argument| argument.replace(&variable, &folder)))
            .current_dir(&launch.cwd)
            .envs(&launch.env)
            .env(lease::MARKER, lease.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());

        // Held across the spawn, so that `owns` never misses an agent that already runs.
        let mut living = lock(&self.living);
        let watcher = command.spawn().inspect_err(|_| lease.release())?;
        let family = Family::new(lease.marker(), watcher.id());
        living.push(family.clone());
        Ok(Watched { watcher, family, lease, living: Arc::clone(&self.living) })
    }
}

/// An agent under its watcher.
pub(crate) struct Watched {
    pub watcher: Child,
    pub family: Family,
    lease: Lease,
    living: Arc<Mutex<Vec<Family>>>,
}

impl Watched {
    /// Ends whatever the watcher left behind. Call it once the watcher has exited.
    pub async fn reclaim(self) -> Survivors {
        let lease = self.lease;
        let survivors = blocking(move || lease.reclaim()).await;
        lock(&self.living).retain(|family| *family != self.family);
        survivors
    }
}

/// Processes that outlasted SIGKILL: those of another user, or stuck in the kernel.
pub(crate) type Survivors = Vec<u32>;
