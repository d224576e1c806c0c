//! The parts of Codex's notifications that Loom reads.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::tagged::by_type;

/// The methods and the types of items that it often sends, and Loom has no use for.
pub const ROUTINE: &[&str] = &[
    "account/updated",
    "app/list/updated",
    "enteredReviewMode",
    "exitedReviewMode",
    "hook/completed",
    "hook/started",
    "hookPrompt",
    "item/commandExecution/terminalInteraction",
    "item/mcpToolCall/progress",
    "item/reasoning/textDelta",
    "mcpServer/startupStatus/updated",
    "remoteControl/status/changed",
    "skills/changed",
    "sleep",
    "subAgentActivity",
    "thread/closed",
    "thread/goal/cleared",
    "thread/name/updated",
    "thread/readState/changed",
    "thread/settings/updated",
    "thread/started",
    "thread/status/changed",
    "turn/diff/updated",
];

/// By method.
#[derive(Deserialize)]
#[serde(rename_all_fields = "camelCase")]
pub enum Notification {
    #[serde(rename = "turn/started")]
    TurnStarted { turn: TurnState },
    #[serde(rename = "turn/completed")]
    TurnCompleted { turn: TurnState },
    #[serde(rename = "turn/plan/updated")]
    PlanUpdated { plan: Vec<Step> },
    #[serde(rename = "item/started")]
    ItemStarted { item: Item },
    #[serde(rename = "item/completed")]
    ItemCompleted { item: Item },
    #[serde(rename = "item/agentMessage/delta", alias = "item/plan/delta")]
    MessageDelta { delta: String },
    #[serde(rename = "item/reasoning/summaryTextDelta")]
    ReasoningDelta { delta: String },
    #[serde(rename = "item/reasoning/summaryPartAdded")]
    ReasoningPart { summary_index: u32 },
    #[serde(rename = "item/commandExecution/outputDelta")]
    OutputDelta { item_id: String, delta: String },
    #[serde(rename = "item/fileChange/patchUpdated")]
    PatchUpdated { item_id: String, changes: Vec<FileChange> },
    #[serde(rename = "thread/tokenUsage/updated")]
    TokenUsage { turn_id: String, token_usage: TokenUsage },
    #[serde(rename = "serverRequest/resolved")]
    RequestResolved { request_id: Value },
    #[serde(rename = "account/rateLimits/updated")]
    RateLimits { rate_limits: RateLimits },
    #[serde(rename = "error")]
    Error { error: TurnError, will_retry: bool },
    #[serde(rename = "warning", alias = "guardianWarning")]
    Warning { message: String },
    #[serde(rename = "configWarning")]
    ConfigWarning { summary: String, path: Option<String> },
}

#[derive(Deserialize)]
pub struct TurnState {
    pub id: String,
    pub status: Status,
    pub error: Option<TurnError>,
}

/// Of a turn, a step or a tool call.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Pending,
    InProgress,
    Completed,
    Interrupted,
    Declined,
    #[serde(other)]
    Failed,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TurnError {
    pub message: String,
    /// A name, or an object whose one key is the name.
    pub codex_error_info: Value,
    pub additional_details: Option<String>,
}

#[derive(Deserialize)]
pub struct RateLimits {
    pub primary: Option<Window>,
    pub secondary: Option<Window>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Window {
    pub used_percent: f64,
    /// In seconds since the epoch.
    pub resets_at: Option<i64>,
}

#[derive(Deserialize)]
pub struct Step {
    pub step: String,
    pub status: Status,
}

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub struct Item {
    pub id: String,
    pub kind: ItemKind,
}

impl TryFrom<Value> for Item {
    type Error = &'static str;

    fn try_from(item: Value) -> Result<Self, Self::Error> {
        let (id, kind) = item["id"].as_str().zip(by_type(&item)).ok_or("an unknown item")?;
        Ok(Self { id: id.to_owned(), kind })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ItemKind {
    UserMessage {
        client_id: Option<String>,
    },
    #[serde(alias = "plan")]
    AgentMessage {
        text: String,
        questions: Option<Vec<AsyncQuestion>>,
    },
    Reasoning {
        #[serde(default)]
        summary: Vec<String>,
    },
    CommandExecution {
        command: String,
        status: Status,
        aggregated_output: Option<String>,
        exit_code: Option<i32>,
    },
    FileChange {
        changes: Vec<FileChange>,
        status: Status,
    },
    McpToolCall {
        server: String,
        tool: String,
        arguments: Value,
        status: Status,
        result: Option<McpResult>,
        error: Option<McpError>,
    },
    CollabAgentToolCall {
        tool: String,
        prompt: Option<String>,
        status: Status,
    },
    WebSearch {
        query: String,
    },
    ImageView {
        path: String,
    },
    ContextCompaction {},
}

#[derive(Deserialize)]
pub struct McpResult {
    pub content: Vec<Value>,
}

#[derive(Deserialize)]
pub struct McpError {
    pub message: String,
}

#[derive(Deserialize)]
pub struct AsyncQuestion {
    pub title: String,
    pub options: Option<Vec<String>>,
}

#[derive(Deserialize)]
pub struct FileChange {
    pub path: PathBuf,
    #[serde(rename = "kind")]
    pub details: ChangeDetails,
    /// Hunks for an update, and otherwise the whole content.
    pub diff: String,
}

#[derive(Deserialize)]
pub struct ChangeDetails {
    #[serde(rename = "type")]
    pub kind: ChangeKind,
    pub move_path: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ChangeKind {
    Add,
    Delete,
    Update,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenUsage {
    /// Of the whole thread.
    pub total: Tokens,
    /// Of its latest model request.
    pub last: Tokens,
    pub model_context_window: Option<u32>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Tokens {
    #[serde(rename = "inputTokens")]
    pub input: u64,
    #[serde(rename = "cachedInputTokens")]
    pub cached: u64,
    #[serde(rename = "outputTokens")]
    pub output: u64,
}
