//! Codex's tool calls and their results, in Loom's terms.

use std::collections::HashMap;
use std::path::Path;

use loompad_protocol::{Change, FileEdit, ToolCall, ToolKind, ToolResult, ToolStatus, hunk};

use super::wire::{ChangeKind, FileChange, Item, ItemKind, McpError, Status};
use crate::{Outbox, Report};

/// The calls that await their results. A command can outlast its turn.
#[derive(Default)]
pub struct Tools {
    running: HashMap<String, Running>,
}

struct Running {
    call: ToolCall,
    turn: String,
    /// What a command has printed so far, which is all there is if it is cut off.
    output: String,
    edits: Vec<FileEdit>,
}

/// How much of a running command's output is kept.
const PARTIAL_OUTPUT_BYTES: usize = 64 * 1024;

/// Codex counts a refused MCP call as failed, with this error.
const MCP_REFUSAL: &str = "user rejected MCP tool call";

impl Tools {
    pub fn begin(&mut self, item: &Item, turn: &str, out: &mut Outbox) {
        // A search has its query only at the end.
        if self.running.contains_key(&item.id) || matches!(item.kind, ItemKind::WebSearch { .. }) {
            return;
        }
        let Some(call) = describe(item) else { return };
        out.report(Report::ToolCall(call.clone()));
        let running = Running {
            call,
            turn: turn.to_owned(),
            output: String::new(),
            edits: edits_of(&item.kind),
        };
        self.running.insert(item.id.clone(), running);
    }

    pub fn printed(&mut self, id: &str, text: &str) {
        if let Some(it) =
            self.running.get_mut(id).filter(|it| it.output.len() < PARTIAL_OUTPUT_BYTES)
        {
            it.output.push_str(text);
        }
    }

    pub fn revise(&mut self, id: &str, changes: &[FileChange]) {
        if let Some(running) = self.running.get_mut(id) {
            running.edits = edits(changes);
        }
    }

    /// The edits that a running call proposes.
    pub fn proposed_edits(&self, id: &str) -> &[FileEdit] {
        self.running.get(id).map_or(&[], |running| &running.edits)
    }

    pub fn finish(&mut self, item: Item, out: &mut Outbox) {
        let Some(call) = describe(&item) else { return };
        if matches!(item.kind, ItemKind::WebSearch { .. }) {
            out.report(Report::ToolCall(call.clone()));
        } else if self.running.remove(&item.id).is_none() {
            return;
        }
        let edits = edits_of(&item.kind);
        let (status, output, exit_code) = outcome(item.kind);
        let status = match status {
            Status::Completed => ToolStatus::Succeeded,
            Status::Failed => ToolStatus::Failed,
            Status::Declined => ToolStatus::Denied,
            Status::Pending | Status::InProgress | Status::Interrupted => ToolStatus::Cancelled,
        };
        out.report(Report::ToolResult(ToolResult { call, status, output, exit_code }));
        if status == ToolStatus::Succeeded {
            edits.into_iter().for_each(|edit| out.report(Report::FileEdit(edit)));
        }
    }

    /// Ends the calls of a turn that was interrupted, with what they had printed.
    pub fn cancel(&mut self, turn: &str, out: &mut Outbox) {
        for (_, Running { call, output, .. }) in self.running.extract_if(|_, it| it.turn == turn) {
            let status = ToolStatus::Cancelled;
            out.report(Report::ToolResult(ToolResult { call, status, output, exit_code: None }));
        }
    }
}

/// The command as the model wrote it, without the shell that Codex wraps around it.
pub fn unwrap_shell(command: &str) -> String {
    let is_shell = |program: &str| {
        Path::new(program).file_name().is_some_and(|it| it == "bash" || it == "zsh" || it == "sh")
            // The model chooses the shell, and could name a script of its own so.
            && ["/bin/", "/usr/", "/opt/homebrew/", "/nix/store/"].iter().any(|it| program.starts_with(it))
            && !program.contains("..")
    };
    match shlex::split(command).as_deref() {
        Some([shell, flag, script]) if is_shell(shell) && matches!(&**flag, "-c" | "-lc") => {
            script.clone()
        }
        _ => command.to_owned(),
    }
}

