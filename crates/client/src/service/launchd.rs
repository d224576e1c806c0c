//! A launchd agent.

use std::path::{Path, PathBuf};

use super::manager::{Job, Manager, run, user_id};
use crate::Result;

const UNREACHABLE: &str = "This needs you to be logged in at the Mac's own screen. Without a \
    service, any `loom` command starts the daemon.";

pub struct Launchd {
    label: String,
    file: PathBuf,
    /// The user's login session.
    domain: String,
    /// The service in that domain.
    target: String,
}

impl Launchd {
    pub fn new(id: &str, home: &Path) -> Self {
        let (label, domain) = (format!("dev.loompad.loom-{id}"), format!("gui/{}", user_id()));
        let file = home.join(format!("Library/LaunchAgents/{label}.plist"));
        Self { target: format!("{domain}/{label}"), label, file, domain }
    }

    fn is_loaded(&self) -> bool {
        launchctl(&["print", &self.target]).is_ok()
    }
}

impl Manager for Launchd {
    fn name(&self) -> &str {
        &self.label
    }

    fn file(&self) -> &Path {
        &self.file
    }

    fn define(&self, Job { command, env }: &Job) -> Result<String> {
        let label = &self.label;
        let command: String =
            command.iter().map(|word| format!("    {}\n", string(word))).collect();
        let env =
            env.iter().map(|(name, value)| format!("    <key>{name}</key>{}\n", string(value)));
        let env: String = env.collect();
        // Any other type of process has its processor and disk throttled, and so would the agents.
        Ok(format!(
            r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by `loom service install`, and again each time that it is run. -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{label}</string>
  <key>ProgramArguments</key>
  <array>
{command}  </array>
  <key>EnvironmentVariables</key>
  <dict>
{env}  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
        ))
    }

    fn register(&self, is_busy: bool) -> Result<()> {
        launchctl(&["enable", &self.target])?;
        // The file is read only when it is loaded, and unloading ends the daemon.
        if is_busy && self.pid()?.is_some() {
            return Ok(());
        }
        self.deregister()?;
        launchctl(&["bootstrap", &self.domain, &self.file.to_string_lossy()]).map(drop)
    }

    fn start(&self) -> Result<()> {
        launchctl(&["kickstart", &self.target]).map(drop)
    }

    /// Apple documents the columns of `list`, and warns against reading what `print` prints.
    fn pid(&self) -> Result<Option<u32>> {
        launchctl(&["print", &self.domain])?;
        Ok(launchctl(&["list"])?.lines().find_map(|row| {
            let (pid, rest) = row.split_once(char::is_whitespace)?;
            rest.ends_with(&self.label).then(|| pid.parse().ok())?
        }))
    }

    fn deregister(&self) -> Result<()> {
        if self.is_loaded() { launchctl(&["bootout", &self.target]).map(drop) } else { Ok(()) }
    }

    fn advice(&self) -> String {
        format!("See `launchctl print {}`.", self.target)
    }
}

fn launchctl(arguments: &[&str]) -> Result<String> {
    run("launchctl", arguments, UNREACHABLE)
}

fn string(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<string>{text}</string>")
}
