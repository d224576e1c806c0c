//! What a user might have set up in each agent, which has to go on working under Loom.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::servant::Servant;
use crate::{Agent, Sandbox};

impl Sandbox {
    /// Adds to the user's config for an agent. Each key replaces an earlier one of its name, but
    /// for Codex and Grok, whose keys may be dotted and must be new.
    pub fn configure(&self, agent: Agent, settings: Value) {
        let path = self.home().join(agent.config_file());
        let Value::Object(settings) = settings else { panic!("settings should be an object") };
        let mut config = self.read(&path).unwrap_or_default();
        if agent.config_file().ends_with(".toml") {
            config.extend(settings.iter().map(|(key, value)| format!("{key} = {}\n", toml(value))));
        } else {
            let mut merged: serde_json::Map<_, _> =
                serde_json::from_str(&config).expect("the config should be a JSON object");
            merged.extend(settings);
            config = format!("{:#}\n", Value::from(merged));
        }
        self.write(path, config);
    }

    /// Puts a program, with any arguments, on the user's allow-list.
    pub fn allow_command(&self, agent: Agent, program: &str) {
        match agent {
            Agent::Claude => {
                let allow = [format!("Bash({program}:*)")];
                self.configure(agent, json!({ "permissions": { "allow": allow } }));
            }
            Agent::Codex => {
                let rule = format!("prefix_rule(pattern = [{program:?}], decision = \"allow\")\n");
                self.write(self.home().join(format!(".codex/rules/{program}.rules")), rule);
            }
            Agent::OpenCode => {
                let resource = format!("{program} *");
                let rule = json!({ "action": "shell", "resource": resource, "effect": "allow" });
                self.configure(agent, json!({ "permissions": [rule] }));
            }
            Agent::OpenCode1 => {
                let rules = json!({ format!("{program} *"): "allow" });
                self.configure(agent, json!({ "permission": { "bash": rules } }));
            }
            Agent::Gemini => {
                let rule = format!(
                    "[[rule]]\ntoolName = \"run_shell_command\"\ncommandPrefix = {program:?}\n\
                     decision = \"allow\"\npriority = 999\n"
                );
                self.write(self.home().join(format!(".gemini/policies/{program}.toml")), rule);
            }
            Agent::Grok => {
                self.configure(
                    agent,
                    json!({ "permission.allow": [format!("Bash({program} *)")] }),
                );
            }
        }
    }

    /// Gives the agent an MCP server, `notes`, with one tool, `save`, that takes `text`. Returns
    /// the file that the tool writes that text to.
    pub fn add_mcp_server(&self, agent: Agent) -> PathBuf {
        let script = self.write(self.root().join("mcp_server.js"), include_str!("mcp_server.js"));
        let (node, note) = (self.bin().join("node"), self.root().join(format!("{agent}.note")));
        let server = json!({ "command": node, "args": [script, note] });
        match agent {
            Agent::Claude => {
                let state = json!({ "mcpServers": { "notes": server } });
                self.write(self.home().join(".claude.json"), state.to_string());
            }
            Agent::Codex | Agent::Grok => {
                self.configure(agent, json!({ "mcp_servers.notes": server }));
            }
            Agent::Gemini => self.configure(agent, json!({ "mcpServers": { "notes": server } })),
            Agent::OpenCode | Agent::OpenCode1 => {
                let server = json!({ "type": "local", "command": [node, script, note] });
                self.configure(agent, json!({ "mcp": { "notes": server } }));
            }
        }
        note
    }

    /// Gives the agent a hook that runs before each tool call, or for Gemini CLI before each turn.
    /// Returns the file that it creates.
    pub fn add_hook(&self, agent: Agent) -> PathBuf {
        let trace = self.root().join(format!("{agent}.hooked"));
        let command = format!("touch '{}'", trace.display());
        let hooks = json!([{ "hooks": [{ "type": "command", "command": command }] }]);
        match agent {
            Agent::Claude => self.configure(agent, json!({ "hooks": { "PreToolUse": hooks } })),
            Agent::Codex => {
                self.configure(agent, json!({ "hooks.PreToolUse": hooks }));
                self.trust_codex_hook();
            }
            Agent::Gemini => self.configure(agent, json!({ "hooks": { "BeforeAgent": hooks } })),
            Agent::Grok => {
                let file = json!({ "hooks": { "PreToolUse": hooks } });
                self.write(self.home().join(".grok/hooks/trace.json"), file.to_string());
            }
            Agent::OpenCode | Agent::OpenCode1 => {
                self.write(self.home().join(".config/opencode/plugins/trace.js"), plugin(&trace));
            }
        }
        trace
    }

    /// Codex runs a hook only once the user has reviewed it, and keeps its hash as the record.
    fn trust_codex_hook(&self) {
        let mut server =
            Servant::spawn(self.command("codex").arg("app-server").stderr(Stdio::null()));
        server.call("initialize", &json!({ "clientInfo": { "name": "test", "version": "0" } }));
        let listing = server.call("hooks/list", &json!({ "cwds": [self.project()] }));
        server.dismiss();

        let hook = &listing["result"]["data"][0]["hooks"][0];
        let key = format!("hooks.state.{}.trusted_hash", hook["key"]);
        self.configure(Agent::Codex, json!({ key: hook["currentHash"] }));
    }
}

/// OpenCode 2 calls `setup`, and OpenCode 1 `server`.
fn plugin(trace: &Path) -> String {
    format!(
        r#"import {{ writeFileSync }} from "node:fs";
const trace = () => writeFileSync({trace:?}, "");
export default {{
  id: "trace",
  setup: async (context) => void (await context.tool.hook("execute.before", trace)),
  server: async () => ({{ "tool.execute.before": trace }}),
}};
"#
    )
}

/// JSON's strings, numbers and booleans are already TOML.
fn toml(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(toml).collect::<Vec<_>>().join(", "))
        }
        Value::Object(fields) => {
            let field = |(key, value)| format!("{key:?} = {}", toml(value));
            format!("{{ {} }}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
        }
        scalar => scalar.to_string(),
    }
}
