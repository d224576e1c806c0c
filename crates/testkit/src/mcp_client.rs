//! One session with an MCP server on stdio, as an agent would hold it.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct McpClient {
    server: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl McpClient {
    pub fn start(mut server: Command) -> Self {
        let server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut server = server.expect("the server should start");
        let output = BufReader::new(server.stdout.take().expect("stdout is piped")).lines();
        let mut client = Self { server, output };
        let info = json!({ "name": "test", "version": "0" });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": info });
        client.request("initialize", &hello);
        client.write(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    /// The text of the tool's answer.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: &Value) -> String {
        let response = self.request("tools/call", &json!({ "name": tool, "arguments": arguments }));
        let text = response["result"]["content"][0]["text"].as_str();
        text.unwrap_or_else(|| panic!("{response}")).to_owned()
    }

    /// The server has to end well once its input does.
    #[track_caller]
    pub fn close(mut self) {
        assert!(self.server.wait().expect("the server should run").success());
    }

    fn request(&mut self, method: &str, params: &Value) -> Value {
        self.write(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        let line = self.output.next().and_then(Result::ok).expect("the server should answer");
        line.parse().expect("the answer should be JSON")
    }

    fn write(&mut self, message: &Value) {
        let input = self.server.stdin.as_mut().expect("stdin is piped");
        writeln!(input, "{message}").expect("the server should listen");
    }
}
