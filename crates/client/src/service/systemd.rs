//! A systemd user unit.

use std::env;
use std::path::{Path, PathBuf};

use loompad_protocol::{Code, Problem};

use super::manager::{Job, Manager, run, user_id};
use crate::Result;

const UNREACHABLE: &str = "This needs systemd's user manager, so log in as yourself and not through \
    `su` or `sudo`. Without a service, any `loom` command starts the daemon.";

pub struct Systemd {
    name: String,
    file: PathBuf,
}

impl Systemd {
    pub fn new(id: &str, home: &Path) -> Self {
        let config = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        let config = config.filter(|it| it.is_absolute()).unwrap_or_else(|| home.join(".config"));
        let name = format!("loom-{id}.service");
        Self { file: config.join("systemd/user").join(&name), name }
    }
}

impl Manager for Systemd {
    fn name(&self) -> &str {
        &self.name
    }

    fn file(&self) -> &Path {
        &self.file
    }

    fn define(&self, Job { command, env }: &Job) -> Result<String> {
        let program = &command[0];
        if program.contains(['"', '\'', '\\']) {
            let message = format!("systemd cannot run {program}, for its quote or backslash");
            let hint = "Copy `loom` to a folder with a plainer name, and install from there.";
            return Err(Problem::new(Code::Invalid, message).hint(hint));
        }
        // The colon keeps `$` from being read as a variable.
        let words = [format!(":{program}")].into_iter().chain(command[1..].iter().cloned());
        let command = words.map(|word| quote(&word)).collect::<Vec<_>>().join(" ");
        let env = env.iter().map(|(name, value)| quote(&format!("{name}={value}")));
        let env: String = env.map(|assignment| format!("Environment={assignment}\n")).collect();
        Ok(format!(
            "\
# Written by `loom service install`, and again each time that it is run.
[Unit]
Description=Loom's daemon

[Service]
ExecStart={command}
{env}\
Restart=on-failure
RestartSec=1
# It could not start, and said why. Another try would end the same.
RestartPreventExitStatus=1
# The daemon ends its agents itself, and records that it did.
KillMode=mixed
# An agent's command that runs out of memory must not take the daemon along.
OOMPolicy=continue

[Install]
WantedBy=default.target
"
        ))
    }

    fn register(&self, _: bool) -> Result<()> {
        systemctl(&["daemon-reload"])?;
        // Lifts the limit on starts that failures have reached. It fails if there were none.
        _ = systemctl(&["reset-failed", &self.name]);
        systemctl(&["enable", &self.name]).map(drop)
    }

    fn start(&self) -> Result<()> {
        systemctl(&["start", &self.name]).map(drop)
    }

    fn pid(&self) -> Result<Option<u32>> {
        let pid = systemctl(&["show", "--property=MainPID", "--value", &self.name])?;
        Ok(pid.trim().parse().ok().filter(|&pid| pid != 0))
    }

    fn deregister(&self) -> Result<()> {
        systemctl(&["disable", "--now", &self.name]).map(drop)
    }

    fn forget(&self) -> Result<()> {
        systemctl(&["daemon-reload"]).map(drop)
    }

    fn lingers(&self) -> Option<bool> {
        let user = user_id().to_string();
        let answer = run("loginctl", &["show-user", &user, "--property=Linger", "--value"], "");
        answer.ok().map(|answer| answer.trim() == "yes")
    }

    fn advice(&self) -> String {
        format!("See `systemctl --user status {}`.", self.name)
    }
}

fn systemctl(arguments: &[&str]) -> Result<String> {
    run("systemctl", &[&["--user"], arguments].concat(), UNREACHABLE)
}

/// One word of a unit. `%` begins a specifier even between quotes.
fn quote(word: &str) -> String {
    format!("\"{}\"", word.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
