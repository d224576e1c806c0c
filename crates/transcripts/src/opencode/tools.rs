//! OpenCode's tool calls, each of which holds its own result.

use std::path::Path;

use loompad_agents::opencode;
use loompad_protocol::{Body, Change, FileEdit, ToolCall, ToolKind, ToolStatus, hunk};
use serde_json::Value;

use crate::Result;
use crate::teller::{Teller, take, take_list, take_text};
use crate::tools::{self, answered, as_text, text_of};

/// Where a tool's input names what it acts on.
const SUBJECTS: [&str; 6] = ["command", "pattern", "query", "url", "filePath", "path"];

pub(super) fn tell(mut part: Value, folder: &Path, teller: &mut Teller) -> Result<()> {
    let either = |first: String, second| if first.is_empty() { second } else { first };
    let name = either(take_text(&mut part, "/tool"), take_text(&mut part, "/name"));
    let id = either(take_text(&mut part, "/callID"), take_text(&mut part, "/id"));
    let state = &mut take(&mut part, "/state");
    let (mut input, metadata) = (take(state, "/input"), take(state, "/metadata"));
    if name == "todowrite" {
        return teller.event(Body::Plan { steps: opencode::steps(take(&mut input, "/todos")) });
    } else if let Some(answers) =
        answered(&input["questions"], |number, _| &metadata["answers"][number])
    {
        return teller.deed(answers);
    }

    let tool = tools::kind(&name);
    let subject =
        SUBJECTS.iter().find_map(|key| input[key].as_str()).filter(|_| tool != ToolKind::Other);
    let call = ToolCall {
        call: id,
        tool,
        name,
        input: subject.map_or_else(|| as_text(input.clone()), str::to_owned),
    };
    let exit_code = tools::exit_code(&metadata["exit"]);
    let mut blocks = take_list(state, "/content");
    // Later blocks only put the exit code in words.
    blocks.truncate(if exit_code.is_some() { 1 } else { usize::MAX });
    let output = either(take_text(state, "/output"), text_of(blocks.into()));
    let mut result = tools::ended(call, output, exit_code);
    match state["status"].as_str() {
        Some("completed") => {}
        Some("error") => {
            result.output = either(take_text(state, "/error/message"), take_text(state, "/error"));
            result.status = if opencode::is_denial(&result.output) {
                ToolStatus::Denied
            } else {
                ToolStatus::Failed
            };
        }
        _ => result.status = ToolStatus::Cancelled,
    }
    if (tool, result.status) != (ToolKind::Edit, ToolStatus::Succeeded) {
        return teller.result(result);
    }
    for mut edit in edits(result.call.input, &input, &metadata, &result.output) {
        edit.path = folder.join(edit.path).to_string_lossy().into_owned();
        teller.event(Body::FileEdit(edit))?;
    }
    Ok(())
}

fn edits(path: String, input: &Value, metadata: &Value, output: &str) -> Vec<FileEdit> {
    if let Some(files) = metadata["files"].as_array() {
        let edit = |file: &Value| {
            let path = file["filePath"].as_str().or(file["file"].as_str())?;
            let patch = file["patch"].as_str().or(file["diff"].as_str()).unwrap_or_default();
            Some(opencode::edit(
                path.to_owned(),
                file.get("status").unwrap_or(&file["type"]),
                patch,
            ))
        };
        return files.iter().filter_map(edit).collect();
    }
    let is_new = metadata["exists"] == false || output.starts_with("Created file");
    vec![match input["content"].as_str().filter(|_| is_new) {
        Some(content) => FileEdit { path, change: Change::Added, diff: hunk::added(content) },
        None => opencode::edit(path, &Value::Null, metadata["diff"].as_str().unwrap_or_default()),
    }]
}
