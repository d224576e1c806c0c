//! Tells formats apart by their content.

use serde_json::Value;

use crate::{Result, Rows, Scope, Sink, Source, claude, codex, legacy, opencode, plain};

/// How many rows may pass before one shows the format. Agents add new kinds of rows often.
const ROWS_TO_TELL: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Conversation(Format),
    /// Loom's own export, whose events are not for this crate to read.
    Export,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Plain,
    ClaudeCode,
    Codex,
    OpenCode,
    /// The TypeScript Loom's `log.db`.
    LegacyDatabase,
    /// The same events as JSON Lines.
    LegacyLines,
}

impl Format {
    /// `scope` matters only to an agent's own session.
    pub fn read(self, source: &Source, scope: &Scope, sink: Sink) -> Result<()> {
        match self {
            Self::Plain => plain::read(source, sink),
            Self::ClaudeCode => claude::read(source, scope, sink),
            Self::Codex => codex::read(source, scope, sink),
            Self::OpenCode => opencode::read(source, scope, sink),
            Self::LegacyDatabase => legacy::read_database(source, sink),
            Self::LegacyLines => legacy::read_lines(source, sink),
        }
    }

    fn of_row(row: &Value) -> Option<Self> {
        let has = |key| row.get(key).is_some();
        if has("kind") && has("payload") {
            Some(Self::LegacyLines)
        } else if codex::is_header(row) {
            Some(Self::Codex)
        } else if has("type") && (has("parentUuid") || row["message"].is_object()) {
            Some(Self::ClaudeCode)
        } else {
            plain::owns(row).then_some(Self::Plain)
        }
    }
}

pub fn identify(source: &Source) -> Result<Contents> {
    if source.starts_with(b"SQLite format 3\0")? {
        return Ok(Contents::Conversation(Format::LegacyDatabase));
    }
    let mut rows = Rows::open(source)?.quietly();
    if rows.is_wrapped() {
        return Ok(Contents::Conversation(Format::OpenCode));
    }
    for number in 0..ROWS_TO_TELL {
        let Some(row) = rows.read::<Value>()? else {
            if number == 0 {
                return Err(source.invalid("it has no whole row"));
            }
            break;
        };
        if row.get("loom_export").is_some() {
            return Ok(Contents::Export);
        } else if let Some(format) = Format::of_row(&row) {
            return Ok(Contents::Conversation(format));
        }
    }
    Err(source.invalid("it is in no format that Loom knows"))
}
