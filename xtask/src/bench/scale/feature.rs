//! The rows of the table.

use clap::ValueEnum;

/// Each is headed by its doc comment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Feature {
    /// Open the chat, starting the daemon
    ColdOpen,
    /// Open the chat
    Open,
    /// Read its beginning
    OldEvents,
    /// Status
    Status,
    /// List the chats
    Chats,
    /// The board
    Board,
    /// Search
    Search,
    /// Go to a hit
    Hit,
    /// Preview a packet
    Packet,
    /// The ledger
    Ledger,
    /// Its topics
    Topics,
    /// Usage
    Usage,
    /// Pin
    Pin,
    /// Remember
    Remember,
    /// Find memories
    Recall,
    /// A turn
    Send,
    /// A turn after a handoff
    Handoff,
    /// A turn's diff
    Diff,
    /// Undo
    Undo,
    /// A route of two steps
    Route,
    /// Fork a short chat beside it
    Fork,
    /// Compare two agents in that
    Compare,
}

impl Feature {
    pub fn copies(self) -> bool {
        matches!(self, Self::Fork | Self::Compare)
    }

    pub fn heading(self) -> String {
        let value = self.to_possible_value();
        value.and_then(|it| it.get_help().map(ToString::to_string)).unwrap_or_default()
    }
}
