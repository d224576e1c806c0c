//! The completed items of a current rollout.

use loompad_agents::codex::{mcp_name, unwrap_shell};
use loompad_protocol::{Body, Change, FileEdit, ToolCall, ToolKind, ToolResult, ToolStatus, hunk};
use serde_json::Value;

use crate::Result;
use crate::teller::{Teller, take, take_text};
use crate::tools::{self, as_text, text_of};

/// A compaction has a row of its own, and a review's findings are also a message.
const BOOKKEEPING: &str =
    "ContextCompaction EnteredReviewMode ExitedReviewMode HookPrompt Reasoning";

pub(super) fn tell(mut item: Value, teller: &mut Teller) -> Result<()> {
    let status = match item["status"].as_str().unwrap_or("completed") {
        "completed" => ToolStatus::Succeeded,
        "failed" => ToolStatus::Failed,
        "declined" => ToolStatus::Denied,
        _ => ToolStatus::Cancelled,
    };
    let exit_code = tools::exit_code(&item["exit_code"]);
    let item = &mut item;
    let (tool, name, input, output) = match &*take_text(item, "/type") {
        "AgentMessage" => return teller.reply(text_of(take(item, "/content"))),
        "Plan" => return teller.reply(take_text(item, "/text")),
        "FileChange" if status == ToolStatus::Succeeded => {
            return tell_edits(take(item, "/changes"), teller);
        }
        "FileChange" => {
            let paths = item["changes"].as_object().into_iter().flat_map(|changes| changes.keys());
            let paths = paths.map(String::as_str).collect::<Vec<_>>().join(", ");
            (ToolKind::Edit, "apply_patch".into(), paths, take_text(item, "/stderr"))
        }
        "CommandExecution" => {
            let command = command_line(&item["command"]);
            (ToolKind::Shell, "shell".into(), command, take_text(item, "/aggregated_output"))
        }
        "McpToolCall" => {
            let name = mcp_name(&take_text(item, "/server"), &take_text(item, "/tool"));
            let output =
                text_of(take(item, "/result/content")) + &take_text(item, "/error/message");
            (ToolKind::Other, name, as_text(take(item, "/arguments")), output)
        }
        "CollabAgentToolCall" => {
            (ToolKind::Other, take_text(item, "/tool"), take_text(item, "/prompt"), String::new())
        }
        "WebSearch" => {
            (ToolKind::Search, "web_search".into(), take_text(item, "/query"), String::new())
        }
        "ImageView" => {
            (ToolKind::Read, "view_image".into(), take_text(item, "/path"), String::new())
        }
        kind => return teller.pass_over(kind, BOOKKEEPING),
    };
    let call = ToolCall { call: take_text(item, "/id"), tool, name, input };
    teller.result(ToolResult { call, status, output, exit_code })
}

/// Takes the changes of a patch that was applied, by path.
pub(super) fn tell_edits(changes: Value, teller: &mut Teller) -> Result<()> {
    let Value::Object(mut changes) = changes else { return Ok(()) };
    // Codex writes them in no fixed order.
    changes.sort_keys();
    for (path, mut file) in changes {
        let content = take_text(&mut file, "/content");
        let (change, diff) = match file["type"].as_str() {
            Some("add") => (Change::Added, hunk::added(&content)),
            Some("delete") => (Change::Deleted, hunk::deleted(&content)),
            _ => (Change::Modified, take_text(&mut file, "/unified_diff")),
        };
        tell_edit(FileEdit { path, change, diff }, file["move_path"].as_str(), teller)?;
    }
    Ok(())
}

pub(super) fn tell_edit(edit: FileEdit, moved_to: Option<&str>, teller: &mut Teller) -> Result<()> {
    let Some(target) = moved_to else { return teller.event(Body::FileEdit(edit)) };
    let FileEdit { path, diff, .. } = edit;
    teller.event(Body::FileEdit(FileEdit {
        path,
        change: Change::Deleted,
        diff: String::new(),
    }))?;
    teller.event(Body::FileEdit(FileEdit { path: target.to_owned(), change: Change::Added, diff }))
}

/// A command as the model wrote it, from a string or a list of words.
pub(super) fn command_line(command: &Value) -> String {
    let Some(words) = command.as_array() else { return as_text(command.clone()) };
    let words: Vec<_> = words.iter().filter_map(Value::as_str).collect();
    match words[..] {
        ["bash" | "zsh" | "sh", "-c" | "-lc", script] => script.to_owned(),
        _ => shlex::try_join(words.iter().copied())
            .map_or_else(|_| words.join(" "), |it| unwrap_shell(&it)),
    }
}
