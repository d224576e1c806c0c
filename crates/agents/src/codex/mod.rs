//! Codex, over the JSON-RPC of its `app-server`.

mod asks;
mod commands;
mod dialogue;
mod errand;
mod failure;
mod handshake;
mod input;
mod items;
mod policy;
mod record;
mod speech;
mod usage;
mod wire;

use self::dialogue::CodexDialogue;
pub use self::items::{mcp_name, unwrap_shell};
use crate::{Adapter, Dialogue, Invocation, Launch, Product, SignInCheck, ToolServer};

pub struct Codex;

const PRODUCT: Product = Product {
    name: "Codex",
    program: "codex",
    install: "npm install -g @openai/codex",
    sign_in: "codex login",
    // The app server takes no key from its environment, unless the user's config names one.
    billing: &[],
    tested: &["0.177.4"],
};

impl Adapter for Codex {
    fn kind(&self) -> &'static str {
        "codex"
    }

    fn instruction_files(&self) -> &'static [&'static [&'static str]] {
        &[&["AGENTS.md", "AGENTS.override.md"]]
    }

    fn product(&self) -> Option<Product> {
        Some(PRODUCT)
    }

    fn command_marker(&self) -> Option<&'static str> {
        Some("CODEX_THREAD_ID")
    }

    /// `codex login status` knows nothing of a provider that needs no login.
    fn sign_in_check(&self, _: &Launch) -> Option<SignInCheck> {
        Some(SignInCheck::Handshake)
    }

    fn cheap_family(&self) -> Option<&'static str> {
        Some("luna")
    }

    fn has_native_ui(&self) -> bool {
        true
    }

    fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
        let invocation = Invocation { arguments: vec!["app-server".to_owned()], env: Vec::new() };
        (invocation, Box::new(CodexDialogue::new(launch)))
    }
}

/// Without `--no-daemon`, the work would be done by a shared server that outlives the UI.
fn native_ui(launch: &Launch, thread: &str) -> Invocation {
    let mut arguments = ["resume", "--no-daemon", thread].map(str::to_owned).to_vec();
    for (key, value) in launch.tools.iter().flat_map(policy::tool_server) {
        arguments.push(format!("--config=mcp_servers.{}.{key}={value}", ToolServer::NAME));
    }
    Invocation { arguments, env: Vec::new() }
}
