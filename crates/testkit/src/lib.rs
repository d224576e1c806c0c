//! Runs the real coding agents without an account or a network.
//!
//! A [`Sandbox`] is a scratch home and repository whose agents all talk to one scripted [`Model`].
//! A test scripts the model's [`Reply`]s, drives an agent, and asserts on each [`Request`] that
//! reached the model. Whatever goes wrong here panics, because the caller is a test.

mod agent;
pub mod browser;
mod certificate;
pub mod chaos;
mod gateway;
pub mod github;
mod loom;
mod loopback;
mod mcp_client;
mod misbehaving;
mod model;
pub mod namespaces;
pub mod pinned;
pub mod push_service;
mod sandbox;
mod scratch;
mod servant;
mod settings;
pub mod tailscale;
mod terminal;
mod wait;

pub use agent::Agent;
pub use gateway::Refusal;
pub use loom::{Loom, Ran, Watch};
pub use mcp_client::McpClient;
pub use misbehaving::misbehaving_agent;
pub use model::{Failure, Gate, Model, Reply, Request};
pub use sandbox::Sandbox;
pub use terminal::Terminal;
pub use wait::{PATIENCE, is_running, wait_until};
