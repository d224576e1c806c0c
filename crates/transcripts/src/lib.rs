//! Reads conversations that were held outside Loom: agents' own sessions, and files to import.
//!
//! A reader turns a [`Source`] into [`Entry`]s, a row at a time, so its memory does not follow the
//! size of the file. Nothing here sees Loom's log, or writes to what it reads.

mod claude;
mod codex;
mod entry;
mod format;
mod legacy;
mod opencode;
mod plain;
mod program;
mod prompt;
mod records;
mod rows;
mod source;
mod teller;
mod tools;

pub use entry::{Deed, Entry, File, Sink};
pub use format::{Contents, Format, identify};
pub use prompt::PROMPT_SIGNATURE;
pub use records::{Installation, Listed, Records, records_of};
pub use rows::Rows;
pub use source::Source;
pub use teller::Scope;

pub type Result<T> = std::result::Result<T, loompad_protocol::Problem>;
