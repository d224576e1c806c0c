//! The process that stands between one agent and the daemon, or the command that opened its UI.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{self, Child, ChildStdin, Command, ExitCode, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions};

use super::{Family, Lease};

/// The `main` of the watcher process. It exits as a shell would for the agent.
pub fn supervise(mut args: impl Iterator<Item = OsString>) -> ExitCode {
    let role = args.next();
    if role.as_ref().is_some_and(|role| role == CHECK) {
        let fail = |error| complain(&format!("cannot run the check: {error}"), 1);
        return crate::check::serve().map_or_else(fail, |()| ExitCode::SUCCESS);
    }
    let (Some(role), Some(program)) = (role, args.next()) else {
        return complain(MISUSE, 2);
    };
    let mut command = Command::new(&program);
    command.args(args);
    let error = match role.to_str() {
        Some(role @ (WATCH | ATTEND)) => match watch(command, role) {
            Ok(status) => return status.into(),
            Err(error) => error,
        },
        Some(TETHER) => tether(command),
        _ => return complain(MISUSE, 2),
    };
    let status = if error.kind() == io::ErrorKind::NotFound { 127 } else { 126 };
    complain(&format!("cannot run {}: {error}", program.display()), status)
}

/// A watcher in this role and an empty environment, to which the agent's command line is added.
pub(super) fn command(program: &Path, leading: &[OsString], role: &str) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(program);
    command.args(leading).arg(role).arg(program).args(leading).arg(TETHER).env_clear();
    command
}

/// The first argument. A watcher's command is this program again, as the agent's tether.
pub(super) const WATCH: &str = "watch";
/// As `WATCH`, for an agent that reads the terminal which is its stdout.
pub(super) const ATTEND: &str = "attend";
const TETHER: &str = "tether";
pub(super) const CHECK: &str = "check";
const MISUSE: &str = "this command is only for Loom's daemon to run";

/// How long an agent has, after SIGTERM, to save its session.
const GRACE: Duration = Duration::from_secs(2);
/// How long to keep looking for a child that the process table does not show.
const PATIENCE: Duration = Duration::from_secs(5);

const KILLED: u8 = 128 + 9;

enum Event {
    /// Our parent closed our stdin, or died.
    Dismissed,
    AgentExited(u8),
}

fn watch(command: Command, role: &str) -> io::Result<u8> {
    let lease = Lease::inherited().ok_or_else(|| io::Error::other("no lease was given"))?;
    let _held = lease.hold()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;

    let mut child = spawn(command, role)?;
    let agent = Pid::from_child(&child);
    let (events, inbox) = mpsc::channel();
    // The agent never sees its stdin end: some take that as leave to finish the turn unwatched.
    let _agent_stdin = relay(child.stdin.take(), events.clone());
    let reaper = thread::spawn(move || reap(agent, &events));

    let mut event = inbox.recv().ok();
    if let Some(Event::Dismissed) = event {
        let _ = rustix::process::kill_process(agent, Signal::TERM);
        event = inbox.recv_timeout(GRACE).ok();
    }

    // A look at the process table can miss one that is forking. Having no child left cannot.
    let family = Family::new(lease.marker(), Some(process::id()));
    let deadline = Instant::now() + PATIENCE;
    while family.end(|members| members).is_empty() && Instant::now() < deadline {
        if reaper.is_finished() {
            lease.release();
            break;
        }
    }
    Ok(match event {
        Some(Event::AgentExited(status)) => status,
        _ => KILLED,
    })
}

/// Starts the agent, and takes this process out of reach of signals for its parent's group.
fn spawn(mut command: Command, role: &str) -> io::Result<Child> {
    if role == WATCH {
        rustix::process::setsid()?;
        return command.stdin(Stdio::piped()).process_group(0).spawn();
    }
    // The agent stays in that group, which is the terminal's foreground job.
    let agent = command.stdin(io::stdout().as_fd().try_clone_to_owned()?).spawn()?;
    rustix::process::setsid()?;
    Ok(agent)
}

/// Becomes the agent, which gets SIGTERM if the watcher is killed. Asking for that between fork
/// and exec would take `unsafe`.
fn tether(mut command: Command) -> io::Error {
    #[cfg(target_os = "linux")]
    if let Err(error) = rustix::process::set_parent_process_death_signal(Some(Signal::TERM)) {
        return error.into();
    }
    command.exec()
}

/// Copies our stdin to the agent's, which stays open while the returned sender lives. Reading has
/// its own thread, so that an agent that does not read cannot hide the daemon's death.
fn relay(agent: Option<ChildStdin>, events: Sender<Event>) -> Sender<Vec<u8>> {
    let (chunks, backlog) = mpsc::channel::<Vec<u8>>();
    if let Some(mut agent) = agent {
        thread::spawn(move || backlog.iter().try_for_each(|chunk| agent.write_all(&chunk)));
    }
    let keep_open = chunks.clone();
    thread::spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = io::stdin().read(&mut buffer) {
            let _ = chunks.send(buffer[..length].to_vec());
        }
        events.send(Event::Dismissed)
    });
    keep_open
}

/// Collects the agent and every adopted orphan, until there is no child left.
fn reap(agent: Pid, events: &Sender<Event>) {
    loop {
        match rustix::process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == agent => {
                let signalled = status.terminating_signal().map(|signal| 128 + signal);
                let code = status.exit_status().or(signalled).and_then(|code| code.try_into().ok());
                let _ = events.send(Event::AgentExited(code.unwrap_or(KILLED)));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => return,
        }
    }
}

/// The daemon shows the end of stderr when an agent exits unasked.
fn complain(message: &str, status: u8) -> ExitCode {
    let _ = writeln!(io::stderr(), "{message}");
    status.into()
}
