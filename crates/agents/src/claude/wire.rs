//! The parts of Claude Code's output that Loom reads.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::tagged::{by_type, variant};

/// What it often says, and Loom has no use for.
pub const ROUTINE: &[&str] = &[
    "auth_status",
    "background_tasks_changed",
    "control_request_progress",
    "hook_progress",
    "hook_response",
    "hook_started",
    "keep_alive",
    "permission_denied",
    "session_state_changed",
    "status",
    "task_notification",
    "task_progress",
    "task_started",
    "task_updated",
    "thinking_tokens",
    "tool_progress",
    "tool_use_summary",
];

/// The kind of a message, and the message if Loom reads that kind.
pub fn read(message: &Value) -> (&str, Option<Message>) {
    match (message["type"].as_str().unwrap_or_default(), message["subtype"].as_str()) {
        ("system", Some(kind)) => (kind, variant(kind, message).map(Message::System)),
        (kind, _) => (kind, variant(kind, message)),
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    ControlRequest {
        request_id: String,
        request: Value,
    },
    ControlCancelRequest {
        request_id: String,
    },
    ControlResponse {
        response: ControlResponse,
    },
    CommandLifecycle {
        command_uuid: String,
        state: Lifecycle,
    },
    #[serde(skip)]
    System(System),
    StreamEvent {
        event: StreamEvent,
        parent_tool_use_id: Option<String>,
    },
    Assistant(Assistant),
    User(User),
    RateLimitEvent {
        rate_limit_info: RateLimit,
    },
    ConversationReset {},
    Result(Outcome),
}

#[derive(Deserialize)]
pub struct ControlResponse {
    pub request_id: String,
    #[serde(default)]
    pub response: Value,
    pub error: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lifecycle {
    Queued,
    Started,
    Completed,
    Cancelled,
    /// It will never run.
    #[serde(alias = "discarded")]
    Refused,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum System {
    Init { model: String },
    ApiRetry(Retry),
    CompactBoundary { parent_tool_use_id: Option<String> },
    Informational { level: String, content: String, prevent_continuation: Option<bool> },
    ModelRefusalFallback { content: String },
    LocalCommandOutput { content: String },
    CommandsChanged { commands: Value },
}

#[derive(Deserialize)]
pub struct Retry {
    pub attempt: u32,
    pub retry_delay_ms: f64,
    pub error: String,
    pub error_status: Option<u16>,
    /// Present when it waits for a subscription's allowance to come back.
    pub usage_limit: Option<UsageLimit>,
}

#[derive(Deserialize)]
pub struct UsageLimit {
    /// In seconds since the epoch.
    pub resets_at: i64,
}

/// The state of a subscription's allowance.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimit {
    pub status: String,
    /// In seconds since the epoch.
    pub resets_at: Option<i64>,
    /// Whether paid extra usage keeps it going although the allowance is spent.
    #[serde(default)]
    pub is_using_overage: bool,
}

#[derive(Deserialize)]
pub struct StreamEvent {
    #[serde(default)]
    pub delta: Delta,
}

/// At most one of these is not empty.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Delta {
    pub text: String,
    pub thinking: String,
}

#[derive(Deserialize)]
pub struct Assistant {
    pub message: Content,
    /// Present on a subagent's messages.
    pub parent_tool_use_id: Option<String>,
    /// Present when the text is Claude Code's account of an error, and not the model's.
    pub error: Option<String>,
    /// Present when the text is the output of a command, and not the model's.
    pub local_command_source: Option<String>,
    #[serde(default)]
    pub local_command_outcome: Value,
}

/// One of Loom's prompts played back, or the result of a tool.
#[derive(Deserialize)]
pub struct User {
    pub uuid: Option<String>,
    pub message: Content,
    /// The result in the tool's own terms. A subagent's results come without it.
    #[serde(default)]
    pub tool_use_result: Value,
    #[serde(default)]
    pub tool_result_meta: Vec<ResultMeta>,
}

#[derive(Deserialize)]
pub struct Content {
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<Block>,
}

/// A command is played back as one string. Blocks of other kinds are left out.
fn blocks<'de, D: Deserializer<'de>>(content: D) -> Result<Vec<Block>, D::Error> {
    Ok(match Value::deserialize(content)? {
        Value::String(text) => vec![Block::Text { text }],
        blocks => blocks.as_array().into_iter().flatten().filter_map(by_type).collect(),
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text { text: String },
    Thinking { thinking: String },
    ToolUse(ToolUse),
    ToolResult(ToolOutput),
}

#[derive(Deserialize)]
pub struct ToolUse {
    pub id: String,
    pub name: String,
    pub input: Value,
}

#[derive(Deserialize)]
pub struct ToolOutput {
    pub tool_use_id: String,
    /// One string, or a list of blocks.
    #[serde(default)]
    pub content: Value,
    #[serde(default)]
    pub is_error: bool,
}

#[derive(Deserialize)]
pub struct ResultMeta {
    pub id: String,
    /// Present when the tool was refused or stopped.
    pub non_execution_kind: Option<String>,
    pub write_kind: Option<String>,
}

/// The end of a turn, or of a start that failed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub session_id: Option<String>,
    pub is_error: bool,
    pub terminal_reason: Option<String>,
    pub startup_failure_reason: Option<String>,
    pub api_error_status: Option<u16>,
    pub result: Option<String>,
    pub errors: Vec<String>,
    pub user_message_uuids: Vec<String>,
    /// Present when something other than a prompt began the turn.
    pub origin: Option<Value>,
    /// Running totals by model.
    #[serde(rename = "modelUsage")]
    pub model_usage: BTreeMap<String, ModelUsage>,
    pub model_usage_since_last_result: Option<BTreeMap<String, ModelUsage>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ModelUsage {
    /// Without the tokens read from the cache or written to it.
    pub input_tokens: u64,
    pub cache_read_input_tokens: u64,
    pub cache_creation_input_tokens: u64,
    pub output_tokens: u64,
    #[serde(rename = "costUSD")]
    pub cost_usd: Option<f64>,
    pub context_window: Option<u32>,
}
