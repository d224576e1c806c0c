//! Tells formats apart by their content.

use serde_json::Value;

use crate::rows::Rows;
use crate::{Result, Sink, Source, plain};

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
}

impl Format {
    pub fn read(self, source: &Source, sink: Sink) -> Result<()> {
        match self {
            Self::Plain => plain::read(source, sink),
        }
    }
}

pub fn identify(source: &Source) -> Result<Contents> {
    let mut rows = Rows::open(source)?.quietly();
    for number in 0..ROWS_TO_TELL {
        match rows.read::<Value>()? {
            Some(row) if row.get("loom_export").is_some() => return Ok(Contents::Export),
            Some(row) if plain::owns(&row) => return Ok(Contents::Conversation(Format::Plain)),
            Some(_) => {}
            None if number == 0 => return Err(source.invalid("it is empty")),
            None => break,
        }
    }
    Err(source.invalid("it is in no format that Loom knows"))
}
