//! What goes into a session and what comes out of it, whichever agent it runs.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use loompad_protocol::{
    AgentCommand, Approval, Channel, Delivery, Environment, FileEdit, Model, PlanStep, Problem,
    Question, ToolCall, ToolResult, TurnOptions, Usage,
};
use serde_json::Value;

use crate::{Errand, Invocation};

/// How to start an agent's process. A change to any of this takes a new process.
#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub program: PathBuf,
    /// The user's own arguments, which go before the adapter's.
    pub arguments: Vec<String>,
    /// The top folder of the tree, inside which edits need no approval.
    pub tree: PathBuf,
    /// The tree or one of its subfolders.
    pub cwd: PathBuf,
    /// The user's environment. The agent inherits nothing from the daemon.
    pub env: Environment,
    pub read_only: bool,
    pub resume: Option<Resume>,
    pub tools: Option<ToolServer>,
    /// The session is for this alone: it has no tools, runs no hooks and saves no transcript.
    pub errand: Option<Errand>,
}

/// Loom's own MCP server, on stdio. The agent gets it under the name `loom`, beside the user's
/// servers. Its tools only read, so they need no approval in any mode.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolServer {
    pub program: PathBuf,
    pub arguments: Vec<String>,
}

impl ToolServer {
    pub const NAME: &str = "loom";
}

/// A native session to carry on with.
#[derive(Clone, Debug, PartialEq)]
pub struct Resume {
    pub session: String,
    /// All that it has reported so far, for agents whose running totals outlive their process.
    pub spent: Usage,
    /// The id of a turn that may not have reached it. [`Report::Settled`] then precedes `Ready`.
    /// `Failed` is no proof for a steer or a native command, which agents may act on unrecorded.
    pub unsettled: Option<String>,
}

impl Resume {
    /// The verdict on `unsettled` when the agent says that it has no such session. Agents save one
    /// with its first prompt and before they act, so that prompt never landed. But a session that
    /// has spent something was saved once, and what it held last is beyond knowing.
    pub(crate) fn without_record(&self) -> Delivery {
        if self.spent == Usage::default() { Delivery::Failed } else { Delivery::Unknown }
    }
}

/// One prompt.
#[derive(Clone, Debug)]
pub struct Turn {
    /// A UUID, by which the prompt can be found in the agent's own record.
    pub id: String,
    /// Sent as a block of its own before `text`. Empty if the session is up to date.
    pub packet: String,
    /// The user's words, which must reach the model byte for byte.
    pub text: String,
    pub options: TurnOptions,
    /// `text` is one of the agent's own commands or skills, for it to run.
    pub native: bool,
    /// Only for an agent with [`Abilities::images`].
    pub images: Vec<Image>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

impl Image {
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }
}

/// What a ready agent can do beyond taking prompts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// It takes a message in the middle of a turn.
    pub steering: bool,
    pub images: bool,
    /// It has taken the [`ToolServer`].
    pub tools: bool,
}

/// Names an open approval or question within its session.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AskKey(pub String);

/// What a session tells its owner, in order.
#[derive(Clone, Debug, PartialEq)]
pub enum Report {
    /// It takes prompts now. If `session` is not the one to resume, that one was lost.
    Ready {
        session: String,
        models: Vec<Model>,
        abilities: Abilities,
    },
    /// Answers [`Session::list_commands`](crate::Session::list_commands).
    Commands(Vec<AgentCommand>),
    /// What its own record shows of [`Resume::unsettled`]: `Retained` if the prompt is there,
    /// `Failed` if it certainly never acted on it, and otherwise `Unknown`.
    Settled(Delivery),
    /// A native command replaced the session with this one, which knows nothing.
    SessionChanged(String),
    /// Follows each steer exactly once, and before the end of its turn: whether the message is in
    /// the session's history.
    Steered {
        id: String,
        taken: bool,
    },
    /// The turn is held up by a limit, an overload, a lost sign-in or silence, and has not ended.
    /// Any later sign of work lifts this.
    Stalled(Problem),
    /// What opens the agent's own terminal UI on this session, once this process is gone.
    NativeUi(Invocation),
    /// `Accepted`, then `Retained` once the prompt is in the session's history for good.
    Delivery(Delivery),
    /// More of the text that the next `Text` on this channel gives whole.
    Delta {
        channel: Channel,
        text: String,
    },
    Text {
        channel: Channel,
        text: String,
    },
    Plan(Vec<PlanStep>),
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    /// Its path is absolute.
    FileEdit(FileEdit),
    /// What was spent since the last such report; never a running total.
    Usage(Usage),
    Approval {
        key: AskKey,
        approval: Approval,
    },
    Question {
        key: AskKey,
        question: Question,
    },
    /// The agent no longer waits for this.
    Withdrawn(AskKey),
    /// The agent replaced its history with a summary, so earlier packets are gone.
    Compacted,
    /// A warning, a retry, or output that had to be skipped.
    Notice(String),
    /// A message that Loom has no meaning for, to be kept for whoever looks into a fault. A session
    /// reports only the first of each kind.
    Unknown {
        kind: String,
        message: Value,
    },
    /// Loom ended these commands, on an interrupt or on closing. Never empty.
    CommandsEnded(Vec<String>),
    /// Follows each prompt exactly once. After an interrupt, the turn's commands have ended.
    TurnEnded(Ending),
    /// Always the last report: the agent and all that it started are gone. It holds the reason
    /// if the agent could not start, or went away unasked.
    Closed(Option<Problem>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Completed,
    Interrupted,
    Failed(Problem),
}
