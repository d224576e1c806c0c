//! The tool calls of a session file, read as those of a live session are.

use std::path::PathBuf;

use loompad_protocol::ToolStatus;
use serde_json::Value;

use super::tools::Tools;
use super::wire::{Block, Content, ResultMeta, ToolOutput, User};
use crate::{Outbox, Report};

pub struct Replay(Tools);

impl Default for Replay {
    fn default() -> Self {
        Self(Tools::new(PathBuf::new()))
    }
}

impl Replay {
    /// Takes a `tool_use` block.
    pub fn call(&mut self, block: Value) -> Vec<Report> {
        let mut out = Outbox::default();
        if let Ok(call) = serde_json::from_value(block) {
            self.0.begin(call, false, &mut out);
        }
        out.reports
    }

    /// Takes a `tool_result` block and the tool's own details. `stop` says that the call was denied
    /// or cancelled.
    pub fn result(
        &mut self,
        block: Value,
        details: Value,
        stop: Option<ToolStatus>,
    ) -> Vec<Report> {
        let mut out = Outbox::default();
        if let Ok(output) = serde_json::from_value::<ToolOutput>(block) {
            let meta = ResultMeta {
                id: output.tool_use_id.clone(),
                non_execution_kind: stop.map(|_| String::new()),
                write_kind: None,
            };
            let message = User {
                uuid: None,
                message: Content { content: vec![Block::ToolResult(output)] },
                tool_use_result: details,
                tool_result_meta: vec![meta],
            };
            self.0.finish(&message, stop == Some(ToolStatus::Cancelled), &mut out);
        }
        out.reports
    }
}
