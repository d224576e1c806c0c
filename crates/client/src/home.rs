//! Finding the daemon of a `LOOM_HOME`, and starting one.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant, UNIX_EPOCH};
use std::{env, fs, path};

use etcetera::BaseStrategy;
use loompad_protocol::{Code, Daemon, Millis, Problem, SOCKET_FILE, Stop};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::transport::Socket;
use crate::{Client, Result, Service};

/// The hidden subcommand of `loom` that runs the daemon: `loom __daemon HOME BUILT [PORT]`. It
/// prints one line, the JSON of a `Result<Daemon, Problem>`, once it serves or has failed to.
pub const DAEMON_COMMAND: &str = "__daemon";

/// All that the daemon keeps of its starter's environment, so that no project's variables linger.
const INHERITED: [&str; 13] = [
    "DBUS_SESSION_BUS_ADDRESS",
    "HOME",
    "LANG",
    "LOGNAME",
    "PATH",
    "SHELL",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "TMPDIR",
    "TZ",
    "USER",
    "XDG_CONFIG_HOME",
    "XDG_RUNTIME_DIR",
];

const START_DEADLINE: Duration = Duration::from_secs(20);

/// The folder that holds one daemon's socket, config and projects.
#[derive(Clone, Debug)]
pub struct Home {
    path: PathBuf,
}

impl Home {
    pub fn new(path: &Path) -> Result<Self> {
        let path = path::absolute(path).map_err(no_home)?;
        Ok(Self { path })
    }

    /// `LOOM_HOME`, or else `loom` in the platform's data directory.
    pub fn from_env() -> Result<Self> {
        match env::var_os("LOOM_HOME").filter(|path| !path.is_empty()) {
            Some(path) => Self::new(path.as_ref()),
            None => {
                let platform = etcetera::base_strategy::choose_native_strategy();
                Self::new(&platform.map_err(no_home)?.data_dir().join("loom"))
            }
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Tells this home from others, in the names of its service and its window. It is a hash
    /// (FNV-1a) that must never change.
    pub fn id(&self) -> String {
        let path: PathBuf = self.path.components().collect();
        let mix = |hash: u32, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        format!("{:08x}", path.as_os_str().as_bytes().iter().fold(0x811c_9dc5, mix))
    }

    /// A client that neither looks for a daemon nor starts one.
    pub fn client(&self) -> Client {
        Client::new(Socket::new(&self.path))
    }

    /// The daemon that is running, if one is.
    pub async fn find_daemon(&self) -> Result<Option<(Client, Daemon)>> {
        let client = self.client();
        match client.health().await {
            Ok(daemon) => Ok(Some((client, daemon))),
            Err(problem) if problem.code == Code::Unavailable => Ok(None),
            Err(problem) => Err(problem),
        }
    }

    /// Whether a daemon that no longer answers died. One that is stopped removes its socket.
    pub fn daemon_has_crashed(&self) -> bool {
        self.path.join(SOCKET_FILE).exists()
    }

    /// A running daemon. `program` is the `loom` binary, which is started if there is no daemon,
    /// or if there is an idle one from an older binary. `port` applies only then. Without one, the
    /// home's [`Service`] is asked first.
    pub async fn ensure_daemon(
        &self,
        program: &Path,
        port: Option<u16>,
    ) -> Result<(Client, Daemon)> {
        let built = modified(program);
        let started = Instant::now();
        loop {
            if let Some((client, daemon)) = self.find_daemon().await?
                && (daemon.built >= built || !retire(&client).await)
            {
                return Ok((client, daemon));
            }
            if port.is_none()
                && let Some(daemon) = Service::start_if_current(self, built).await
            {
                return Ok((self.client(), daemon));
            }
            match self.spawn_daemon(program, built, port).await {
                Ok(daemon) => return Ok((self.client(), daemon)),
                // Another daemon has the lock, and is on its way up or down.
                Err(problem) if problem.code == Code::Conflict => {
                    if started.elapsed() > START_DEADLINE {
                        return Err(problem);
                    }
                    tokio::time::sleep(Duration::from_millis(10)).await;
                }
                Err(problem) => return Err(problem),
            }
        }
    }

    async fn spawn_daemon(
        &self,
        program: &Path,
        built: Millis,
        port: Option<u16>,
    ) -> Result<Daemon> {
        let failed = |cause: &dyn std::fmt::Display| {
            Problem::new(Code::Unavailable, format!("the daemon did not start: {cause}"))
                .hint(format!("See its log in {}.", self.path.join("logs").display()))
        };
        let mut child = Command::new(program)
            .arg(DAEMON_COMMAND)
            .arg(&self.path)
            .arg(built.to_string())
            .args(port.map(|port| port.to_string()))
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|error| failed(&error))?;
        let mut lines = BufReader::new(child.stdout.take().expect("stdout is piped")).lines();
        match tokio::time::timeout(START_DEADLINE, lines.next_line()).await {
            Ok(Ok(Some(line))) => serde_json::from_str(&line).map_err(|error| failed(&error))?,
            Ok(_) => Err(failed(&"it exited")),
            Err(elapsed) => Err(failed(&elapsed)),
        }
    }
}

/// Whether the daemon is gone. One that is busy stays, and serves the newer client meanwhile.
async fn retire(client: &Client) -> bool {
    let stopped = client.stop(&Stop { only_if_idle: true }).await;
    stopped.err().is_none_or(|problem| problem.code == Code::Unavailable)
}

/// When a program was written, which is its [`Daemon::built`].
pub fn modified(program: &Path) -> Millis {
    let time = fs::metadata(program).and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as Millis
}

fn no_home(cause: impl std::fmt::Display) -> Problem {
    Problem::new(Code::Storage, format!("cannot tell where to keep Loom's data: {cause}"))
        .hint("Set LOOM_HOME to the absolute path of a folder.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_homes_id_lasts_and_ignores_how_its_path_is_spelled() {
        let id = |path: &str| Home::new(path.as_ref()).unwrap().id();
        assert_eq!(["/a/loom", "/a//loom/", "/a/./loom"].map(id), ["62c4350b"; 3]);
    }
}
