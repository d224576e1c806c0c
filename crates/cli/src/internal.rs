//! The two other processes that this binary can be: the daemon, and an agent's supervisor.

use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use loompad_client::DAEMON_COMMAND;
use loompad_protocol::{Daemon, NativeUi, Problem};
use loompad_server::Options;
use tokio::process::Child;

const SUPERVISE_COMMAND: &str = "__supervise";

/// Runs one of them to its end, if that is what the arguments ask for.
pub fn run() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    match arguments.next()?.to_str()? {
        SUPERVISE_COMMAND => Some(loompad_agents::supervise(arguments)),
        DAEMON_COMMAND => daemon(arguments),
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
    let tools = ["mcp", "--for-run", &home.to_string_lossy()].map(str::to_owned).into();
    let options = Options {
        home,
        tools: (env::current_exe().ok()?, tools),
        built: arguments.next()?.to_str()?.parse().ok()?,
        port: arguments.next().and_then(|port| port.to_str()?.parse().ok()),
        supervisor: (this_program()?, vec![SUPERVISE_COMMAND.into()]),
    };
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

fn announce(outcome: Result<&Daemon, &Problem>) {
    _ = writeln!(io::stdout(), "{}", serde_json::json!(outcome));
}

/// On Linux this stays the daemon's own version when an upgrade replaces the file.
fn this_program() -> Option<PathBuf> {
    if cfg!(target_os = "linux") { Some("/proc/self/exe".into()) } else { env::current_exe().ok() }
}
