//! What the model can be scripted to do, in words that fit every agent.

use std::path::Path;

use loompad_protocol::StepStatus;
use serde_json::Value;
use tokio::sync::watch;

use super::Request;
use super::tools::Action;

/// One answer of the model: some reasoning, some text and a tool call, each optional.
///
/// After a tool call the agent asks again, so the next reply of the script continues the turn.
#[derive(Clone, Debug)]
pub struct Reply {
    pub(super) reasoning: String,
    pub(super) text: String,
    pub(super) action: Option<Action>,
    pub(super) failure: Option<Failure>,
    pub(super) input_tokens: u64,
    pub(super) output_tokens: u64,
    pub(super) before: Option<Gate>,
    pub(super) midway: Option<Gate>,
    pub(super) repeats: bool,
    copies: Option<String>,
}

/// An error of the provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    BadKey,
    UsageLimit,
    /// A rate limit that invites a retry, in an hour.
    LongWait,
    Overloaded,
    ContextFull,
}

impl Reply {
    /// Streams this text, a word at a time.
    pub fn text(text: impl Into<String>) -> Self {
        Self {
            reasoning: String::new(),
            text: text.into(),
            action: None,
            failure: None,
            input_tokens: 100,
            output_tokens: 10,
            before: None,
            midway: None,
            repeats: false,
            copies: None,
        }
    }

    /// Runs a command. Codex runs it in its sandbox, unasked; the others may ask first.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::acting(Action::Shell { command: command.into(), escalated: false })
    }

    /// Runs a command in such a way that every agent asks first, provided that Claude Code does
    /// not know it to be harmless, as it does `echo`, `ls`, and `touch` in the tree.
    pub fn shell_with_approval(command: impl Into<String>) -> Self {
        Self::acting(Action::Shell { command: command.into(), escalated: true })
    }

    /// Creates a file with the agent's editing tool. `content` should end with a newline.
    pub fn write_file(path: impl AsRef<Path>, content: impl Into<String>) -> Self {
        Self::acting(Action::Write { path: path.as_ref().into(), content: content.into() })
    }

    /// Replaces one whole line of a file with the agent's editing tool.
    pub fn edit_file(path: impl AsRef<Path>, old: &str, new: &str) -> Self {
        Self::acting(Action::Edit { path: path.as_ref().into(), old: old.into(), new: new.into() })
    }

    /// Sets the plan. OpenCode 2 has no tool for that, and tells the model so.
    pub fn plan(steps: &[(&str, StepStatus)]) -> Self {
        Self::acting(Action::Plan(steps.iter().map(|&(text, at)| (text.into(), at)).collect()))
    }

    /// Asks the user to choose among two to four options. Codex does not wait for the answer.
    pub fn question(text: impl Into<String>, options: &[&str]) -> Self {
        let options = options.iter().map(|&option| option.into()).collect();
        Self::acting(Action::Question { text: text.into(), options })
    }

    /// Calls a tool of an MCP server.
    pub fn mcp(server: &str, tool: &str, input: Value) -> Self {
        Self::acting(Action::Mcp { server: server.into(), tool: tool.into(), input })
    }

    /// Calls any tool, by the agent's own name for it.
    pub fn tool(name: impl Into<String>, input: Value) -> Self {
        Self::acting(Action::Native { name: name.into(), input })
    }

    /// Fails this request and all that follow, retries included, until [`crate::Model::reset`].
    pub fn failure(failure: Failure) -> Self {
        Self { failure: Some(failure), repeats: true, ..Self::text("") }
    }

    /// Fails one request, so that a retry gets the next reply.
    pub fn failure_once(failure: Failure) -> Self {
        Self { repeats: false, ..Self::failure(failure) }
    }

    /// Streams this text before the tool call.
    pub fn saying(self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..self }
    }

    /// Ends its text with the last line of the request that has this ending.
    pub fn copying_the_line_that_ends(self, ending: impl Into<String>) -> Self {
        Self { copies: Some(ending.into()), ..self }
    }

    /// Streams this reasoning summary first.
    pub fn reasoning(self, summary: impl Into<String>) -> Self {
        Self { reasoning: summary.into(), ..self }
    }

    /// Reports this usage in place of 100 and 10. A large input makes agents compact.
    pub fn tokens(self, input: u64, output: u64) -> Self {
        Self { input_tokens: input, output_tokens: output, ..self }
    }

    /// Sends nothing until the gate is released.
    pub fn held_by(self, gate: &Gate) -> Self {
        Self { before: Some(gate.clone()), ..self }
    }

    /// Stalls after the first word of the text until the gate is released.
    pub fn paused_by(self, gate: &Gate) -> Self {
        Self { midway: Some(gate.clone()), ..self }
    }

    pub(super) fn given(mut self, request: &Request) -> Self {
        if let Some(ending) = &self.copies {
            self.text.push('\n');
            self.text.extend(request.text().lines().rfind(|line| line.ends_with(ending)));
        }
        self
    }

    fn acting(action: Action) -> Self {
        Self { action: Some(action), ..Self::text("") }
    }
}

/// Holds replies back until the test releases it, which it need never do.
#[derive(Clone, Debug, Default)]
pub struct Gate(watch::Sender<bool>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn release(&self) {
        self.0.send_replace(true);
    }

    pub(super) async fn passed(&self) {
        self.0.subscribe().wait_for(|&released| released).await.expect("this is the sender");
    }
}
