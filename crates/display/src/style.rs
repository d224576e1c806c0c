//! The palette. It uses the terminal's own colours, so that it suits any theme.

use anstyle::AnsiColor;
pub use anstyle::Style;

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = PLAIN.bold();
pub const DIM: Style = PLAIN.dimmed();

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// An agent at work.
pub const THREAD: Style = AnsiColor::Cyan.on_default();
/// The chat passing from one agent to another.
pub const SHUTTLE: Style = AnsiColor::Magenta.on_default();

pub const CODE: Style = AnsiColor::Cyan.on_default();
