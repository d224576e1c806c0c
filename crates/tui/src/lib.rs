//! The terminal UI. It is a client of the daemon, and holds no rules of its own.
//!
//! The [`app`] takes [`input`]s, gives [`effect`]s and draws into a buffer, all without I/O. The
//! [`runtime`] owns the terminal and the connections. One table, in [`actions`], feeds the keys,
//! the slash commands, the palette and the help.

mod actions;
mod advice;
mod app;
mod composer;
mod effect;
mod input;
mod intent;
mod runtime;
mod scene;
#[cfg(test)]
mod tests;
mod thread;
mod views;
mod widgets;

pub use runtime::{Farewell, Options, run};
