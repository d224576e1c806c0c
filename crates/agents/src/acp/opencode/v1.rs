//! OpenCode 1. The `_loom/` notifications come from the plugin.

use std::path::Path;

use jiff::Timestamp;
use loompad_protocol::{
    Change, Code, FileEdit, PlanStep, Problem, ToolResult, TurnOptions, Usage, hunk,
};
use serde_json::Value;

use crate::acp::failure::{self, Retry};
use crate::acp::profile::{Habits, Profile, Signal};
use crate::acp::settings::Settings;
use crate::acp::wire::{Location, Tool, TurnEnd};
use crate::rpc::RpcError;
use crate::{Invocation, Launch};

#[derive(Default)]
pub(super) struct V1 {
    /// The one that the user's config names.
    model: Option<String>,
    /// The id of a compaction's summary, which streams as if it were an answer.
    summary: Option<Value>,
}

impl Profile for V1 {
    fn habits(&self) -> Habits {
        Habits {
            keeps_cut_prompts: true,
            records_prompts_first: true,
            deaf_until_begun: true,
            ends_normally_when_refused: true,
            lists_commands: true,
            unlisted_commands: &["compact"],
            extensions: &[
                "_loom/compacted",
                "_loom/config",
                "_loom/spent",
                "_loom/status",
                "_loom/summary",
            ],
        }
    }

    fn check_session(&self, settings: &Settings) -> Result<(), Problem> {
        let hint = "Unset `OPENCODE_PURE`, which blocks plugins, or run `opencode upgrade`.";
        super::check_plugin(settings, hint)
    }

    fn usual_options(&self) -> Option<TurnOptions> {
        Some(TurnOptions { model: Some(self.model.clone()?), ..TurnOptions::default() })
    }

    fn native_ui(&self, launch: &Launch, session: &str) -> Option<Invocation> {
        super::native_ui(launch, session, &[])
    }

    fn signal(&mut self, method: &str, params: &Value) -> Option<Signal> {
        match method {
            "_loom/config" => self.model = params["model"].as_str().map(str::to_owned),
            "_loom/summary" => self.summary = Some(params["messageId"].clone()),
            "_loom/status" => return status(params),
            "_loom/spent" => return Some(Signal::Spent(super::usage(params))),
            "_loom/compacted" => return Some(Signal::Compacted),
            _ => {}
        }
        (self.summary.as_ref() == Some(&params["update"]["messageId"])).then_some(Signal::Noise)
    }

    /// That counts the last model call only.
    fn usage(&self, _: &TurnEnd) -> Option<Usage> {
        None
    }

    fn provider_error(&self, error: &RpcError) -> Option<Code> {
        match error.data["errorName"].as_str()? {
            "ProviderAuthError" => Some(Code::SignedOut),
            "ContextOverflowError" => Some(Code::ContextFull),
            "APIError" => Some(failure::provider_code(None, &error.message)),
            _ => None,
        }
    }

    fn mend(&self, update: &mut Tool) {
        let input = &update.raw_input;
        // Only a request for permission spells it so.
        if let Some(path) = input["filepath"].as_str() {
            update.locations = Some(vec![Location { path: path.to_owned() }]);
        }
        // Leave to reach outside the project is asked for as if by a tool of its own.
        if input.get("parentDir").or(input.get("directories")).is_some() {
            update.kind = None;
        }
        // Only the first update, which has no arguments yet, gives the tool's name as its title.
        let bare = input.as_object().is_some_and(|input| input.keys().all(|key| key == "cwd"));
        if bare && update.status.as_deref() == Some("pending") {
            update.name.clone_from(&update.title);
        }
    }

    fn refine(&self, result: &mut ToolResult, tool: &Tool) {
        super::refine(result, tool);
    }

    fn edits(&self, tool: &Tool, _: &Path) -> Option<Vec<FileEdit>> {
        let metadata = &tool.raw_output["metadata"];
        if let Some(content) = tool.raw_input["content"].as_str() {
            let (path, old) = (metadata["filepath"].as_str()?, metadata["replaced"].as_str());
            let change = if old.is_some() { Change::Modified } else { Change::Added };
            let diff = hunk::between(old.unwrap_or_default(), content);
            return Some(vec![FileEdit { path: path.to_owned(), change, diff }]);
        }
        let edit = |file: &Value| {
            let path = file["filePath"].as_str().or(file["file"].as_str())?;
            Some(super::edit(path.to_owned(), &file["type"], file["patch"].as_str()?))
        };
        match metadata["files"].as_array() {
            Some(files) => files.iter().map(edit).collect(),
            None => Some(vec![edit(&metadata["filediff"])?]),
        }
    }

    fn plan(&self, tool: &Tool) -> Option<Vec<PlanStep>> {
        super::plan(tool)
    }
}

fn status(status: &Value) -> Option<Signal> {
    match status["type"].as_str()? {
        "busy" => Some(Signal::Began),
        "retry" => Some(Signal::Retrying(Retry {
            cause: status["message"].as_str()?.to_owned(),
            status: None,
            at: status["next"].as_i64().and_then(|next| Timestamp::from_millisecond(next).ok()),
        })),
        _ => None,
    }
}
