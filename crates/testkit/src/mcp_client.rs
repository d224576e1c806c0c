//! One session with an MCP server on stdio, as an agent would hold it.

use std::process::Command;

use serde_json::{Value, json};

use crate::servant::Servant;

pub struct McpClient(Servant);

impl McpClient {
    pub fn start(mut server: Command) -> Self {
        let mut server = Servant::spawn(&mut server);
        let info = json!({ "name": "test", "version": "0" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info });
        server.call("initialize", &hello);
        server.tell(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        Self(server)
    }

    /// The text of the tool's answer, or of its refusal.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<String, String> {
        let response = self.0.call("tools/call", &json!({ "name": tool, "arguments": arguments }));
        let text = response["result"]["content"][0]["text"].as_str();
        let text = text.unwrap_or_else(|| panic!("{response}")).to_owned();
        if response["result"]["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// The server has to end well once its input does.
    #[track_caller]
    pub fn close(mut self) {
        assert!(self.0.dismiss());
    }
}
