//! What systemd and launchd have in common.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};

use loompad_protocol::{Code, Problem};

use super::launchd::Launchd;
use super::search_path;
use super::systemd::Systemd;
use crate::Result;

/// A service manager, as it concerns one service.
pub trait Manager: Send + Sync {
    fn name(&self) -> &str;

    /// Where the definition goes.
    fn file(&self) -> &Path;

    fn define(&self, job: &Job) -> Result<String>;

    /// Takes up the file as it now is. `is_busy` forbids ending a daemon that the service runs.
    fn register(&self, is_busy: bool) -> Result<()>;

    /// Does nothing if it runs.
    fn start(&self) -> Result<()>;

    /// Fails if the manager cannot be reached.
    fn pid(&self) -> Result<Option<u32>>;

    /// Before the file is removed.
    fn deregister(&self) -> Result<()>;

    /// After it is removed.
    fn forget(&self) -> Result<()> {
        Ok(())
    }

    fn lingers(&self) -> Option<bool> {
        None
    }

    /// How the user can find out why the service fails.
    fn advice(&self) -> String;
}

/// `id` tells this home's service from those of other homes.
pub fn here(id: &str) -> Result<Box<dyn Manager>> {
    let home = std::env::home_dir().ok_or_else(|| {
        Problem::new(Code::Config, "cannot tell where your home folder is").hint("Set HOME.")
    })?;
    let has_launchd = cfg!(target_os = "macos")
        || search_path().iter().any(|folder| folder.join("launchctl").is_file());
    Ok(if has_launchd {
        Box::new(Launchd::new(id, &home))
    } else {
        Box::new(Systemd::new(id, &home))
    })
}

/// What a service runs, as text that either manager's file can hold.
pub struct Job {
    pub command: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

impl Job {
    pub fn new<'a>(
        command: impl IntoIterator<Item = &'a OsStr>,
        env: impl IntoIterator<Item = (&'static str, OsString)>,
    ) -> Result<Self> {
        let env = env.into_iter().map(|(name, value)| Ok((name, printable(&value)?)));
        Ok(Self {
            command: command.into_iter().map(printable).collect::<Result<_>>()?,
            env: env.collect::<Result<_>>()?,
        })
    }
}

fn printable(value: &OsStr) -> Result<String> {
    let text = value.to_str().filter(|text| !text.contains(char::is_control));
    text.map(str::to_owned).ok_or_else(|| {
        Problem::new(Code::Invalid, format!("a service's file cannot hold {value:?}"))
            .hint("Use a name in UTF-8 that has no control characters.")
    })
}

/// The stdout of a manager's command, which has to succeed.
pub fn run(program: &str, arguments: &[&str], hint: &str) -> Result<String> {
    let cause = match Command::new(program).args(arguments).stdin(Stdio::null()).output() {
        Ok(ran) if ran.status.success() => return Ok(String::from_utf8_lossy(&ran.stdout).into()),
        Ok(ran) if ran.stderr.is_empty() => ran.status.to_string(),
        Ok(ran) => String::from_utf8_lossy(&ran.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    let message = format!("`{program} {}` failed: {cause}", arguments.join(" "));
    Err(Problem::new(Code::Unavailable, message).hint(hint))
}

pub fn user_id() -> u32 {
    rustix::process::getuid().as_raw()
}
