//! Grok's tool calls, much of which it tells only in `_meta` and in their raw output.

use loompad_protocol::{Change, FileEdit, ToolResult, ToolStatus, hunk};
use serde_json::Value;

use crate::acp::wire::{self, Location, Tool};

pub(super) fn mend(update: &mut Tool) {
    update.mark_new_files();
    let (about, input) = (&update.meta["x.ai/tool"], &update.raw_input);
    let Some(name) = about["name"].as_str() else { return };
    // All MCP tools are called through this one.
    let target = input["tool_name"].as_str().filter(|_| name == "use_tool");
    update.name = Some(target.unwrap_or(name).to_owned());
    update.kind = about["kind"].as_str().map(|kind| match kind {
        "write" => "edit".to_owned(),
        "list" => "read".to_owned(),
        "web_fetch" => "fetch".to_owned(),
        _ => kind.to_owned(),
    });
    let path = ["file_path", "target_file", "target_directory"].map(|key| input[key].as_str());
    if let Some(path) = path.into_iter().flatten().next() {
        update.locations = Some(vec![Location { path: path.to_owned() }]);
    }
    // Later updates repeat the input with additions, which would change the call.
    if target.is_some() {
        update.raw_input = update.raw_input["tool_input"].take();
    }
}

pub(super) fn refine(result: &mut ToolResult, tool: &Tool) {
    let raw = &tool.raw_output;
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let output = match raw["type"].as_str() {
        Some("Bash") if result.status == ToolStatus::Succeeded => {
            result.exit_code = wire::read(raw["exit_code"].clone());
            None
        }
        Some("MCP") => text(&raw["output"]["OkayOutput"]).or(text(&raw["output"]["Error"])),
        Some("ListDir") => text(&raw["Content"]["content"]),
        Some("GrepSearch") => String::from_utf8(wire::read(raw["stdout"].clone())).ok(),
        _ => None,
    };
    if let Some(output) = output {
        result.output = output;
    }
    let denied = result.output.starts_with("Hook denied: ")
        || result.output.contains("Denied by permission policy");
    if denied && result.status == ToolStatus::Failed {
        result.status = ToolStatus::Denied;
    }
}

/// Its `diff` content is only the fragment that was replaced, but each replacement is also given
/// with its place and the lines around it. What follows it on its own line is not.
pub(super) fn edit(tool: &Tool) -> Option<FileEdit> {
    let applied = tool.raw_output.get("EditsApplied").filter(|it| it["old_string"] != "")?;
    let mut diff = String::new();
    for replacement in applied["edits"]["details"].as_array()? {
        let [before, prefix, old, new, after] =
            ["context_before", "line_prefix", "old_string", "new_string", "context_after"]
                .map(|key| replacement[key].as_str().unwrap_or_default());
        let lines = |text: &str| match format!("{prefix}{text}") {
            lines if lines.is_empty() || lines.ends_with('\n') => format!("{before}{lines}{after}"),
            lines => format!("{before}{lines}\n{after}"),
        };
        let skipped = |key| {
            let line: usize = wire::read(replacement.get(key)?.clone());
            Some(line.saturating_sub(before.lines().count() + 1))
        };
        let offsets = [skipped("old_line")?, skipped("new_line")?];
        for line in hunk::between(&lines(old), &lines(new)).split_inclusive('\n') {
            diff += shifted(line, offsets).as_deref().unwrap_or(line);
        }
    }
    let path = applied["absolute_path"].as_str()?.to_owned();
    Some(FileEdit { path, change: Change::Modified, diff })
}

/// Moves a hunk's header down by so many lines, in the old file and in the new.
fn shifted(header: &str, offsets: [usize; 2]) -> Option<String> {
    let (old, new) = header.strip_prefix("@@ -")?.strip_suffix(" @@\n")?.split_once(" +")?;
    let shift = |range: &str, offset| {
        let (start, length) = range.split_once(',').unwrap_or((range, "1"));
        Some(format!("{},{length}", start.parse::<usize>().ok()? + offset))
    };
    Some(format!("@@ -{} +{} @@\n", shift(old, offsets[0])?, shift(new, offsets[1])?))
}
