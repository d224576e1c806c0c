//! OpenCode 2.

use std::path::Path;

use loompad_protocol::{Code, FileEdit, PlanStep, Problem, ToolResult};
use serde_json::Value;

use crate::acp::failure::{self, Retry};
use crate::acp::profile::{Habits, Profile, Signal};
use crate::acp::settings::Settings;
use crate::acp::tools::resolve;
use crate::acp::wire::{self, Tool};
use crate::meter::Meter;
use crate::rpc::RpcError;
use crate::{Invocation, Launch};

pub(super) struct V2;

impl Profile for V2 {
    fn habits(&self) -> Habits {
        Habits { keeps_cut_prompts: true, lists_commands: true, ..Habits::default() }
    }

    /// It answers any other at once, and then runs it without a word over ACP.
    fn withholds(&self, command: &str) -> bool {
        command != "compact"
    }

    fn check_session(&self, settings: &Settings) -> Result<(), Problem> {
        let hint = "Check that no `plugin.use` policy in its config blocks local plugins.";
        super::check_plugin(settings, hint)
    }

    /// Without the flag, the work would be done by a shared service that outlives the UI.
    fn native_ui(&self, launch: &Launch, session: &str) -> Option<Invocation> {
        super::native_ui(launch, session, &["--standalone"])
    }

    fn signal(&mut self, _: &str, params: &Value) -> Option<Signal> {
        let metadata = &params["update"]["rawOutput"]["metadata"];
        if let Some([before, after]) = metadata["loomTokens"].as_array().map(Vec::as_slice) {
            let spent = Meter::starting_at(super::usage(before)).advance(super::usage(after));
            return Some(Signal::Spent(spent));
        }
        let retry = &params["update"]["_meta"]["opencode/retry"];
        Some(Signal::Retrying(Retry {
            cause: retry["error"]["message"].as_str()?.to_owned(),
            status: retry["error"]["status"].as_i64(),
            at: retry["nextRetryAt"].as_str().and_then(|at| at.parse().ok()),
        }))
    }

    fn provider_error(&self, error: &RpcError) -> Option<Code> {
        if error.code == wire::AUTH_REQUIRED || error.message.ends_with("No models are available") {
            return Some(Code::SignedOut);
        }
        Some(match error.data["errorName"].as_str()?.strip_prefix("provider.")? {
            name if name == "quota" || name.ends_with("-limit") => Code::Limited,
            "internal" => Code::Overloaded,
            _ => failure::provider_code(None, &error.message),
        })
    }

    fn is_subagent(&self, meta: &Value) -> bool {
        meta["opencode/child-session"].is_object()
    }

    fn refine(&self, result: &mut ToolResult, tool: &Tool) {
        super::refine(result, tool);
    }

    fn edits(&self, tool: &Tool, cwd: &Path) -> Option<Vec<FileEdit>> {
        let edit = |file: &Value| {
            let path = resolve(cwd, file["file"].as_str()?);
            Some(super::edit(path, &file["status"], file["patch"].as_str()?))
        };
        tool.raw_output["metadata"]["files"].as_array()?.iter().map(edit).collect()
    }

    fn plan(&self, tool: &Tool) -> Option<Vec<PlanStep>> {
        super::plan(tool)
    }
}
