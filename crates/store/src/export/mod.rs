//! Loom's own export: JSON Lines, from a header to a line that says it is the end.
//!
//! Each line has a checksum that also covers the one before it, so a line that was changed, moved
//! or removed is found where that happened. A checksum is of the line's value, not of its bytes, so
//! the file can be saved with other line ends, spacing or key order.

mod admission;
mod read;
mod renumber;
mod write;

use loompad_protocol::{ChatId, Event};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

pub use self::read::{Destination, ExportReader, Loaded};
pub use self::write::Export;
use crate::Result;

/// The key of the first line, whose value is the format's version.
pub const EXPORT_KEY: &str = "loom_export";

const VERSION: u64 = 1;
const CHECKSUM_KEY: &str = "sha256";

#[derive(Serialize)]
struct Header<'a> {
    loom_export: u64,
    project: &'a str,
    chat: Option<ChatId>,
}

/// Any line after the header.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    /// Whole, however large.
    Event(Box<Event>),
    /// The next part of a file that an earlier message names.
    Attachment {
        hash: String,
        name: String,
        base64: String,
    },
    End {
        events: u64,
    },
}

#[derive(Default)]
struct Checksums {
    last: String,
}

impl Checksums {
    /// That of the next line, given without its own.
    fn next(&mut self, line: &mut Value) -> &str {
        line.sort_all_objects();
        drop_empty_fractions(line);
        let digest = Sha256::new().chain_update(&self.last).chain_update(line.to_string());
        self.last = hex::encode(digest.finalize());
        &self.last
    }

    fn write(&mut self, line: &impl Serialize, text: &mut String) -> Result<()> {
        let json = serde_json::to_string(line)?;
        // From the text, as a reader has it: an `f32` is another number once it is read back.
        let checksum = self.next(&mut serde_json::from_str(&json)?);
        let fields = &json[..json.len() - 1];
        text.extend([fields, ",\"", CHECKSUM_KEY, "\":\"", checksum, "\"}\n"]);
        Ok(())
    }
}

/// JavaScript and jq write 1.0 as 1, and data frames write 1 as 1.0.
fn drop_empty_fractions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_empty_fractions),
        Value::Object(fields) => fields.values_mut().for_each(drop_empty_fractions),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|it| *it == (*it as i64) as f64) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}
