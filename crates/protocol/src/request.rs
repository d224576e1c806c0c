//! Requests: a message on its way to an agent, from the queue to the end of its run.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, ChatId, Daemon, Event, EventId, Hold, Millis, Mode, Problem, RequestId, Route, RunId,
    Suggestion, TreeId,
};

/// A message for an agent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct NewMessage {
    /// Literal text. It is never cut or masked. It may be empty if there are attachments.
    pub text: String,
    /// As their uploads returned them.
    #[serde(default)]
    pub attachments: Vec<Attachment>,
    /// The text is one of the agent's own commands or skills, for it to run.
    #[serde(default)]
    pub native: bool,
    #[serde(default)]
    pub timing: Timing,
    #[serde(flatten)]
    pub dispatch: Dispatch,
}

/// What a message does about a run that is in its way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// Lets it finish.
    #[default]
    Queue,
    /// Stops it.
    Interrupt,
    /// Joins it where that can be done, and otherwise lets it finish.
    Steer,
}

/// New text for a request that has not started.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Revision {
    pub text: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    /// A file name, without folders.
    pub name: String,
}

/// A file that the user sent with a message. Loom keeps its own copy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    /// A file name, without folders.
    pub name: String,
    /// That of a PNG, JPEG, GIF or WebP image. Null for any other file.
    pub image_type: Option<String>,
    pub bytes: u64,
    /// Its SHA-256.
    pub hash: String,
}

impl Attachment {
    /// Whether a file can be kept under this name, which then leads nowhere else.
    pub fn is_name(name: &str) -> bool {
        !matches!(name, "" | "." | "..")
            && name.len() <= crate::limits::NAME_BYTES
            && !name.contains(|it: char| it == '/' || it.is_control())
    }
}

/// Who gets a message, and how. What is left out comes from the chat and the config.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Dispatch {
    /// A second call with the same id changes nothing and returns the first one's answer.
    pub id: Option<RequestId>,
    pub agent: Option<AgentId>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    /// Sets the ceiling of this chat's packets from now on, in estimated tokens, and lets Loom
    /// condense the user's words to fit it.
    pub budget: Option<u32>,
    /// Who takes over, in order, if the agent is limited, overloaded or signed out.
    pub fallback: Option<Vec<AgentId>>,
}

/// How a request runs. These are fixed when it is queued.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct TurnOptions {
    pub mode: Mode,
    /// Null leaves the choice to the agent.
    pub model: Option<String>,
    pub effort: Option<String>,
    /// The agents that have yet to be tried, in order. Without it, the config's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<Vec<AgentId>>,
    /// A fallback moved it here. Nobody may be there to ask, so its packet can be condensed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub moved: bool,
    /// It has no text. The session gets its packet, and then the user has the agent's own UI.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub native_ui: bool,
    /// The `route_stepped` event, if it is a step of a route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hop: Option<EventId>,
}

/// The request is on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Acknowledgement {
    pub request: RequestId,
    pub chat: ChatId,
    pub agent: AgentId,
    /// The event that holds the text.
    pub message: EventId,
    /// The `request_queued` event. Subscribe from it to follow the request.
    pub queued: EventId,
    /// What it waits for, as of this answer.
    pub blocker: Option<Blocker>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Handoff {
    pub agent: AgentId,
}

/// What a queued request waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "on", rename_all = "snake_case")]
pub enum Blocker {
    /// An earlier request of its chat, or one that needs the same tree's baton.
    Request { request: RequestId, chat: ChatId, agent: AgentId },
    /// The user, to leave `agent`'s own terminal UI.
    NativeUi { request: RequestId, chat: ChatId, agent: AgentId },
    /// The user, to release `request`: this one, or one before it in its chat.
    User { request: RequestId, reason: Reason },
}

/// Why a request is held.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Reason {
    /// Its packet does not fit.
    Room(Hold),
    /// Today's spending has reached the cap. It is released by itself at `until`.
    DailyCap { unit: Unit, spent: f64, cap: f64, until: Millis },
    /// The daemon died as it was being delivered, and the agent cannot say whether it arrived.
    Doubt,
    /// The request before it failed, and it would fail in the same way.
    AfterFailure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Usd,
    Tokens,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Queued {
    pub request: RequestId,
    pub chat: ChatId,
    pub agent: AgentId,
    pub message: EventId,
    /// The start of the message.
    pub excerpt: String,
    /// Null while its agent starts.
    pub blocker: Option<Blocker>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Running {
    pub run: RunId,
    pub request: RequestId,
    pub chat: ChatId,
    pub agent: AgentId,
    pub mode: Mode,
    pub started: Millis,
    /// The start of the message.
    pub excerpt: String,
    /// What holds it up at the moment.
    pub stall: Option<Problem>,
}

/// An agent whose last run in a chat met a limit, an overload or a lost sign-in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Outage {
    pub chat: ChatId,
    pub agent: AgentId,
    pub since: Millis,
    pub problem: Problem,
    /// Its limit has reset.
    pub over: bool,
}

/// A request that an interrupt stopped. The commands of its run have ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Interrupted {
    pub request: RequestId,
    pub chat: ChatId,
    pub agent: AgentId,
}

#[derive(Clone, Debug, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct StatusQuery {
    pub tree: TreeId,
    /// The chat to report the next agent of. By default, the tree's current one.
    pub chat: Option<ChatId>,
}

/// What is going on in one tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Status {
    pub daemon: Daemon,
    #[serde(flatten)]
    pub activity: Activity,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Activity {
    pub chat: Option<ChatId>,
    pub title: Option<String>,
    /// Who gets the chat's next message. Null if no agent is installed.
    pub next: Option<AgentId>,
    /// The chat has been switched to `next`, which has not started on it yet.
    pub switching: bool,
    /// The agent that last took the baton.
    pub baton: Option<AgentId>,
    pub running: Vec<Running>,
    pub queued: Vec<Queued>,
    /// The `approval_asked`, `question_asked` and `request_held` events that wait for the user.
    pub waiting: Vec<Event>,
    pub outages: Vec<Outage>,
    /// The tree's routes that are not over.
    pub routes: Vec<Route>,
    /// For the chat. It stands until the chat's next request or handoff.
    pub suggestion: Option<Suggestion>,
    /// Why nothing can start: the log cannot be written, or a config file cannot be used.
    pub trouble: Option<Problem>,
}
