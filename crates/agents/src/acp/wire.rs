//! The part of the protocol's schema that Loom reads. A field that is missing, null or of another
//! type reads as its default, so that one oddity does not cost the whole message.

use loompad_protocol::{PlanStep, StepStatus, Usage};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub(super) const VERSION: u64 = 1;
pub(super) const AUTH_REQUIRED: i64 = -32000;

pub(super) fn read<T: DeserializeOwned + Default>(value: Value) -> T {
    serde_json::from_value(value).unwrap_or_default()
}

pub(super) fn with_meta(mut params: Value, meta: Option<Value>) -> Value {
    if let Some(meta) = meta {
        params["_meta"] = meta;
    }
    params
}

fn lenient<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    field: D,
) -> Result<T, D::Error> {
    Value::deserialize(field).map(read)
}

/// Declares structs whose fields are all read by [`lenient`].
macro_rules! messages {
    ($($(#[$about:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$about])*
        #[derive(Debug, Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$note])* #[serde(deserialize_with = "lenient")] pub $field: $type,)*
        }
    )*};
}

messages! {
    /// The result of `initialize`.
    Greeting {
        protocol_version: u64,
        agent_capabilities: Value,
        agent_info: Value,
        #[serde(rename = "_meta")]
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
        #[serde(rename = "_meta")]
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
        #[serde(rename = "_meta")]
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
        #[serde(rename = "_meta")]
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
        #[serde(rename = "_meta")]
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
