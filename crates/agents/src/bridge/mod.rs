//! The trait that teaches Loom an IDE, whose agent it can watch and brief but not run.

mod devtools;

use loompad_protocol::Environment;
use serde_json::{Value, json};

pub use self::devtools::{DevToolsTarget, presence};
use crate::ToolServer;

/// One kind of IDE. Like an [`Adapter`](crate::Adapter), it does no I/O.
///
/// The baton goes only to a [`Session`](crate::Session), and a bridge cannot start one:
///
/// ```compile_fail,E0308
/// # use loompad_agents::{Bridge, Launch, Session, Supervisor};
/// fn run(supervisor: &Supervisor, bridge: &'static dyn Bridge, launch: Launch) {
///     Session::spawn(supervisor, bridge, launch);
/// }
/// ```
///
/// Most need only two methods:
///
/// ```
/// struct Quill;
///
/// impl loompad_agents::Bridge for Quill {
///     fn kind(&self) -> &'static str {
///         "quill"
///     }
///
///     fn mcp_place(&self) -> &'static str {
///         ".quill/mcp.json in the tree"
///     }
/// }
/// ```
pub trait Bridge: Sync {
    /// Its name in the config.
    fn kind(&self) -> &'static str;

    /// Where the user pastes [`Self::mcp_settings`], in words that can follow "Add this to".
    fn mcp_place(&self) -> &'static str;

    /// Settings with which its agent starts `server` with `env`.
    fn mcp_settings(&self, server: &ToolServer, env: &Environment) -> Value {
        let server = json!({ "command": server.program, "args": server.arguments, "env": env });
        json!({ "mcpServers": { ToolServer::NAME: server } })
    }

    /// Whether a person would call this a window or a panel. Only those are logged.
    fn shows(&self, target: &DevToolsTarget) -> bool {
        ["page", "webview"].contains(&target.kind.as_str())
            && !target.url.starts_with("devtools://")
    }
}

/// Every kind of bridge. The last fits any program that has a DevTools port.
pub fn bridges() -> &'static [&'static dyn Bridge] {
    &[
        &Stock {
            kind: "antigravity",
            mcp_place: "Antigravity's mcp_config.json (Manage MCP Servers, View raw config)",
        },
        &Stock { kind: "kiro", mcp_place: ".kiro/settings/mcp.json, in the tree or in your home" },
        &Stock { kind: "devtools", mcp_place: "the IDE's MCP settings" },
    ]
}

struct Stock {
    kind: &'static str,
    mcp_place: &'static str,
}

impl Bridge for Stock {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn mcp_place(&self) -> &'static str {
        self.mcp_place
    }
}
