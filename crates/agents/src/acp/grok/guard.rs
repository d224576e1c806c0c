//! Loom's modes, as decisions on Grok's tool calls.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use loompad_protocol::ToolKind;
use serde_json::{Value, json};

use crate::Launch;
use crate::acp::wire::Tool;

/// Grok names a tool of an MCP server `SERVER__TOOL`.
const LOOMS_TOOLS: &str = "loom__";
const READING_TOOLS: [&str; 9] = [
    "read_file",
    "list_dir",
    "grep",
    "hashline_read",
    "hashline_grep",
    "search_tool",
    "web_search",
    "todo_write",
    "ask_user_question",
];
/// These go on after the turn, or enter a mode that only Grok's own interface can end.
const WITHHELD_TOOLS: [&str; 4] = ["monitor", "scheduler_create", "workflow", "enter_plan_mode"];

pub(super) struct Guard {
    read_only: bool,
    tree: PathBuf,
    cwd: PathBuf,
    /// The folders of this turn's calls by subagents that work elsewhere. Only the hook is told.
    elsewhere: HashMap<String, PathBuf>,
}

impl Guard {
    pub fn new(launch: &Launch) -> Self {
        let (tree, cwd) = (launch.tree.clone(), launch.cwd.clone());
        Self { read_only: launch.read_only, tree, cwd, elsewhere: HashMap::new() }
    }

    /// The result of the hook. A call that it lets pass is still subject to the user's own rules.
    pub fn decide(&mut self, call: &Value, in_turn: bool) -> Value {
        let folder = call["cwd"].as_str().filter(|cwd| self.cwd != Path::new(cwd));
        if let Some((id, folder)) = call["toolUseId"].as_str().zip(folder) {
            self.elsewhere.insert(id.to_owned(), folder.into());
        }
        let tool = call["toolName"].as_str().unwrap_or_default();
        let background = background(&call["toolInput"]);
        let reason = match tool {
            _ if !in_turn => "The turn is over.",
            _ if tool.starts_with(LOOMS_TOOLS) || READING_TOOLS.contains(&tool) => return json!({}),
            _ if self.read_only => "This session is read-only.",
            _ if WITHHELD_TOOLS.contains(&tool) => "That tool is not available here.",
            "run_terminal_command" if background == Some(true) => {
                "`background` is not available here. To leave a command running, use \
                 `nohup COMMAND >LOG 2>&1 &`."
            }
            "spawn_subagent" if background != Some(false) => {
                "Subagents cannot run in the background here. Pass `background: false`."
            }
            _ => return json!({}),
        };
        json!({ "decision": "deny", "systemMessage": reason })
    }

    /// Makes a file's path absolute, if it starts from another folder than the session's.
    pub fn locate(&self, update: &mut Tool) {
        let path = update.raw_input["file_path"].as_str().filter(|path| is_literal(path));
        if let Some((folder, path)) = self.elsewhere.get(&update.tool_call_id).zip(path) {
            update.raw_input["file_path"] = folder.join(path).to_string_lossy().into();
        }
    }

    pub fn end_turn(&mut self) {
        self.elsewhere.clear();
    }

    pub fn needs_no_approval(&self, tool: &Tool, request_meta: &Value) -> bool {
        // Grok explains in `_meta` why a file is special, as a git hook or its own config is.
        let plain_edit = tool.call().tool == ToolKind::Edit && request_meta.is_null();
        let path = tool.raw_input["file_path"].as_str().filter(|it| plain_edit && is_literal(it));
        tool.is_named(LOOMS_TOOLS)
            || path.and_then(|path| self.place_of(path)).is_some_and(|place| self.holds(&place))
    }

    /// The nearest folder or file on the way to `path` that exists, with all links followed. This
    /// looks at the disk, since a link in the tree can lead out of it.
    fn place_of(&self, path: &str) -> Option<PathBuf> {
        let path = self.cwd.join(path);
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
        let mut rest = path.strip_prefix(existing).ok()?.components();
        existing.canonicalize().ok().filter(|_| !rest.any(|part| part == Component::ParentDir))
    }

    fn holds(&self, place: &Path) -> bool {
        self.tree.canonicalize().is_ok_and(|tree| place.starts_with(tree))
    }
}

/// Grok would trim any other path, or expand it.
fn is_literal(path: &str) -> bool {
    !path.starts_with('~') && path.trim().trim_matches(['"', '\'']) == path
}

/// Whether a call asks for the background, if it says. Grok also takes `"yes"` or `1` for true.
fn background(input: &Value) -> Option<bool> {
    let given = [&input["background"], &input["is_background"]].into_iter();
    given.filter(|it| !it.is_null()).map(|it| *it != false && *it != "false").max()
}
