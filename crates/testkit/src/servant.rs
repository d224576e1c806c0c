//! A helper process that speaks lines of JSON, and ends when its input does.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) struct Servant {
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Servant {
    /// Also gives its first line, with which it says that it is ready.
    pub fn start<T: DeserializeOwned>(command: &mut Command) -> (Self, T) {
        let child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let mut servant = Self { child, output };
        let greeting = servant.hear();
        (servant, greeting)
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn ask<T: DeserializeOwned>(&mut self, order: &Value) -> T {
        let input = self.child.stdin.as_mut().expect("stdin is piped");
        writeln!(input, "{order}").expect("the helper should be running");
        self.hear()
    }

    fn hear<T: DeserializeOwned>(&mut self) -> T {
        let mut line = String::new();
        self.output.read_line(&mut line).expect("the helper should be running");
        serde_json::from_str(&line).unwrap_or_else(|error| panic!("{error} in {line:?}"))
    }
}

impl Drop for Servant {
    fn drop(&mut self) {
        // Waiting closes its input first.
        _ = self.child.wait();
    }
}
