//! The trace that a running agent leaves on disk, by which a later daemon finds what it started.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use super::{Family, Survivors};

/// A folder with a unique name. Its watcher locks it, and removes it once all is ended.
#[derive(Clone, Debug)]
pub(super) struct Lease(PathBuf);

/// The variable that holds the lease's path in the agent's environment. The value of an outer Loom
/// is replaced: if that one is an ancestor, it reaches these agents through their daemon, and if it
/// is not, they are not its to end.
pub(super) const MARKER: &str = "LOOM_LEASE";

/// Longer than a watcher that is not stuck takes to end everything.
const WATCHER_PATIENCE: Duration = Duration::from_secs(10);

impl Lease {
    pub fn create(leases: &Path, files: &[(&str, &str)]) -> io::Result<Self> {
        let name = format!("{:016x}", getrandom::u64().map_err(io::Error::other)?);
        fs::create_dir_all(leases)?;
        let lease = Self(fs::canonicalize(leases)?.join(name));
        fs::create_dir(&lease.0)?;
        for (name, content) in files {
            fs::write(lease.0.join(name), content).inspect_err(|_| lease.release())?;
        }
        Ok(lease)
    }

    /// The lease that this process was started under.
    pub fn inherited() -> Option<Self> {
        env::var_os(MARKER).map(|path| Self(path.into()))
    }

    pub fn all_in(leases: &Path) -> Vec<Self> {
        // The marker is compared as text, so every daemon must spell the path alike.
        let entries = fs::canonicalize(leases).and_then(fs::read_dir).into_iter().flatten();
        entries.flatten().map(|entry| Self(entry.path())).collect()
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The entry in the environment of all that was started under this lease.
    pub fn marker(&self) -> String {
        format!("{MARKER}={}", self.0.display())
    }

    /// Holds the lease until the file is dropped, or this process dies.
    pub fn hold(&self) -> io::Result<File> {
        let folder = File::open(&self.0)?;
        folder.try_lock()?;
        Ok(folder)
    }

    pub fn release(&self) {
        // A lease that stays costs the next daemon one look at the process table.
        let _ = fs::remove_dir_all(&self.0);
    }

    /// Waits for the watcher. If it did not finish its work, ends what carries the marker.
    pub fn reclaim(self) -> Survivors {
        let Ok(folder) = File::open(&self.0) else { return Survivors::new() };
        let deadline = Instant::now() + WATCHER_PATIENCE;
        while matches!(folder.try_lock(), Err(TryLockError::WouldBlock))
            && Instant::now() < deadline
        {
            thread::sleep(Duration::from_millis(5));
        }
        if !self.0.exists() {
            return Survivors::new();
        }
        let survivors = Family::new(self.marker(), None).end(|members| members);
        if survivors.is_empty() {
            self.release();
        }
        survivors
    }
}
