//! Drives coding agents' own programs, and ends what they start.
//!
//! An [`Adapter`] knows one agent's command line and wire protocol, and does no I/O. A [`Session`]
//! runs any adapter: it owns the process, the pipes, the deadlines and the clean-up. Nothing here
//! sees Loom's log.
//!
//! A [`Bridge`] is for an agent inside an IDE, which Loom can only watch and brief. The two traits
//! are Loom's SDK, and `docs/sdk.md` in its repository is the guide to them.

mod acp;
mod adapter;
mod advice;
mod bridge;
mod check;
pub mod claude;
pub mod codex;
mod errand;
mod framing;
mod meter;
mod native;
mod report;
mod retries;
mod rpc;
mod session;
mod supervision;
mod sync;
mod tagged;
mod version;

pub use acp::opencode;
pub use adapter::*;
pub use advice::outside_a_chat;
pub use bridge::{Bridge, DevToolsTarget, bridges, presence};
pub use check::Checker;
pub use errand::{Errand, Returned, errand_model};
pub use report::*;
pub use session::Session;
pub use supervision::{Loan, Supervisor, attend, supervise};

/// Every kind of agent that Loom can drive, in order of preference.
pub fn adapters() -> &'static [&'static dyn Adapter] {
    &[&claude::Claude, &codex::Codex, &acp::OpenCode, &acp::Gemini, &acp::Grok, &acp::Generic]
}
