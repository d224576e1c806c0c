//! How large each input may be. Past a limit, the request is refused and nothing is stored.
//! `docs/limits.md` states them for users.

/// The text of one message or pin, in bytes. Codex takes at most 1,048,576 characters a turn.
pub const MESSAGE_BYTES: usize = 1_000_000;

/// A chat's title, a device's name, a model's name or a request id, in bytes.
pub const NAME_BYTES: usize = 200;

/// Requests of one project that wait or run. Each turn of the scheduler reads them all.
pub const OPEN_REQUESTS: usize = 500;

/// Agents that one request or route names to fall back on.
pub const FALLBACKS: usize = 20;

/// A config file or an instruction file, in bytes.
pub const SETUP_FILE_BYTES: usize = 1_000_000;

/// A call's path and query once they are encoded, in bytes. HTTP libraries take no more.
pub const URL_BYTES: usize = 65_534;

/// A call's URL and headers over TCP, in bytes.
pub const HEAD_BYTES: usize = 100_000;

/// How long a TCP connection may take to send them, from its start or its last answer.
pub const HEAD_TIME: std::time::Duration = std::time::Duration::from_secs(10);

/// Connections that were let in, over TCP or over the Unix socket. As many more may wait for that.
pub const CONNECTIONS: usize = 1_000;

/// Projects of one `LOOM_HOME`.
pub const PROJECTS: usize = 1_000;

/// Chats of one project.
pub const CHATS: usize = 100_000;

/// Pins of one chat, those of its ledger included.
pub const PINS: usize = 1_000;

/// Memories of one project that are neither forgotten nor superseded.
pub const MEMORIES: usize = 200_000;

/// Devices that hold a token.
pub const DEVICES: usize = 500;

/// Pairings that can still be used.
pub const OPEN_PAIRINGS: usize = 100;

/// A file to import or a session to adopt, in bytes.
pub const IMPORT_BYTES: u64 = 16_000_000_000;

/// One row of it, in bytes. A row holds its images and documents, of which providers take 32 MB.
pub const IMPORT_ROW_BYTES: usize = 128_000_000;

/// The text of one memory, or its evidence, in bytes.
pub const MEMORY_BYTES: usize = 2_000;

/// A file of memories to add, in bytes.
pub const MEMORY_IMPORT_BYTES: usize = 16_000_000;

/// Memories that one call adds or names.
pub const MEMORIES_AT_ONCE: usize = 100_000;

/// Entities that are named for one memory.
pub const MEMORY_ENTITIES: usize = 20;

/// Steps of one route, its checks included.
pub const ROUTE_STEPS: usize = 20;

/// How often a route may send work back, and how many turns `auto` may take.
pub const ROUTE_LIMIT: u32 = 30;

/// One step's instruction or command, in bytes.
pub const INSTRUCTION_BYTES: usize = 8_000;

/// Events in one page of the log.
pub const PAGE_EVENTS: usize = 1_000;

/// One attachment, in bytes.
pub const ATTACHMENT_BYTES: usize = 50_000_000;

/// Attachments of one message.
pub const ATTACHMENTS: usize = 20;

/// Candidates of one comparison.
pub const CANDIDATES: usize = 6;

/// A file that is shown or searched, or its diff against the last commit, in bytes.
pub const VIEWED_BYTES: usize = 2_000_000;

/// Entries of one folder, or files in a tree's git status.
pub const LISTED_FILES: usize = 2_000;

/// A search of a tree's text or of GitHub, in bytes.
pub const QUERY_BYTES: usize = 1_000;

/// Terminals of one daemon.
pub const TERMINALS: usize = 16;

/// A terminal's rows or columns.
pub const TERMINAL_SIDE: std::ops::RangeInclusive<u16> = 2..=500;

/// Lines above a terminal's screen that a new viewer gets.
pub const TERMINAL_SCROLLBACK: usize = 1_000;

/// One message of input to a terminal, in bytes.
pub const KEYS_BYTES: usize = 16_384;

/// When an imported event can be, or a memory expire: up to the year 9000, since dates end in 9999.
pub const TIMES: std::ops::Range<crate::Millis> = 0..221_845_392_000_000;
