//! What all projects share: `LOOM_HOME`, the supervisor, the clock.

use std::fmt::Display;
use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use loompad_agents::{Supervisor, ToolServer};
use loompad_protocol::{Code, Environment, Millis, Problem, Push};
use tempfile::NamedTempFile;
use tokio::sync::{broadcast, watch};

use crate::claims::Claims;
use crate::config::Config;
use crate::helper::HelperDesk;
use crate::{Bulletin, Result, environment};

/// The folder in `LOOM_HOME` of the daemon's own log files.
pub const LOG_FOLDER: &str = "logs";

const BULLETINS: usize = 64;

pub struct Host {
    pub home: PathBuf,
    pub supervisor: Supervisor,
    /// The MCP server that each agent is handed.
    pub(crate) tools: ToolServer,
    pub(crate) helper: HelperDesk,
    pub(crate) claims: Claims,
    pub(crate) started: Instant,
    /// Wakes those who follow the overview.
    pub(crate) changes: watch::Sender<()>,
    pub(crate) bulletins: broadcast::Sender<Bulletin>,
    pub(crate) desktop_alerts: broadcast::Sender<Push>,
    login_environment: OnceLock<Arc<Environment>>,
}

impl Host {
    pub fn new(home: PathBuf, supervisor: Supervisor, tools: ToolServer) -> Self {
        Self {
            helper: HelperDesk::new(&home),
            home,
            supervisor,
            tools,
            claims: Claims::default(),
            started: Instant::now(),
            changes: watch::Sender::new(()),
            bulletins: broadcast::Sender::new(BULLETINS),
            desktop_alerts: broadcast::Sender::new(BULLETINS),
            login_environment: OnceLock::new(),
        }
    }

    /// Every project's alerts from now on. A listener that falls behind misses the oldest.
    pub fn bulletins(&self) -> broadcast::Receiver<Bulletin> {
        self.bulletins.subscribe()
    }

    /// Takes over the desktop's notifications, for as long as it is held.
    pub fn desktop_alerts(&self) -> broadcast::Receiver<Push> {
        self.desktop_alerts.subscribe()
    }

    /// The push services that the user allows beside the browsers' own.
    pub fn push_hosts(&self) -> Result<Vec<String>> {
        Ok(Config::load(&self.home, None)?.notify.push_hosts)
    }

    /// The daemon logs no event, but an error, a panic or a program's complaint can quote one.
    pub(crate) fn empty_logs(&self) -> Result<()> {
        for log in fs::read_dir(self.home.join(LOG_FOLDER)).into_iter().flatten().flatten() {
            fs::write(log.path(), "").map_err(|error| unwritable(&log.path(), error))?;
        }
        Ok(())
    }

    /// Blocks the first time, while the user's shell starts.
    pub(crate) fn login_environment(&self) -> Arc<Environment> {
        self.login_environment.get_or_init(|| Arc::new(environment::from_login_shell())).clone()
    }
}

pub fn now() -> Millis {
    Timestamp::now().as_millisecond()
}

/// The start of the local day that is this many days from today.
pub(crate) fn midnight(days: i32) -> Millis {
    let day = Timestamp::now().to_zoned_datetime(TimeZone::system()).saturating_add(days.days());
    day.start_of_day().unwrap_or(day).timestamp().as_millisecond()
}

pub fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    hex::encode(bytes)
}

/// Replaces a file in one step, for the user's eyes only. A symlink to it stays one.
pub fn write_private_file(path: &Path, content: &[u8]) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    replace_file(&real, content, Permissions::from_mode(0o600))
        .map_err(|error| unwritable(path, error))
}

pub(crate) fn replace_file(
    path: &Path,
    content: &[u8],
    permissions: Permissions,
) -> io::Result<()> {
    let mut file = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(content)?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

pub(crate) fn unwritable(path: &Path, cause: impl Display) -> Problem {
    Problem::new(Code::Storage, format!("cannot write {}: {cause}", path.display()))
        .hint("Check that LOOM_HOME can be written to and that its disk has room.")
}
