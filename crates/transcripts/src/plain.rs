//! The plain transcript: a JSON object for each message or tool call.

use loompad_protocol::{AgentId, Body, Role, ToolCall, limits};
use serde::Deserialize;
use serde_json::Value;

use crate::rows::Rows;
use crate::tools::{self, as_text, ended, kind};
use crate::{Deed, Entry, Result, Sink, Source};

const TYPES: [&str; 3] = ["user", "assistant", "tool"];

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", expecting = "an object with a \"type\"")]
enum Row {
    User {
        text: String,
    },
    Assistant {
        agent: Option<AgentId>,
        text: String,
    },
    Tool {
        agent: Option<AgentId>,
        name: String,
        #[serde(default)]
        input: Value,
        output: Option<String>,
        #[serde(default)]
        exit_code: Value,
    },
}

pub(crate) fn owns(row: &Value) -> bool {
    type_of(row).is_some_and(|kind| TYPES.contains(&&*kind))
}

pub(crate) fn read(source: &Source, sink: Sink) -> Result<()> {
    let mut rows = Rows::open(source)?;
    let mut number = 0;
    while let Some(row) = rows.read()? {
        number += 1;
        sink(entry(row, number).map_err(|cause| rows.fault(cause))?)?;
    }
    Ok(())
}

fn type_of(row: &Value) -> Option<String> {
    Some(row["type"].as_str()?.trim().to_lowercase())
}

fn entry(mut row: Value, number: u64) -> std::result::Result<Entry, String> {
    match type_of(&row) {
        Some(kind) if !TYPES.contains(&&*kind) => return Ok(Entry::Unknown(kind)),
        Some(kind) => row["type"] = kind.into(),
        None => {}
    }
    let (agent, body) = match serde_json::from_value(row).map_err(|error| error.to_string())? {
        Row::User { text } => (None, Body::said(Role::User, text)),
        Row::Assistant { agent, text } => (agent, Body::said(Role::Assistant, text)),
        Row::Tool { agent, name, input, output, exit_code } => {
            let (tool, input) = (kind(&name), as_text(input));
            let call = ToolCall { call: format!("row-{number}"), tool, name, input };
            let whole = tools::exit_code(&exit_code);
            if whole.is_none() && !exit_code.is_null() {
                return Err(format!("the exit code {exit_code} is not a whole number"));
            }
            (agent, Body::ToolResult(ended(call, output.unwrap_or_default(), whole)))
        }
    };
    check_agent(agent.as_ref())?;
    Ok(Entry::Deed { time: None, agent, deed: Deed::Event(body) })
}

pub(crate) fn check_agent(agent: Option<&AgentId>) -> std::result::Result<(), &'static str> {
    let is_too_long = agent.is_some_and(|agent| agent.0.len() > limits::NAME_BYTES);
    if is_too_long { Err("the agent's name is too long") } else { Ok(()) }
}
