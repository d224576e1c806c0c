//! The palette. Most states use the terminal's own colours, so that they suit any theme.

pub use anstyle::Style;
use anstyle::{Ansi256Color, AnsiColor};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = PLAIN.bold();
pub const DIM: Style = PLAIN.dimmed();

pub const GOOD: Style = AnsiColor::Green.on_default();
/// Many terminals' own yellow cannot be read on white.
pub const WARN: Style = Ansi256Color(136).on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// An agent at work.
pub const THREAD: Style = AnsiColor::Cyan.on_default();
/// The chat passing from one agent to another.
pub const SHUTTLE: Style = AnsiColor::Magenta.on_default();

pub const CODE: Style = AnsiColor::Cyan.on_default();

// These name agents and colour code. Each has a contrast of at least 3.3 on black and on white.
pub const ORANGE: Style = Ansi256Color(166).on_default();
pub const BLUE: Style = Ansi256Color(32).on_default();
pub const MOSS: Style = Ansi256Color(64).on_default();
pub const VIOLET: Style = Ansi256Color(99).on_default();
pub const TEAL: Style = Ansi256Color(30).on_default();
pub const ROSE: Style = Ansi256Color(168).on_default();

/// An agent's own colour. No two of the stock agents share one.
pub fn hue(agent: &str) -> Style {
    const STOCK: [&str; 5] = ["claude", "codex", "opencode", "gemini", "grok"];
    const HUES: [Style; 6] = [ORANGE, BLUE, MOSS, VIOLET, ROSE, TEAL];
    let by_letters = || agent.bytes().map(usize::from).sum::<usize>() % HUES.len();
    HUES[STOCK.iter().position(|name| *name == agent).unwrap_or_else(by_letters)]
}
