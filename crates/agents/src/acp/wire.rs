//! The part of the protocol's schema that Loom reads. A field that is missing, null or of another
//! type reads as its default, so that one oddity does not cost the whole message.

use loompad_protocol::{PlanStep, StepStatus, Usage};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub(super) const VERSION: u64 = 1;
pub(super) const AUTH_REQUIRED: i64 = -32000;

/// The updates and other notifications that Loom reads, or has no use for.
pub(super) const KNOWN: &[&str] = &[
    "$/cancel_request",
    "agent_message_chunk",
    "agent_thought_chunk",
    "available_commands_update",
    "compaction_summary_chunk",
    "compaction_update",
    "config_option_update",
    "current_mode_update",
    "notice",
    "plan",
    "session_info_update",
    "tool_call",
    "tool_call_update",
    "usage_update",
    "user_message_chunk",
];

pub(super) fn read<T: DeserializeOwned + Default>(value: Value) -> T {
    serde_json::from_value(value).unwrap_or_default()
}

pub(super) fn with_meta(mut params: Value, meta: Option<Value>) -> Value {
    if let Some(meta) = meta {
        params["_meta"] = meta;
    }
    params
}

/// Takes the field of this name, which the protocol spells in camel case.
fn take(object: &mut Map<String, Value>, field: &str) -> Value {
    let mut words = field.split('_');
    let mut key = if field == "meta" { "_" } else { "" }.to_owned();
    key.extend(words.next());
    for word in words {
        key.push_str(&word[..1].to_ascii_uppercase());
        key.push_str(&word[1..]);
    }
    object.get_mut(&key).map(Value::take).unwrap_or_default()
}

/// Declares structs whose fields are each [`read`] by themselves.
macro_rules! messages {
    ($($(#[$about:meta])* $name:ident { $($field:ident: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Debug, Default, Deserialize)]
        #[serde(from = "Map<String, Value>")]
        pub(super) struct $name {
            $(pub $field: $type,)*
        }

        impl From<Map<String, Value>> for $name {
            fn from(mut object: Map<String, Value>) -> Self {
                Self { $($field: read(take(&mut object, stringify!($field))),)* }
            }
        }
    )*};
}

messages! {
    /// The result of `initialize`.
    Greeting {
        protocol_version: u64,
        agent_capabilities: Value,
        agent_info: Value,
        meta: Value,
    }

    /// The result of opening a session, or of changing a setting.
    SessionState {
        session_id: Option<String>,
        config_options: Option<Vec<ConfigOption>>,
        models: Option<Models>,
        modes: Value,
    }

    /// How models were offered before there were config options.
    Models {
        current_model_id: String,
        available_models: Vec<ModelInfo>,
    }

    ModelInfo {
        model_id: String,
        name: String,
        meta: Value,
    }

    Command {
        name: String,
        description: String,
    }

    ConfigOption {
        id: String,
        category: String,
        current_value: String,
        options: Vec<Choice>,
    }

    /// A value of a setting, or else a group of them.
    Choice {
        value: Option<String>,
        name: String,
        options: Vec<Choice>,
    }

    /// The result of `session/prompt`.
    TurnEnd {
        stop_reason: String,
        usage: Option<Tokens>,
        meta: Value,
    }

    #[derive(Clone, Copy)]
    Tokens {
        input_tokens: u64,
        output_tokens: u64,
        thought_tokens: u64,
        cached_read_tokens: Option<u64>,
        total_tokens: u64,
    }

    Chunk {
        message_id: Option<String>,
        content: Block,
    }

    /// Only a text block has text.
    Block {
        text: String,
    }

    /// A tool call, or the fields of one that have changed.
    Tool {
        tool_call_id: String,
        name: Option<String>,
        title: Option<String>,
        kind: Option<String>,
        status: Option<String>,
        locations: Option<Vec<Location>>,
        content: Option<Vec<ToolContent>>,
        raw_input: Value,
        raw_output: Value,
        meta: Value,
    }

    Location {
        path: String,
    }

    /// Output, or a diff if it has a path.
    ToolContent {
        content: Block,
        path: Option<String>,
        old_text: Option<String>,
        new_text: String,
    }

    Step {
        content: String,
        status: String,
    }

    /// A `usage_update`.
    Gauge {
        used: u64,
        size: Option<u32>,
        cost: Cost,
    }

    /// The session's running total.
    Cost {
        amount: Option<f64>,
        currency: String,
    }

    PermissionRequest {
        tool_call: Tool,
        options: Vec<PermissionOption>,
        meta: Value,
    }

    PermissionOption {
        option_id: String,
        kind: String,
    }
}

impl From<Tokens> for Usage {
    fn from(tokens: Tokens) -> Self {
        let output = tokens.output_tokens.saturating_add(tokens.thought_tokens);
        // Agents differ on whether input includes cached tokens, but the total always does.
        let input = tokens.input_tokens.max(tokens.total_tokens.saturating_sub(output));
        Self {
            input_tokens: Some(input),
            cached_tokens: tokens.cached_read_tokens,
            output_tokens: Some(output),
            ..Self::default()
        }
    }
}

pub(super) fn plan(steps: Value) -> Vec<PlanStep> {
    let step = |Step { content, status }| {
        let status = match &*status {
            "cancelled" => return None,
            "completed" => StepStatus::Completed,
            "in_progress" => StepStatus::InProgress,
            _ => StepStatus::Pending,
        };
        Some(PlanStep { text: content, status })
    };
    read::<Vec<Step>>(steps).into_iter().filter_map(step).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_odd_field_costs_only_itself() {
        let usage = json!({ "inputTokens": "many", "cachedReadTokens": 7 });
        let end: TurnEnd =
            read(json!({ "stopReason": null, "usage": usage, "_meta": 1, "new": 2 }));
        let usage = end.usage.unwrap();
        assert_eq!((usage.input_tokens, usage.cached_read_tokens), (0, Some(7)));
        assert_eq!((&*end.stop_reason, end.meta), ("", json!(1)));
    }
}
