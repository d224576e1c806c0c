//! A shell command in the place of an agent, so that it is approved, supervised and stopped as one.
//!
//! A prompt's text is the command. It asks before it runs, except in `full` mode.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use loompad_protocol::{
    Approval, Delivery, Mode, Reply, ToolCall, ToolKind, ToolResult, ToolStatus,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::sync::lock;
use crate::{
    Abilities, Adapter, AskKey, Dialogue, Ending, Invocation, Launch, Outbox, Product, Report, Turn,
};

/// How much is kept of the start of the output, and of its end.
const KEPT_BYTES: usize = 100_000;

/// How long to wait for output once the command has exited. What it left running may hold the pipe.
const LAST_WORDS: Duration = Duration::from_millis(500);

/// Its program is [`Supervisor::checker`](crate::Supervisor::checker).
pub struct Checker;

#[derive(Default)]
struct Checking {
    call: Option<ToolCall>,
}

#[derive(Serialize, Deserialize)]
struct Finished {
    /// As a shell gives it, so 128 and more for a signal.
    status: i32,
    output: String,
}

impl Adapter for Checker {
    fn kind(&self) -> &'static str {
        "check"
    }

    fn product(&self) -> Option<Product> {
        None
    }

    fn start(&self, _launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
        (Invocation::default(), Box::<Checking>::default())
    }
}

impl Dialogue for Checking {
    fn open(&mut self, out: &mut Outbox) {
        let (session, abilities) = (Checker.kind().to_owned(), Abilities::default());
        out.report(Report::Ready { session, models: Vec::new(), abilities });
    }

    fn prompt(&mut self, Turn { id, text, options, .. }: Turn, out: &mut Outbox) {
        let (key, tool, subject) = (AskKey(id.clone()), ToolKind::Shell, text.clone());
        self.call = Some(ToolCall { call: id, tool, name: "sh".to_owned(), input: text });
        out.report(Report::Delivery(Delivery::Accepted));
        if options.mode == Mode::Full {
            return self.reply(&key, Reply::Approve { for_chat: false }, out);
        }
        let detail = "This is the route's check. It runs outside any agent's sandbox, and again \
            whenever the work comes back.";
        let approval = Approval { tool, subject, detail: Some(detail.to_owned()) };
        out.report(Report::Approval { key, approval });
    }

    fn reply(&mut self, _key: &AskKey, reply: Reply, out: &mut Outbox) {
        let Some(call) = &self.call else { return };
        out.report(Report::ToolCall(call.clone()));
        match reply {
            Reply::Approve { .. } => out.send(json!(call.input)),
            _ => self.end(None, out),
        }
    }

    fn receive(&mut self, message: Value, out: &mut Outbox) {
        if let Ok(finished) = serde_json::from_value(message) {
            self.end(Some(finished), out);
        }
    }

    fn interrupt(&mut self, out: &mut Outbox) {
        self.call = None;
        out.report(Report::TurnEnded(Ending::Interrupted));
    }
}

impl Checking {
    /// Without `finished`, the user has refused the command.
    fn end(&mut self, finished: Option<Finished>, out: &mut Outbox) {
        let Some(call) = self.call.take() else { return };
        let exit_code = finished.as_ref().map(|finished| finished.status);
        let status = match exit_code {
            None => ToolStatus::Denied,
            Some(0) => ToolStatus::Succeeded,
            Some(_) => ToolStatus::Failed,
        };
        let output = finished.map(|finished| finished.output).unwrap_or_default();
        out.report(Report::ToolResult(ToolResult { call, status, output, exit_code }));
        out.report(Report::TurnEnded(Ending::Completed));
    }
}

/// The `main` of the checker's process: a command comes on each line, and its result goes on one.
pub(crate) fn serve() -> io::Result<()> {
    io::stdin().lines().try_for_each(|line| {
        let command: String = serde_json::from_str(&line?)?;
        writeln!(io::stdout(), "{}", json!(run(&command)?))
    })
}

fn run(command: &str) -> io::Result<Finished> {
    let (mut reader, writer) = io::pipe()?;
    let mut shell = Command::new("/bin/sh")
        .args(["-c", "--", command])
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let output = Arc::<Mutex<Ends>>::default();
    let (written, (done, drained)) = (Arc::clone(&output), mpsc::channel());
    thread::spawn(move || {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            lock(&written).add(&buffer[..length]);
        }
        done.send(())
    });
    let exit = shell.wait()?;
    _ = drained.recv_timeout(LAST_WORDS);
    let status = exit.code().unwrap_or_else(|| 128 + exit.signal().unwrap_or_default());
    Ok(Finished { status, output: lock(&output).text() })
}

/// The start and the end of a stream.
#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    is_cut: bool,
}

impl Ends {
    fn add(&mut self, bytes: &[u8]) {
        let (head, rest) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend(head);
        self.tail.extend(rest);
        self.is_cut |= self.tail.drain(..self.tail.len().saturating_sub(KEPT_BYTES)).len() > 0;
    }

    fn text(&mut self) -> String {
        let gap = if self.is_cut { "\n[… cut …]\n" } else { "" };
        let bytes = [&self.head, gap.as_bytes(), self.tail.make_contiguous()].concat();
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_of_any_output_are_kept_with_the_status() {
        let Finished { status, output } =
            run("echo first; yes | head -c 900000; echo last >&2; exit 3").unwrap();
        assert_eq!(status, 3);
        assert!(output.starts_with("first\ny\n") && output.ends_with("y\nlast\n"));
        assert!(output.len() < 2 * KEPT_BYTES + 20 && output.contains("cut"));
        assert_eq!(run("kill -9 $$").unwrap().status, 137);
    }
}
