//! An agent's own terminal UI, which runs in the user's terminal and not below the daemon.
//!
//! The daemon lends out a lease, and the user's command starts a watcher under it. So the daemon
//! can tell those processes from the user's, and end them if that command is killed.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::{Arc, Mutex};

use loompad_protocol::NativeUi;
use tokio::process::Child;

use super::lease::{self, Lease};
use super::{Family, Supervisor, watcher};
use crate::sync::{blocking, lock};
use crate::{Invocation, Launch};

/// The processes of one terminal UI.
#[derive(Clone, Debug)]
pub struct Loan {
    family: Family,
    lease: Lease,
    living: Arc<Mutex<Vec<Family>>>,
}

impl Supervisor {
    /// The command that a client is to hand to [`attend`].
    pub fn lend(&self, launch: Launch, invocation: Invocation) -> io::Result<(NativeUi, Loan)> {
        let lease = Lease::create(&self.leases, &[])?;
        let Launch { program, arguments, cwd, mut env, .. } = launch.with(invocation);
        env.insert(lease::MARKER.to_owned(), lease.path().to_string_lossy().into_owned());
        let family = Family::new(lease.marker(), None);
        lock(&self.living).push(family.clone());
        let loan = Loan { family, lease, living: Arc::clone(&self.living) };
        Ok((NativeUi { program, arguments, cwd, env }, loan))
    }
}

impl Loan {
    /// Whether a live process descends from the terminal UI.
    pub fn includes(&self, pid: u32) -> bool {
        self.family.includes(pid)
    }

    /// Returns once they are all gone, by their watcher's hand or else by this one.
    pub async fn reclaim(self) {
        blocking(move || self.lease.reclaim()).await;
        lock(&self.living).retain(|family| *family != self.family);
    }
}

/// Runs `ui` in the terminal that is this process's stdout. `supervisor` and `leading_args` are as
/// for [`Supervisor::new`]. Closing the child's stdin ends the agent and all that it started.
pub fn attend(supervisor: &Path, leading_args: &[OsString], ui: &NativeUi) -> io::Result<Child> {
    watcher::command(supervisor, leading_args, watcher::ATTEND)
        .arg(&ui.program)
        .args(&ui.arguments)
        .current_dir(&ui.cwd)
        .envs(&ui.env)
        .stdin(Stdio::piped())
        .spawn()
}
