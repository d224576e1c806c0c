use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::{
    AgentId, Approval, Attachment, Author, ChatId, EventId, Evidence, FileEdit, HelperJob,
    HelperResult, LedgerEdit, Mark, MemoryId, Millis, Mode, Note, PlanStep, Presence, Problem,
    Question, Reason, Receipt, RequestId, Roots, RoutePlan, RouteState, RunId, Settlement,
    Spending, StepResult, Summary, ToolCall, ToolResult, TreeChange, TreeId, TurnOptions, Usage,
};

/// One entry of a project's log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Event {
    pub id: EventId,
    pub ts: Millis,
    pub chat: Option<ChatId>,
    /// The agent that did this, or that it is addressed to.
    pub agent: Option<AgentId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunId>,
    #[serde(flatten)]
    pub body: Body,
}

/// What happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    /// A worktree was first seen, or was found in a new place.
    TreeLocated {
        tree: TreeId,
        #[schema(value_type = String)]
        path: PathBuf,
    },
    /// A chat began and became its tree's current one.
    ChatCreated {
        tree: TreeId,
        /// Where its agents launch, relative to the tree.
        #[schema(value_type = String)]
        folder: PathBuf,
        title: Option<String>,
    },
    /// What follows is a copy of the conversation in the chat `from`, up to its event `through`.
    ChatForked {
        from: ChatId,
        through: EventId,
    },
    /// What follows is brought in from elsewhere. The chat is hidden until all of it is there.
    ImportStarted {
        /// The name of the file or the session. Empty for a fork, whose `chat_forked` comes next.
        source: String,
    },
    /// The chat is whole, and became its tree's current one. With an `agent`, it was adopted.
    ImportFinished,
    /// Loom read `agent`'s own record of a session. The `events` just before this one came from it.
    SessionRead {
        session: String,
        mark: Mark,
        events: u32,
    },
    /// Loom made the chat's tree for it.
    WorktreeAdded(Roots),
    /// Loom removed that tree, which was as `snapshot` has it.
    WorktreeRemoved {
        snapshot: Option<String>,
    },
    /// The user's message before this went to `agents`, each in a chat and a tree of its own.
    Compared {
        comparison: EventId,
        agents: Vec<AgentId>,
    },
    ChatRenamed {
        title: String,
    },
    /// The helper named the chat.
    ChatTitled {
        title: String,
    },
    /// The chat became its tree's current one.
    ChatSelected,
    /// The user deleted the chat. This is the only event of it that remains.
    ChatDeleted,
    /// What a chat that is being deleted had spent, so that usage and the daily cap still count it.
    SpendingKept {
        /// Each with the time at which it ended.
        runs: Vec<(Millis, Spending)>,
    },
    /// These chats came from an export or a backup. None of their requests, approvals or native
    /// sessions from before this event counts any longer.
    HistoryRestored {
        chats: Vec<ChatId>,
    },
    /// What a bridge's IDE shows has changed. Null if it does not answer.
    BridgeSeen {
        bridge: String,
        presence: Option<Presence>,
    },
    /// The user set the ceiling of this chat's packets, in estimated tokens.
    BudgetSet {
        tokens: u32,
    },
    Pinned {
        text: String,
    },
    Unpinned {
        pin: EventId,
    },
    LedgerEdited(LedgerEdit),
    /// This event's id names the memory.
    MemoryAdded {
        note: Note,
        supersedes: Option<MemoryId>,
        /// It would have replaced this memory, but only the user may.
        contradicts: Option<MemoryId>,
    },
    /// The user edited or confirmed a memory.
    MemoryUpdated {
        memory: MemoryId,
        note: Note,
        supersedes: Option<MemoryId>,
    },
    MemoryForgotten {
        memory: MemoryId,
        author: Author,
        evidence: Option<Evidence>,
    },
    /// `agent` read these with the `recall` tool.
    MemoriesRecalled {
        memories: Vec<MemoryId>,
    },
    /// The user chose `agent` for the chat's next request.
    Handoff,

    Message {
        role: Role,
        text: String,
        /// The agent was cut off before it finished this.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        partial: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        attachments: Vec<Attachment>,
    },
    /// The user typed one of `agent`'s own commands or skills. It is queued like a message.
    Command {
        text: String,
    },
    /// The user asked for `agent`'s own terminal UI. That is queued like a message.
    NativeUiAsked,
    /// The user's `message` waits for `agent`. A retry queues the same message as a new request.
    /// A request that is edited or released comes again, and keeps its place.
    RequestQueued {
        request: RequestId,
        message: EventId,
        options: TurnOptions,
    },
    /// The request waits for the user, and so does the rest of its chat.
    RequestHeld {
        request: RequestId,
        reason: Reason,
    },
    /// The daemon died as this run's prompt was being written, so Loom asks the agent about it.
    RequestInDoubt {
        request: RequestId,
    },
    /// A fallback took over: the message is queued for `agent` as the request `to`.
    RequestMoved {
        request: RequestId,
        to: RequestId,
    },
    RequestCancelled {
        request: RequestId,
    },

    /// The user's message `task` is to go through these steps. This event's id names the route.
    RouteStarted {
        /// The id of the call that started it.
        key: Option<RequestId>,
        task: EventId,
        plan: RoutePlan,
    },
    /// The chat's route gives a step to `agent`, and the request for it follows. This event's id
    /// names the hop.
    RouteStepped {
        /// An index into the plan's steps.
        step: usize,
        /// How many steps there are. Null where they have no order.
        of: Option<usize>,
        role: String,
        /// Why this one. Empty if it is simply the next.
        reason: String,
    },
    /// What the route makes of its step. It comes just before the step's `run_ended`.
    RouteStepEnded {
        result: StepResult,
    },
    RouteChanged {
        state: RouteState,
        reason: String,
    },

    /// The request's message is joining this event's run. If that fails, it is queued again.
    Steered {
        request: RequestId,
        state: Delivery,
    },

    /// `agent`, in this chat, is now the only one that may write in the tree.
    BatonTaken {
        tree: TreeId,
        from: Option<AgentId>,
    },
    /// Loom ended these commands, which `agent` had left running.
    CommandsEnded {
        commands: Vec<String>,
    },
    /// `agent` has a new native session for this chat, which knows nothing yet.
    SessionStarted {
        epoch: u32,
        session: String,
    },
    RunStarted {
        request: RequestId,
        /// The native session's epoch. Null if the agent could not be started.
        epoch: Option<u32>,
        mode: Mode,
        model: Option<String>,
        /// The tree as the run found it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        snapshot: Option<String>,
    },
    /// What is sent before the user's text. Empty for a session that is up to date.
    PacketPrepared {
        packet: String,
        receipt: Receipt,
    },
    Delivery {
        state: Delivery,
    },
    /// The agent's summary of its own reasoning.
    Reasoning {
        text: String,
    },
    /// The agent's whole plan, which replaces its last one.
    Plan {
        steps: Vec<PlanStep>,
    },
    ToolCall(ToolCall),
    ToolResult(ToolResult),
    FileEdit(FileEdit),
    TreeChanged(TreeChange),
    /// The run has no diff, and cannot be undone.
    SnapshotFailed {
        problem: Problem,
    },
    /// The agent waits for leave to act. This event's id names the ask.
    ApprovalAsked {
        #[serde(flatten)]
        approval: Approval,
        /// Equal for two asks that one "for this chat" grant covers.
        grant: String,
        /// Loom settles it without the user, in the next event.
        automatic: bool,
    },
    /// The agent has a question for the user. This event's id names the ask.
    QuestionAsked(Question),
    AskSettled {
        ask: EventId,
        settlement: Settlement,
    },
    /// The run is held up by a limit, an overload, a lost sign-in or silence.
    Stalled {
        problem: Problem,
    },
    /// The time has come at which `agent` said that its limit resets.
    LimitReset,
    /// Loom is about to call `agent` as the helper. `source` is a hash of what it asks about.
    HelperCalled {
        job: HelperJob,
        source: String,
    },
    HelperReturned(HelperResult),
    /// What held up of the helper's summary or recap.
    Summarized {
        call: EventId,
        summary: Summary,
    },
    /// The agent replaced its own history with a summary.
    Compacted,
    /// Something that Loom or the agent wants the user to know.
    Notice {
        text: String,
    },
    RunEnded {
        request: RequestId,
        outcome: Outcome,
        /// Why it failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<Problem>,
        usage: Usage,
    },
}

impl Body {
    /// A whole message, without attachments.
    pub fn said(role: Role, text: impl Into<String>) -> Self {
        Self::Message { role, text: text.into(), partial: false, attachments: Vec::new() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

/// How far a request and its packet have come on their way to the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    Submitting,
    /// The agent has it, but might still forget it.
    Accepted,
    /// It is in the native session's history, so the packet need not be sent again.
    Retained,
    /// The agent did not take it.
    Failed,
    /// Loom or the agent stopped before it was clear.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Completed,
    Interrupted,
    Failed,
}

/// Which part of the log to read. Events always come oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct EventQuery {
    /// Only this chat's events.
    pub chat: Option<ChatId>,
    /// The first events after this id. Without it, the last ones.
    pub since: Option<EventId>,
    /// Only events before this id.
    pub before: Option<EventId>,
    /// At most this many: 200 by default, and up to 1,000. A page of large events holds fewer.
    pub limit: Option<usize>,
}
