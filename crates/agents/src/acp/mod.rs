//! Agents that speak version 1 of the Agent Client Protocol.
//!
//! One [`Client`] serves them all. What the protocol leaves open, a [`Profile`] fills in.

mod asks;
mod client;
mod commands;
mod failure;
mod gemini;
mod grok;
pub mod opencode;
mod profile;
mod replay;
mod settings;
mod tools;
mod transcript;
mod wire;

use loompad_protocol::{Code, Problem};

use self::client::Client;
pub(crate) use self::gemini::Gemini;
pub(crate) use self::grok::Grok;
pub(crate) use self::opencode::OpenCode;
use self::profile::Profile;
use crate::{Adapter, Dialogue, Invocation, Launch, Product};

/// Any ACP agent, run by a command from the user's config.
pub(crate) struct Generic;

impl Profile for Generic {}

impl Adapter for Generic {
    fn kind(&self) -> &'static str {
        "acp"
    }

    fn product(&self) -> Option<Product> {
        None
    }

    fn can_be_read_only(&self) -> bool {
        false
    }

    fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
        let invocation = if launch.read_only {
            Err(Problem::new(Code::Invalid, "Loom cannot enforce read-only mode on this agent")
                .hint("Use `--mode edit`, or another agent."))
        } else {
            Ok(Invocation::default())
        };
        Client::start(self, launch, invocation, |_, _| Ok(Box::new(Self)))
    }
}
