//! The two other processes that this binary can be: the daemon, and an agent's supervisor.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use loompad_client::{DAEMON_COMMAND, SERVICE_COMMAND};
use loompad_protocol::{Code, Daemon, Millis, NativeUi, Problem};
use loompad_server::Options;
use tokio::process::Child;

use crate::ui;

const SUPERVISE_COMMAND: &str = "__supervise";

/// Runs one of them to its end, if that is what the arguments ask for.
pub fn run() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    match arguments.next()?.to_str()? {
        SUPERVISE_COMMAND => Some(loompad_agents::supervise(arguments)),
        DAEMON_COMMAND => daemon(arguments),
        SERVICE_COMMAND => service(arguments.next()?.into()),
        _ => None,
    }
}

/// Starts a supervisor that runs an agent's own UI in this terminal.
pub fn attend(ui: &NativeUi) -> io::Result<Child> {
    let program = this_program().ok_or(io::ErrorKind::NotFound)?;
    loompad_agents::attend(&program, &[SUPERVISE_COMMAND.into()], ui)
}

fn daemon(mut arguments: impl Iterator<Item = OsString>) -> Option<ExitCode> {
    let home = PathBuf::from(arguments.next()?);
    let built = arguments.next()?.to_str()?.parse().ok()?;
    let port = arguments.next().and_then(|port| port.to_str()?.parse().ok());
    let options = Options { port, ..options(home, built)? };
    // Its own session keeps it from the Ctrl-C and the hang-up of the terminal that started it.
    _ = rustix::process::setsid();
    Some(match loompad_server::run(options, |daemon| announce(Ok(daemon))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            announce(Err(&problem));
            ExitCode::FAILURE
        }
    })
}

/// The daemon under systemd or launchd.
fn service(home: PathBuf) -> Option<ExitCode> {
    let options = options(home, loompad_client::modified(&this_program()?))?;
    let Err(problem) = loompad_server::run(options, |_| {}) else { return Some(ExitCode::SUCCESS) };
    ui::err().problem(&problem);
    // Another daemon serves this home. A failure would have the manager try for as long as it does.
    Some(if problem.code == Code::Conflict { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn options(home: PathBuf, built: Millis) -> Option<Options> {
    let tools = ["mcp", "--for-run", &home.to_string_lossy()].map(str::to_owned).into();
    Some(Options {
        home,
        tools: (env::current_exe().ok()?, tools),
        built,
        port: None,
        supervisor: (this_program()?, vec![SUPERVISE_COMMAND.into()]),
    })
}

fn announce(outcome: Result<&Daemon, &Problem>) {
    _ = writeln!(io::stdout(), "{}", serde_json::json!(outcome));
}

/// On Linux this stays the daemon's own version when an upgrade replaces the file.
fn this_program() -> Option<PathBuf> {
    if cfg!(target_os = "linux") { Some("/proc/self/exe".into()) } else { env::current_exe().ok() }
}
