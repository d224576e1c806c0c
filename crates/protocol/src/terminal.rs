//! Shells that the daemon keeps running, whether or not anyone looks.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::TerminalId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Terminal {
    pub id: TerminalId,
    /// The name of its shell's program.
    pub shell: String,
}

/// In characters. Each is from 2 to 500.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TerminalSize {
    pub rows: u16,
    pub columns: u16,
}

/// A text message from a terminal's WebSocket. Each binary one is output.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TerminalNews {
    /// Clear everything and take this size. The output that follows draws the screen afresh.
    Reset {
        size: TerminalSize,
    },
    Resized {
        size: TerminalSize,
    },
    /// The shell has ended. Its screen stays until the terminal is closed.
    Exited {
        status: u32,
    },
}

/// A text message to a terminal's WebSocket. Each binary one is input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum TerminalOrder {
    Resize {
        size: TerminalSize,
    },
    /// So many more bytes of output were drawn. The daemon sends no more while 256 kB are not.
    Drawn {
        bytes: usize,
    },
}
