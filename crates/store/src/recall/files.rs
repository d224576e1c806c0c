//! The `files` table: who changed which file last.

use std::ops::ControlFlow;

use loompad_protocol::{AgentId, Cause, Change as FileChange, EventId, TreeChange};
use rusqlite::params;

use super::history::UNSEEN;
use crate::derive::Change;
use crate::sql::{Json, Sql, json};
use crate::{Coverage, Result, Store};

/// An imported edit's input is taken for a path only up to this length.
const PATH_BYTES: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileState {
    pub path: String,
    /// `None` for the user, another chat or another program.
    pub author: Option<AgentId>,
    pub change: FileChange,
    pub event: EventId,
}

impl Store {
    /// Shows `visit` the changes that `coverage` lacks, newest first, until it breaks.
    pub fn visit_files(
        &self,
        coverage: Coverage,
        mut visit: impl FnMut(FileState) -> ControlFlow<()>,
    ) -> Result<()> {
        let sql = format!("SELECT * FROM files AS item WHERE {UNSEEN} ORDER BY position DESC");
        self.visit_rows(&sql, coverage, |row| {
            let author: String = row.get("author")?;
            Ok(visit(FileState {
                path: row.get("path")?,
                author: (!author.is_empty()).then_some(AgentId(author)),
                change: json(row, "change")?,
                event: EventId(row.get("position")?),
            }))
        })
    }
}

pub(super) fn note(change: &Change, path: &str, by: Option<&str>, how: FileChange) -> Result<()> {
    change.db.run(
        "REPLACE INTO files (chat, path, author, position, run, change) VALUES (?, ?, ?, ?, ?, ?)",
        params![change.chat, path, by.unwrap_or(""), change.id, by.and(change.run), Json(how)],
    )
}

pub(super) fn note_imported(change: &Change, input: &str) -> Result<()> {
    let is_path = (1..PATH_BYTES).contains(&input.len()) && !input.contains(['\n', '{']);
    let author = change.agent.unwrap_or("an agent");
    if is_path { note(change, input, Some(author), FileChange::Modified) } else { Ok(()) }
}

/// Returns whether it tells of more than the run's own edits did. A run's change is logged at its
/// end, and must not make the tests that followed those edits look stale.
pub(super) fn note_tree(change: &Change, tree: &TreeChange) -> Result<bool> {
    let is_by_agent = matches!(tree.cause, Cause::Run | Cause::Pick { .. });
    let mut is_news = tree.more > 0;
    for file in &tree.files {
        let author = change.agent.filter(|_| is_by_agent && !file.unexplained);
        let edited = change.db.value::<bool>(
            "SELECT 1 FROM files WHERE chat = ? AND path = ? AND author = ? AND run = ?",
            params![change.chat, file.path, author, change.run],
        )?;
        is_news |= edited.is_none();
        note(change, &file.path, author, file.change)?;
    }
    Ok(is_news)
}
