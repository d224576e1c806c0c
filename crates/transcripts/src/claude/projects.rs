//! Claude Code's folder of sessions. It has no API for them outside its SDK.

use std::fs;
use std::path::{Path, PathBuf};

use rustix::process::{Pid, test_kill_process};
use serde::Deserialize;

use super::Row;
use super::user::Said;
use crate::prompt::is_looms;
use crate::source::modified;
use crate::teller::take;
use crate::{Format, Installation, Listed, Records, Result, Rows, Source};

/// A longer folder name is cut here, and a hash follows.
const NAME_LENGTH: usize = 200;

pub(crate) struct Projects(pub Installation);

/// What each running Claude Code says of itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Presence {
    pid: u32,
    session_id: String,
}

impl Records for Projects {
    fn format(&self) -> Format {
        Format::ClaudeCode
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let name = folder_name(&self.0.top);
        let is_near = |folder: &PathBuf| {
            folder.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(name.as_bytes()))
        };
        let files = self.within("projects").filter(is_near).flat_map(|folder| entries(&folder));
        Ok(files.filter_map(|file| self.describe(&file)).collect())
    }

    /// A session stays in the folder of the directory that it began in, wherever it is resumed.
    fn open(&self, session: &str) -> Result<Option<Source>> {
        let files = self.within("projects").map(|folder| folder.join(format!("{session}.jsonl")));
        let newest = files.filter_map(|file| Some((modified(&file)?, file))).max();
        newest.map(|(_, file)| Source::new(file.display(), &file)).transpose()
    }

    fn is_open_elsewhere(&self, id: &str, _: &Source, ours: &dyn Fn(u32) -> bool) -> bool {
        let notes =
            self.within("sessions").filter(|file| file.extension().is_some_and(|it| it == "json"));
        let mut running =
            notes.filter_map(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        running.any(|Presence { pid, session_id }| {
            let process = i32::try_from(pid).ok().and_then(Pid::from_raw);
            session_id == id
                && process.is_some_and(|it| test_kill_process(it).is_ok())
                && !ours(pid)
        })
    }
}

impl Projects {
    fn within(&self, folder: &str) -> impl Iterator<Item = PathBuf> {
        self.0
            .home("CLAUDE_CONFIG_DIR", ".claude")
            .into_iter()
            .flat_map(move |it| entries(&it.join(folder)))
    }

    /// Reads as far as the first prompt. A file that breaks before that is still listed, so that an
    /// older session is not taken for the last, and adopting it says what is wrong.
    fn describe(&self, file: &Path) -> Option<Listed> {
        let id = file.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned();
        let source = Source::new(&id, file).ok()?;
        let (mut rows, mut folder) = (Rows::open(&source).ok()?, None);
        while let Ok(row) = rows.read::<Row>() {
            let mut row = row?;
            if let (None, Some(cwd)) = (&folder, row.cwd.as_str()) {
                folder = Some(self.0.folder_of(cwd)?);
            }
            if row.r#type == "user" && row.is_users() {
                match Said::of(take(&mut row.message, "/content")) {
                    _ if is_looms(&row.uuid) => return None,
                    Said::Nothing | Said::LocalCommand(_) => {}
                    _ => break,
                }
            } else if row.r#type == "assistant" && row.is_sidechain != true {
                break;
            }
        }
        let is_at_top = || file.parent().is_some_and(|it| it.ends_with(folder_name(&self.0.top)));
        let folder = folder.or_else(|| is_at_top().then(PathBuf::new))?;
        Some(Listed { id, folder, title: None, updated: modified(file)? })
    }
}

/// How the name of the folder for `cwd` starts, as do those for its subfolders.
fn folder_name(cwd: &Path) -> String {
    let letter =
        |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    cwd.to_string_lossy().encode_utf16().take(NAME_LENGTH).map(letter).collect()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
