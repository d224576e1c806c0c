//! What Loom tells an agent of a chat that it has not seen.
//!
//! Everything here is a plain function of the store and its arguments: no async, no processes and
//! no clock.

pub mod helper;
mod ledger;
mod markdown;
pub mod memory;
mod omissions;
mod packet;
mod search;

pub use ledger::{check_edit, ledger, topics};
pub use markdown::MarkdownWriter;
pub use omissions::{Pinning, omissions, pinning};
pub use packet::{
    Briefing, Budget, Instructions, MemoryNews, Recipient, assemble, describe, describe_memory,
    describe_pins, read_verdict,
};
pub use search::search;
