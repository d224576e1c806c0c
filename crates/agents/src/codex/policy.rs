//! Loom's modes as Codex's sandbox and approval settings, laid over the user's own.
//!
//! A thread remembers the settings of its last turn, also across processes. So the user's are read
//! from their config, and every turn states all of its own.

use std::collections::BTreeMap;
use std::iter;
use std::path::{Component, Path, PathBuf};

use loompad_protocol::Mode;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Launch, ToolServer};

const READ_ONLY_PROFILE: &str = "loom-read-only";

/// How long a start may wait for Loom's MCP server.
const TOOL_SERVER_SECONDS: u32 = 5;

/// Folders that Codex's sandbox keeps read-only, since what is in them gets run outside it.
const PROTECTED: [&str; 3] = [".git", ".codex", ".agents"];

/// The user's settings, as `config/read` gives them.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub model: Option<String>,
    pub model_reasoning_effort: Option<String>,
    pub model_reasoning_summary: Option<String>,
    approval_policy: Value,
    sandbox_mode: Option<String>,
    sandbox_workspace_write: Option<WorkspaceWrite>,
    default_permissions: Option<String>,
    permissions: Value,
    projects: Value,
    mcp_servers: BTreeMap<String, Value>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct WorkspaceWrite {
    writable_roots: Vec<PathBuf>,
    network_access: bool,
    exclude_tmpdir_env_var: bool,
    exclude_slash_tmp: bool,
}

enum Sandbox<'a> {
    ReadOnly,
    Workspace,
    Off,
    /// A permission profile that the user defined.
    Profile(&'a str),
}

impl Config {
    /// The parameters for starting or resuming a thread. They never name a folder or a writable
    /// sandbox, for then Codex would mark the project as trusted in the user's config.
    pub fn thread_params(&self, launch: &Launch) -> Value {
        // An open goal makes Codex start turns of its own, when another agent may hold the baton.
        let mut config = json!({ "features.goals": false, "mcp_servers": self.servers(launch) });
        if !launch.read_only {
            // Each turn replaces this. Without it, a thread that last ran under Loom's read-only
            // profile would refuse to resume.
            return json!({ "config": config, "sandbox": "read-only" });
        }
        // Apps and plugins bring MCP servers of their own.
        config["features.apps"] = false.into();
        config["features.plugins"] = false.into();
        config["permissions"][READ_ONLY_PROFILE] =
            json!({ "extends": ":read-only", "filesystem": self.unreadable() });
        json!({ "config": config, "permissions": READ_ONLY_PROFILE, "approvalPolicy": "never" })
    }

    pub fn turn_params(&self, launch: &Launch, mode: Mode) -> Value {
        if launch.read_only {
            return json!({ "approvalPolicy": "never" });
        }
        let (sandbox, approvals) = match mode {
            Mode::Full => (Sandbox::Off, "on-request".into()),
            Mode::Edit | Mode::ReadOnly => (self.sandbox(), self.approvals(&launch.tree)),
        };
        let policy = match sandbox {
            Sandbox::Profile(name) => {
                let roots = [&launch.tree];
                return json!({
                    "approvalPolicy": approvals, "permissions": name, "runtimeWorkspaceRoots": roots,
                });
            }
            Sandbox::ReadOnly => json!({ "type": "readOnly" }),
            Sandbox::Off => json!({ "type": "dangerFullAccess" }),
            Sandbox::Workspace => {
                let mut own = self.sandbox_workspace_write.clone().unwrap_or_default();
                own.writable_roots.push(launch.tree.clone());
                json!({
                    "type": "workspaceWrite",
                    "writableRoots": own.writable_roots,
                    "networkAccess": own.network_access,
                    "excludeTmpdirEnvVar": own.exclude_tmpdir_env_var,
                    "excludeSlashTmp": own.exclude_slash_tmp,
                })
            }
        };
        json!({ "approvalPolicy": approvals, "sandboxPolicy": policy })
    }

