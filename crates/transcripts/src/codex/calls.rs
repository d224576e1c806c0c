//! Tool calls as the model made them, which is all that an older rollout has of them.

use std::collections::HashMap;

use loompad_protocol::{Body, Change, FileEdit, PlanStep, ToolCall, ToolKind, ToolStatus, hunk};
use serde::Deserialize;
use serde_json::Value;

use super::items::{command_line, tell_edit};
use crate::teller::{Teller, take, take_list, take_text};
use crate::{Result, tools};

const PATCH_OPENING: &str = "*** Begin Patch";

/// The calls that await their outputs.
#[derive(Default)]
pub(super) struct Calls(HashMap<String, Pending>);

enum Pending {
    Tool(ToolCall),
    Patch(ToolCall, String),
    Questions(Value),
}

impl Calls {
    pub fn has(&self, id: &Value) -> bool {
        id.as_str().is_some_and(|id| self.0.contains_key(id))
    }

    /// With `has_items`, only plans and questions are not told better elsewhere.
    pub fn begin(&mut self, mut item: Value, has_items: bool, teller: &mut Teller) -> Result<()> {
        let (id, name) = (take_text(&mut item, "/call_id"), take_text(&mut item, "/name"));
        let raw = take_text(&mut item, "/arguments") + &take_text(&mut item, "/input");
        let mut arguments =
            serde_json::from_str(&raw).unwrap_or_else(|_| take(&mut item, "/action"));
        let pending = match &*name {
            "update_plan" => return teller.event(Body::Plan { steps: plan(&mut arguments) }),
            "request_user_input" => Pending::Questions(take(&mut arguments, "/questions")),
            _ if has_items => return Ok(()),
            _ => Pending::tool(id.clone(), name, raw, &arguments),
        };
        if let Pending::Tool(call) | Pending::Patch(call, _) = &pending {
            teller.call(call.clone());
        }
        self.0.insert(id, pending);
        Ok(())
    }

    pub fn end(&mut self, mut item: Value, teller: &mut Teller) -> Result<()> {
        let Some(pending) = self.0.remove(&take_text(&mut item, "/call_id")) else { return Ok(()) };
        let output = item.pointer_mut("/output/content").map(Value::take);
        let output = tools::text_of(output.unwrap_or_else(|| take(&mut item, "/output")));
        let (call, patch) = match pending {
            Pending::Tool(call) => (call, None),
            Pending::Patch(call, patch) => (call, Some(patch)),
            Pending::Questions(questions) => {
                let replies: Value = serde_json::from_str(&output).unwrap_or_default();
                let answer = |_, asked: &Value| {
                    &replies["answers"][asked["id"].as_str().unwrap_or("")]["answers"]
                };
                return tools::answered(&questions, answer).map_or(Ok(()), |it| teller.deed(it));
            }
        };
        let (output, exit_code) = outcome(output);
        let mut result = tools::ended(call, output, exit_code);
        if exit_code.is_none() && result.call.tool != ToolKind::Other {
            result.status = status_in_words(&result.output, patch.is_some());
        }
        let applied = patch.filter(|_| result.status == ToolStatus::Succeeded);
        teller.result(result)?;
        for (edit, moved_to) in applied.as_deref().map(edits).unwrap_or_default() {
            tell_edit(edit, moved_to, teller)?;
        }
        Ok(())
    }
}

impl Pending {
    fn tool(id: String, name: String, raw: String, arguments: &Value) -> Self {
        let command = arguments.get("command").or(arguments.get("cmd"));
        let is_shell =
            matches!(&*name, "" | "shell" | "shell_command" | "exec_command" | "container.exec");
        let patch = match command.filter(|_| is_shell) {
            Some(words) if words[0] == "apply_patch" => {
                words[1].as_str().unwrap_or_default().to_owned()
            }
            Some(command) => match command_line(command) {
                script if script.starts_with("apply_patch <<") => script,
                script => return Self::Tool(tools::shell(id, script)),
            },
            None if name == "apply_patch" => arguments["input"].as_str().map_or(raw, str::to_owned),
            None => {
                return Self::Tool(ToolCall { call: id, tool: ToolKind::Other, name, input: raw });
            }
        };
        let paths: Vec<_> = edits(&patch).into_iter().map(|(edit, _)| edit.path).collect();
        let (tool, name) = (ToolKind::Edit, "apply_patch".to_owned());
        Self::Patch(ToolCall { call: id, tool, name, input: paths.join(", ") }, patch)
    }
}

fn plan(arguments: &mut Value) -> Vec<PlanStep> {
    let step = |mut step: Value| {
        let status = Deserialize::deserialize(&step["status"]).ok()?;
        Some(PlanStep { text: take_text(&mut step, "/step"), status })
    };
    take_list(arguments, "/plan").into_iter().filter_map(step).collect()
}

/// A command's own output and its exit code, from either of the forms that the model was given.
fn outcome(output: String) -> (String, Option<i32>) {
    if output.starts_with(r#"{"output":"#)
        && let Ok(mut wrapped) = serde_json::from_str::<Value>(&output)
    {
        return (
            take_text(&mut wrapped, "/output"),
            tools::exit_code(&wrapped["metadata"]["exit_code"]),
        );
    }
    let framed = output.split_once("\nOutput:\n").filter(|(head, _)| head.contains("Wall time"));
    let Some((head, printed)) = framed else { return (output, None) };
    let code = head.lines().find_map(|line| {
        line.strip_prefix("Exit code: ")
            .or(line.strip_prefix("Process exited with code "))?
            .parse()
            .ok()
    });
    (printed.to_owned(), code)
}

/// For a command or patch that has no exit code: it was stopped, or still runs.
fn status_in_words(output: &str, is_patch: bool) -> ToolStatus {
    let first_line = output.lines().next().unwrap_or_default();
    if first_line.contains("rejected by user") {
        ToolStatus::Denied
    } else if first_line.starts_with("aborted") || output.ends_with("aborted by user") {
        ToolStatus::Cancelled
    } else if is_patch && !first_line.starts_with("Success") || first_line.starts_with("failed") {
        ToolStatus::Failed
    } else {
        ToolStatus::Succeeded
    }
}

/// The files of a patch in Codex's own format, each with where it moves to.
fn edits(patch: &str) -> Vec<(FileEdit, Option<&str>)> {
    let mut files: Vec<(FileEdit, Option<&str>)> = Vec::new();
    for line in patch.lines().skip_while(|line| !line.ends_with(PATCH_OPENING)) {
        let file = |path: &str, change| {
            (FileEdit { path: path.into(), change, diff: String::new() }, None)
        };
        match (
            line.strip_prefix("*** ").map(|it| it.split_once(": ").unwrap_or((it, ""))),
            files.last_mut(),
        ) {
            (Some(("Add File", path)), _) => files.push(file(path, Change::Added)),
            (Some(("Update File", path)), _) => files.push(file(path, Change::Modified)),
            (Some(("Delete File", path)), _) => files.push(file(path, Change::Deleted)),
            (Some(("Move to", path)), Some((_, moved_to))) => *moved_to = Some(path),
            (Some(("End Patch", _)), _) => break,
            (None, Some((edit, _))) if edit.change == Change::Added => {
                edit.diff.extend([line.strip_prefix('+').unwrap_or(line), "\n"]);
            }
            (None, Some((edit, _))) => edit.diff.extend([line, "\n"]),
            _ => {}
        }
    }
    for (edit, _) in files.iter_mut().filter(|(edit, _)| edit.change == Change::Added) {
        edit.diff = hunk::added(&edit.diff);
    }
    files
}
