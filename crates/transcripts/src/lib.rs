//! Reads conversations that were held outside Loom: agents' own sessions, and files to import.
//!
//! A reader turns a [`Source`] into [`Entry`]s, a row at a time, so its memory does not follow the
//! size of the file. Nothing here sees Loom's log, or writes to what it reads.

mod entry;
mod format;
mod plain;
mod rows;
mod source;

pub use entry::{Deed, Entry, File, Sink};
pub use format::{Contents, Format, identify};
pub use rows::Rows;
pub use source::Source;

pub type Result<T> = std::result::Result<T, loompad_protocol::Problem>;
