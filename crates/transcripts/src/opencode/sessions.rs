//! OpenCode's sessions, through its command line.

use std::io;
use std::sync::OnceLock;

use serde::Deserialize;
use tempfile::NamedTempFile;

use super::Message;
use crate::program::{Program, failed};
use crate::teller::millis;
use crate::{Format, Installation, Listed, Records, Result, Rows, Source};

pub(crate) struct Sessions {
    agent: Installation,
    is_version_1: OnceLock<Result<bool>>,
}

#[derive(Deserialize)]
struct Session {
    id: String,
    updated: i64,
    directory: String,
}

impl Records for Sessions {
    fn format(&self) -> Format {
        Format::OpenCode
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let list = ["session", "list", "--format=json", "--max-count=1000"];
        let printed = io::read_to_string(self.run(&list, &list)?).map_err(failed)?;
        // Version 1 prints nothing where there are none.
        let printed = Some(printed.trim()).filter(|it| !it.is_empty()).unwrap_or("[]");
        let sessions: Vec<Session> = serde_json::from_str(printed).map_err(failed)?;
        let listed = sessions.into_iter().filter_map(|Session { id, updated, directory }| {
            Some(Listed { id, folder: self.agent.folder_of(&directory)?, title: None, updated })
        });
        Ok(listed.collect())
    }

    fn open(&self, session: &str) -> Result<Option<Source>> {
        match self.run(&["export", session], &["session", "export", session]) {
            Ok(export) => {
                Source::temporary(format!("OpenCode's session {session}"), export).map(Some)
            }
            Err(problem) if problem.message.to_lowercase().contains("session not found") => {
                Ok(None)
            }
            Err(problem) => Err(problem),
        }
    }

    fn began_in_loom(&self, session: &Source) -> Result<bool> {
        let mut rows = Rows::open(session)?.quietly();
        while let Some(mut row) = rows.read()? {
            if let Some(first) = Message::of(&mut row).filter(|message| message.kind == "user") {
                return Ok(first.is_looms());
            }
        }
        Ok(false)
    }

    /// OpenCode keeps no note of who has a session open, but it shows one that is in mid-turn.
    fn is_open_elsewhere(&self, _: &str, session: &Source, _: &dyn Fn(u32) -> bool) -> bool {
        let Ok(mut rows) = Rows::open(session).map(Rows::quietly) else { return false };
        let (mut is_looms, mut is_writing, mut is_busy) = (false, false, false);
        while let Ok(Some(mut row)) = rows.read() {
            match Message::of(&mut row) {
                Some(message) if message.begins_turn() => {
                    (is_looms, is_writing) = (message.is_looms(), false);
                }
                Some(message) if message.kind == "assistant" => {
                    is_writing = message.info["time"]["completed"].is_null();
                }
                Some(_) => {}
                // Version 2 exports no message that is still being written.
                None => is_busy |= millis(&row["time"]["busy"]) > millis(&row["time"]["idle"]),
            }
        }
        (is_writing || is_busy) && !is_looms
    }

    fn is_slow(&self) -> bool {
        true
    }
}

impl Sessions {
    pub fn new(agent: Installation) -> Self {
        Self { agent, is_version_1: OnceLock::new() }
    }

    fn run(&self, version_1: &[&str], version_2: &[&str]) -> Result<NamedTempFile> {
        let is_version_1 = self.is_version_1.get_or_init(|| {
            let version = io::read_to_string(Program::output(&self.agent, &["--version"])?);
            Ok(version.map_err(failed)?.starts_with("1."))
        });
        if is_version_1.clone()? {
            return Program::output(&self.agent, version_1);
        }
        // Without the flag it starts a shared service, which outlives the command.
        Program::output(&self.agent, &[version_2, &["--standalone"]].concat())
    }
}
