//! Claude Code's tool calls and their results, in Loom's terms.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use loompad_protocol::{Change, FileEdit, ToolCall, ToolKind, ToolResult, ToolStatus, hunk};
use serde::Deserialize;
use serde_json::Value;

use super::asks::QUESTION_TOOL;
use super::plan::{self, Plan};
use super::wire::{Block, ResultMeta, ToolOutput, ToolUse, User};
use crate::{Outbox, Report};

/// The calls that await their results.
pub struct Tools {
    cwd: PathBuf,
    running: HashMap<String, ToolUse>,
    plan: Plan,
}

impl Tools {
    pub fn new(cwd: PathBuf) -> Self {
        Self { cwd, running: HashMap::new(), plan: Plan::default() }
    }

    pub fn begin(&mut self, call: ToolUse, by_subagent: bool, out: &mut Outbox) {
        let plans = plan::TOOLS.contains(&call.name.as_str());
        if call.name == QUESTION_TOOL || (plans && by_subagent) {
            return;
        }
        if !plans {
            out.report(Report::ToolCall(describe(&call)));
        }
        self.running.insert(call.id.clone(), call);
    }

    /// Reports the results in a message. Claude Code words a call that an interrupt cut off as a
    /// refusal, so `interrupted` tells the two apart.
    pub fn finish(&mut self, message: &User, interrupted: bool, out: &mut Outbox) {
        for block in &message.message.content {
            let Block::ToolResult(output) = block else { continue };
            let Some(call) = self.running.remove(&output.tool_use_id) else { continue };
            let details = &message.tool_use_result;
            let meta = message.tool_result_meta.iter().find(|meta| meta.id == call.id);
            let status = match (output.is_error, meta.and_then(|it| it.non_execution_kind.as_ref()))
            {
                (false, _) => ToolStatus::Succeeded,
                (true, None) => ToolStatus::Failed,
                (true, Some(_)) if interrupted => ToolStatus::Cancelled,
                (true, Some(_)) => ToolStatus::Denied,
            };
            if !plan::TOOLS.contains(&call.name.as_str()) {
                out.report(Report::ToolResult(result(describe(&call), status, output, details)));
            }
            if status == ToolStatus::Succeeded {
                let edit = edit(&call, details, meta, &self.cwd).map(Report::FileEdit);
                if let Some(effect) =
                    edit.or_else(|| self.plan.apply(&call, details).map(Report::Plan))
                {
                    out.report(effect);
                }
            }
        }
    }
}

/// What a tool does, and the command, path, address or query that it does it to.
pub fn classify<'a>(name: &str, input: &'a Value) -> (ToolKind, Option<&'a str>) {
    let (kind, field) = match name {
        "Bash" | "PowerShell" => (ToolKind::Shell, "command"),
        "Read" => (ToolKind::Read, "file_path"),
        "Edit" | "MultiEdit" | "Write" => (ToolKind::Edit, "file_path"),
        "NotebookEdit" => (ToolKind::Edit, "notebook_path"),
        "Glob" | "Grep" => (ToolKind::Search, "pattern"),
        "WebSearch" => (ToolKind::Search, "query"),
        "WebFetch" => (ToolKind::Fetch, "url"),
        _ => return (ToolKind::Other, None),
    };
    (kind, input[field].as_str())
}

fn describe(call: &ToolUse) -> ToolCall {
    let (tool, target) = classify(&call.name, &call.input);
    let input = target.map_or_else(|| call.input.to_string(), str::to_owned);
    ToolCall { call: call.id.clone(), tool, name: call.name.clone(), input }
}

fn result(call: ToolCall, status: ToolStatus, output: &ToolOutput, details: &Value) -> ToolResult {
    let text = text(&output.content);
    let (exit_code, output) = match (call.tool, status) {
        (ToolKind::Shell, ToolStatus::Failed) => match split_exit_code(&text) {
            Some((code, output)) => (Some(code), output.to_owned()),
            None => (None, text),
        },
        (ToolKind::Shell, ToolStatus::Succeeded) => {
            // It counts some other codes as success, such as grep's 1, and does not say which.
            let exit_code = details["returnCodeInterpretation"].is_null().then_some(0);
            let silent = details["stdout"] == "" && details["stderr"] == "";
            (exit_code, if silent { String::new() } else { text })
        }
        _ => (None, text),
    };
    ToolResult { call, status, output, exit_code }
}

fn split_exit_code(text: &str) -> Option<(i32, &str)> {
    let (first_line, output) = text.split_once('\n').unwrap_or((text, ""));
    Some((first_line.strip_prefix("Exit code ")?.parse().ok()?, output))
}

fn text(content: &Value) -> String {
    match content {
        Value::Array(blocks) => {
            blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
        }
        _ => content.as_str().unwrap_or_default().to_owned(),
    }
}

fn edit(
    call: &ToolUse,
    details: &Value,
    meta: Option<&ResultMeta>,
    cwd: &Path,
) -> Option<FileEdit> {
    let (ToolKind::Edit, Some(path)) = classify(&call.name, &call.input) else { return None };
    let created = details["type"] == "create"
        || meta.is_some_and(|meta| meta.write_kind.as_deref() == Some("create"));
    let (change, diff) = match call.input["content"].as_str().or(call.input["new_string"].as_str())
    {
        Some(content) if created => (Change::Added, hunk::added(content)),
        _ => {
            let hunks = Vec::<Hunk>::deserialize(&details["structuredPatch"]).unwrap_or_default();
            (Change::Modified, hunks.iter().map(Hunk::unified).collect())
        }
    };
    let path = cwd.join(path);
    Some(FileEdit { path: path.to_string_lossy().into_owned(), change, diff })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hunk {
    old_start: u32,
    old_lines: u32,
    new_start: u32,
    new_lines: u32,
    lines: Vec<String>,
}

impl Hunk {
    fn unified(&self) -> String {
        let Self { old_start, old_lines, new_start, new_lines, lines } = self;
        format!("@@ -{old_start},{old_lines} +{new_start},{new_lines} @@\n{}\n", lines.join("\n"))
    }
}
