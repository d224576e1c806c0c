//! The daemon as a user service, which starts at login and again after a crash.
//!
//! The manager restarts only a daemon that died. One that was stopped or replaced, or that found
//! another in its place, exits with 0, so the manager and the clients never fight.

mod launchd;
mod manager;
mod systemd;

use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use loompad_protocol::{Code, Daemon, Millis, Problem, SERVICE_VARIABLE, Stop};
use serde::Serialize;

use self::manager::{Job, Manager};
use crate::home::modified;
use crate::{Home, Result};

/// The hidden subcommand that a manager runs: `loom __service HOME`.
pub const SERVICE_COMMAND: &str = "__service";

/// A link in `LOOM_HOME` to the service's program, which tells clients that there is a service.
const PROGRAM_LINK: &str = "service";

/// What a manager would not give the daemon, or would give differently, beside `PATH`.
const CAPTURED: [&str; 6] =
    ["LANG", "SHELL", "SSL_CERT_DIR", "SSL_CERT_FILE", "TZ", "XDG_CONFIG_HOME"];

/// After this a client starts the daemon itself, and so learns what is wrong.
const START_DEADLINE: Duration = Duration::from_secs(5);
const ASK_AGAIN: Duration = Duration::from_millis(500);

/// The service of one `LOOM_HOME`, installed or not.
pub struct Service {
    home: Home,
    manager: Box<dyn Manager>,
}

/// Where an installed service stands.
#[derive(Debug, Serialize)]
pub struct ServiceStatus {
    /// What its manager calls it.
    pub name: String,
    pub file: PathBuf,
    /// Null if it is no longer there.
    pub program: Option<PathBuf>,
    /// That of the daemon, if the service runs it.
    pub pid: Option<u32>,
    /// Whether it runs while the user is logged out. Null where that cannot be chosen or told.
    pub lingers: Option<bool>,
}

impl Service {
    pub fn of(home: &Home) -> Result<Self> {
        Ok(Self { home: home.clone(), manager: manager::here(&home.id())? })
    }

    /// Also renews one. It takes over from an idle daemon, and leaves a busy one to its work.
    pub async fn install(&self, program: &Path) -> Result<ServiceStatus> {
        let program = lasting_path(program);
        let definition = self.manager.define(&self.job(&program)?)?;
        // Nothing is changed unless the manager answers and the daemon can start.
        self.manager.pid()?;
        self.home.ensure_daemon(&program, None).await?;
        let is_busy = self.stop_idle_daemon().await?.is_some();

        let (file, link) = (self.manager.file(), self.link());
        let is_new = !file.exists();
        (file.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(file, definition))
            .map_err(cannot_change(file))?;
        remove(&link)?;
        symlink(&program, &link).map_err(cannot_change(&link))?;
        // A manager that cannot take the service would refuse to give it up, too.
        let take_back = |_: &Problem| {
            [file, &link].into_iter().filter(|_| is_new).for_each(|it| _ = remove(it));
        };
        self.manager.register(is_busy).inspect_err(take_back)?;
        if !is_busy && self.start().await.is_none() {
            let message = "the service is installed, but its daemon did not start";
            return Err(Problem::new(Code::Unavailable, message).hint(self.manager.advice()));
        }
        self.describe()
    }

    /// Stops its daemon, unless that is busy. Returns the file that it removed, if there was one.
    pub async fn uninstall(&self) -> Result<Option<PathBuf>> {
        let file = self.manager.file();
        let is_installed = file.exists();
        if is_installed {
            if self.manager.pid()?.is_some()
                && let Some(busy) = self.stop_idle_daemon().await?
            {
                return Err(busy);
            }
            self.manager.deregister()?;
            remove(file)?;
            self.manager.forget()?;
        }
        remove(&self.link())?;
        Ok(is_installed.then(|| file.to_owned()))
    }

    /// None if it is not installed.
    pub fn status(&self) -> Result<Option<ServiceStatus>> {
        self.manager.file().exists().then(|| self.describe()).transpose()
    }

    /// Has the home's service start the daemon, if there is one whose program is no older than
    /// `built`. An older one would only be replaced again.
    pub(crate) async fn start_if_current(home: &Home, built: Millis) -> Option<Daemon> {
        let link = home.path().join(PROGRAM_LINK);
        (link.exists() && modified(&link) >= built).then_some(())?;
        Self::of(home).ok()?.start().await
    }

    async fn start(&self) -> Option<Daemon> {
        let started = Instant::now();
        // A manager that has yet to see the last daemon's end takes the service for started.
        while started.elapsed() < START_DEADLINE {
            self.manager.start().ok()?;
            let asked = Instant::now();
            while asked.elapsed() < ASK_AGAIN {
                if let Ok(daemon) = self.home.client().health().await {
                    return Some(daemon);
                }
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        }
        None
    }

    /// Gives the refusal of a daemon that is busy.
    async fn stop_idle_daemon(&self) -> Result<Option<Problem>> {
        match self.home.client().stop(&Stop { only_if_idle: true }).await {
            Err(problem) if problem.code == Code::Conflict => Ok(Some(problem)),
            Err(problem) if problem.code != Code::Unavailable => Err(problem),
            _ => Ok(None),
        }
    }

    fn describe(&self) -> Result<ServiceStatus> {
        Ok(ServiceStatus {
            name: self.manager.name().to_owned(),
            file: self.manager.file().to_owned(),
            program: fs::read_link(self.link()).ok().filter(|program| program.exists()),
            pid: self.manager.pid()?,
            lingers: self.manager.lingers(),
        })
    }

    fn job(&self, program: &Path) -> Result<Job> {
        let path = env::join_paths(search_path()).unwrap_or_default();
        let captured = CAPTURED.into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
        let env = [(SERVICE_VARIABLE, "1".into()), ("PATH", path)].into_iter().chain(captured);
        Job::new([program.as_os_str(), SERVICE_COMMAND.as_ref(), self.home.path().as_ref()], env)
    }

    fn link(&self) -> PathBuf {
        self.home.path().join(PROGRAM_LINK)
    }
}

/// The program as `PATH` names it. A package manager's link outlives the version that it leads to.
fn lasting_path(program: &Path) -> PathBuf {
    let target = program.canonicalize().ok();
    let mut on_path = search_path().into_iter().map(|folder| folder.join("loom"));
    on_path.find(|it| it.canonicalize().ok() == target).unwrap_or_else(|| program.to_owned())
}

/// A relative folder would mean another to the service.
fn search_path() -> Vec<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).filter(|folder| folder.is_absolute()).collect()
}

fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(cannot_change(file)(error)),
        _ => Ok(()),
    }
}

fn cannot_change(file: &Path) -> impl FnOnce(io::Error) -> Problem {
    move |error| {
        Problem::new(Code::Storage, format!("cannot change {}: {error}", file.display()))
            .hint("Make its folder writable, and try again.")
    }
}