    /// Whether an edit that Codex asks about goes ahead unasked. A Codex that asks before every
    /// command also asks before every edit, and has no setting for one without the other.
    pub fn lets_edit(&self, launch: &Launch, path: &Path) -> bool {
        // A profile may protect any path, and only Codex knows which.
        let decides = !launch.read_only && !matches!(self.sandbox(), Sandbox::Profile(_));
        decides && is_ordinary_file_of(&launch.tree, path)
    }

    /// Changes to the user's MCP servers. These run outside the sandbox, even a read-only one.
    fn servers(&self, launch: &Launch) -> Map<String, Value> {
        let blocked = self.mcp_servers.keys().filter(|_| launch.read_only);
        let server = |tools| (ToolServer::NAME.to_owned(), Value::from_iter(tool_server(tools)));
        let ours = launch.tools.iter().map(server);
        blocked.map(|name| (name.clone(), json!({ "enabled": false }))).chain(ours).collect()
    }

    fn sandbox(&self) -> Sandbox<'_> {
        match self.default_permissions.as_deref().or(self.sandbox_mode.as_deref()) {
            None | Some("workspace-write" | ":workspace") => Sandbox::Workspace,
            Some("read-only" | ":read-only") => Sandbox::ReadOnly,
            Some("danger-full-access" | ":danger-full-access") => Sandbox::Off,
            Some(profile) => Sandbox::Profile(profile),
        }
    }

    /// `untrusted` asks before every command that the user's rules do not allow.
    fn approvals(&self, tree: &Path) -> Value {
        // Codex asks only to leave its sandbox, so without one it never does.
        let never_asks = self.approval_policy == "never" || matches!(self.sandbox(), Sandbox::Off);
        let distrusted = self.projects[&*tree.to_string_lossy()]["trust_level"] == "untrusted";
        match &self.approval_policy {
            _ if never_asks => "untrusted".into(),
            Value::Null if distrusted => "untrusted".into(),
            Value::Null => "on-request".into(),
            own => own.clone(),
        }
    }

    /// The paths that the user's profile hides, and one more. A command that the user's rules
    /// allow runs outside the sandbox, even a read-only one, unless the sandbox hides something.
    fn unreadable(&self) -> Map<String, Value> {
        let profile = |name: &str| self.permissions.get(name);
        let own = self.default_permissions.as_deref().and_then(profile);
        iter::successors(own, |child| profile(child["extends"].as_str()?))
            .take(self.permissions.as_object().map_or(0, Map::len))
            .flat_map(|profile| denials(&profile["filesystem"]))
            .chain([("/nonexistent-loom".to_owned(), "deny".into())])
            .collect()
    }
}

/// The settings of Loom's own MCP server. As text, each value is also TOML.
pub fn tool_server(tools: &ToolServer) -> [(&'static str, Value); 5] {
    [
        ("command", json!(tools.program.to_string_lossy())),
        ("args", json!(tools.arguments)),
        ("enabled", json!(true)),
        ("default_tools_approval_mode", json!("approve")),
        ("startup_timeout_sec", json!(TOOL_SERVER_SECONDS)),
    ]
}

fn denials(rules: &Value) -> Map<String, Value> {
    let denial = |(path, rule): (&String, &Value)| {
        let nested = Some(denials(rule)).filter(|nested| !nested.is_empty()).map(Value::from);
        Some((path.clone(), if rule == "deny" { rule.clone() } else { nested? }))
    };
    rules.as_object().into_iter().flatten().filter_map(denial).collect()
}

/// This is the dialogue's one look at the disk: a path does not show that a link leads it out.
fn is_ordinary_file_of(tree: &Path, path: &Path) -> bool {
    let Ok(inside) = path.strip_prefix(tree) else { return false };
    let ordinary = |part| match part {
        Component::Normal(name) => !PROTECTED.iter().any(|it| name.eq_ignore_ascii_case(it)),
        _ => false,
    };
    inside.components().all(ordinary)
        && !path.ancestors().take_while(|&above| above != tree).any(Path::is_symlink)
}
