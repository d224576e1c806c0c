//! Runs an agent's program to ask it about its sessions.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use loompad_protocol::{Code, Problem};
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::NamedTempFile;

use crate::{Installation, Result};

/// Enough to export a long session on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// It ends, with its process group, when it is dropped or has taken too long.
pub(crate) struct Program {
    pub child: Child,
    watchdog: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Program {
    pub fn start(agent: &Installation, arguments: &[&str], streams: [Stdio; 3]) -> Result<Self> {
        let [stdin, stdout, stderr] = streams;
        let (program, own) = agent
            .command
            .split_first()
            .ok_or_else(|| Problem::new(Code::AgentMissing, "its program is not installed"))?;
        let mut command = Command::new(program);
        command.args(own).args(arguments).current_dir(&agent.top).process_group(0);
        command.env_clear().envs(&agent.env).env("PWD", &agent.top);
        let child = command.stdin(stdin).stdout(stdout).stderr(stderr).spawn().map_err(failed)?;
        let (group, (done, waiting)) = (Pid::from_child(&child), mpsc::channel());
        let watchdog = thread::spawn(move || {
            _ = waiting.recv_timeout(PATIENCE);
            _ = kill_process_group(group, Signal::KILL);
        });
        Ok(Self { child, watchdog: Some((done, watchdog)) })
    }

    /// What it prints, in a file: OpenCode can exit before a pipe has taken it all.
    pub fn output(agent: &Installation, arguments: &[&str]) -> Result<NamedTempFile> {
        let file = || NamedTempFile::new_in(&agent.scratch).map_err(failed);
        let stream = |file: &NamedTempFile| file.reopen().map(Stdio::from).map_err(failed);
        let (stdout, stderr) = (file()?, file()?);
        let streams = [Stdio::null(), stream(&stdout)?, stream(&stderr)?];
        let status = Self::start(agent, arguments, streams)?.child.wait().map_err(failed)?;
        if status.success() {
            return Ok(stdout);
        }
        let said = io::read_to_string(stderr).unwrap_or_default();
        let last_words = said.lines().rfind(|line| !line.trim().is_empty()).unwrap_or_default();
        Err(failed(format!("`{}` ended with {status}: {last_words}", arguments.join(" "))))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if let Some((done, watchdog)) = self.watchdog.take() {
            drop(done);
            _ = watchdog.join();
        }
        _ = self.child.wait();
    }
}

pub(crate) fn failed(cause: impl std::fmt::Display) -> Problem {
    Problem::new(Code::AgentFailed, cause)
}