pub fn mcp_name(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

pub fn paths(edits: &[FileEdit]) -> String {
    edits.iter().map(|edit| edit.path.as_str()).collect::<Vec<_>>().join(", ")
}

fn describe(item: &Item) -> Option<ToolCall> {
    let (tool, name, input) = match &item.kind {
        ItemKind::CommandExecution { command, .. } => {
            (ToolKind::Shell, "shell".into(), unwrap_shell(command))
        }
        ItemKind::FileChange { changes, .. } => {
            (ToolKind::Edit, "apply_patch".into(), paths(&edits(changes)))
        }
        ItemKind::McpToolCall { server, tool, arguments, .. } => {
            (ToolKind::Other, mcp_name(server, tool), arguments.to_string())
        }
        ItemKind::CollabAgentToolCall { tool, prompt, .. } => {
            (ToolKind::Other, tool.clone(), prompt.clone().unwrap_or_default())
        }
        ItemKind::WebSearch { query } => (ToolKind::Search, "web_search".into(), query.clone()),
        ItemKind::ImageView { path } => (ToolKind::Read, "view_image".into(), path.clone()),
        _ => return None,
    };
    Some(ToolCall { call: item.id.clone(), tool, name, input })
}

/// The status, output and exit code of a call that ended.
fn outcome(item: ItemKind) -> (Status, String, Option<i32>) {
    match item {
        ItemKind::CommandExecution { status, aggregated_output, exit_code, .. } => {
            (status, aggregated_output.unwrap_or_default(), exit_code)
        }
        ItemKind::McpToolCall { error: Some(McpError { message }), .. } => {
            (if message == MCP_REFUSAL { Status::Declined } else { Status::Failed }, message, None)
        }
        ItemKind::McpToolCall { status, result, .. } => {
            let blocks = result.iter().flat_map(|result| &result.content);
            let texts: Vec<_> = blocks.filter_map(|block| block["text"].as_str()).collect();
            (status, texts.join("\n"), None)
        }
        ItemKind::FileChange { status, .. } | ItemKind::CollabAgentToolCall { status, .. } => {
            (status, String::new(), None)
        }
        _ => (Status::Completed, String::new(), None),
    }
}

fn edits_of(item: &ItemKind) -> Vec<FileEdit> {
    if let ItemKind::FileChange { changes, .. } = item { edits(changes) } else { Vec::new() }
}

fn edits(changes: &[FileChange]) -> Vec<FileEdit> {
    let edit =
        |path: &Path, change, diff| FileEdit { path: path.display().to_string(), change, diff };
    let edits = changes.iter().flat_map(|FileChange { path, details, diff }| match details.kind {
        ChangeKind::Add => vec![edit(path, Change::Added, hunk::added(diff))],
        ChangeKind::Delete => vec![edit(path, Change::Deleted, hunk::deleted(diff))],
        ChangeKind::Update if let Some(target) = &details.move_path => {
            let hunks = diff.rsplit_once("\n\nMoved to: ").map_or(&**diff, |(hunks, _)| hunks);
            vec![
                edit(path, Change::Deleted, String::new()),
                edit(target, Change::Added, hunks.into()),
            ]
        }
        ChangeKind::Update => vec![edit(path, Change::Modified, diff.clone())],
    });
    edits.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_system_shell_is_unwrapped() {
        assert_eq!(unwrap_shell(r#"/bin/zsh -c "echo \"it's\" "'$HOME'"#), r#"echo "it's" $HOME"#);
        for command in ["./bash -lc ls", "/usr/../tmp/sh -c ls", "/bin/sh -c a b", "/bin/sh -c '"] {
            assert_eq!(unwrap_shell(command), command);
        }
    }
}
