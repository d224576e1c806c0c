//! A helper process that speaks lines of JSON, and ends when its input does.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) struct Servant {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Servant {
    pub fn spawn(command: &mut Command) -> Self {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Self { child, output }
    }

    /// For one whose first line says that it is ready.
    pub fn start<T: DeserializeOwned>(command: &mut Command) -> (Self, T) {
        let mut servant = Self::spawn(command);
        let greeting = servant.hear();
        (servant, greeting)
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn ask<T: DeserializeOwned>(&mut self, order: &Value) -> T {
        self.tell(order);
        self.hear()
    }

    /// A JSON-RPC request, and its whole response. Notifications are passed over.
    pub fn call(&mut self, method: &str, params: &Value) -> Value {
        self.tell(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }));
        loop {
            let message: Value = self.hear();
            if message["method"].is_null() {
                return message;
            }
        }
    }

    pub fn tell(&mut self, order: &Value) {
        let input = self.child.stdin.as_mut().expect("stdin is piped");
        writeln!(input, "{order}").expect("the helper should be running");
    }

    /// Closes its input, and returns whether it then ended well.
    pub fn dismiss(&mut self) -> bool {
        self.child.wait().is_ok_and(|status| status.success())
    }

    fn hear<T: DeserializeOwned>(&mut self) -> T {
        let mut line = String::new();
        self.output.read_line(&mut line).expect("the helper should be running");
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in {line:?}"))
    }
}

impl Drop for Servant {
    fn drop(&mut self) {
        self.dismiss();
    }
}
