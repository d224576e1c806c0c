//! Decides who runs next, and records what happens.
//!
//! The [`Engine`] holds the projects of one `LOOM_HOME`. Each open project is an actor on a thread
//! of its own, which owns that project's store and agents; see [`ProjectHandle`].

mod authority;
mod board;
mod brief;
mod claims;
mod config;
mod engine;
mod environment;
mod footprint;
mod helper;
mod host;
mod input;
mod instructions;
mod notify;
mod project;
mod registry;
mod roster;
mod route;
mod schedule;
mod staleness;
mod terminals;

pub use authority::Authority;
pub use engine::Engine;
pub use environment::{find_program, output_of};
pub use host::{Host, LOG_FOLDER, now, random_hex, write_private_file};
pub use input::check_name;
pub use loompad_agents::{Supervisor, ToolServer};
pub use loompad_workspace::{Keyboard, Update, Viewer};
pub use notify::Bulletin;
pub use project::{Later, ProjectActor, ProjectHandle, Subscription, Workbench};
pub use terminals::Terminals;

pub type Result<T> = std::result::Result<T, loompad_protocol::Problem>;
