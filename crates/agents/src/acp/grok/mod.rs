//! Grok.
//!
//! Over ACP it takes no permission rules but the user's own. So Loom's modes come from a hook that
//! it calls before each tool, and from answering its requests to edit the tree.

mod guard;
mod questions;
mod tools;

use std::path::Path;

use loompad_protocol::{Code, FileEdit, Problem, ToolResult, TurnOptions, Usage};
use serde_json::{Value, json};

use self::guard::Guard;
use super::Client;
use super::failure::{self, Retry};
use super::profile::{Habits, Profile, Request, Served, Signal};
use super::wire::{self, Greeting, ModelInfo, Models, SessionState, Tokens, Tool, TurnEnd};
use crate::rpc::RpcError;
use crate::{
    Abilities, Adapter, Dialogue, Invocation, Launch, Outbox, Product, Report, SignInCheck,
};

pub(crate) struct Grok;

const PRODUCT: Product = Product {
    name: "Grok",
    program: "grok",
    install: "npm install -g @xai-official/grok",
    sign_in: "grok login",
    billing: &["XAI_API_KEY", "GROK_CODE_XAI_API_KEY"],
    tested: &["1.0.41"],
};

const TEN_HOURS_MS: &str = "36000000";
const ENV: [(&str, &str); 8] = [
    // Model calls for what only its own interface shows.
    ("GROK_TURN_SUMMARY", "0"),
    ("GROK_TITLE_REFRESH", "0"),
    ("GROK_SESSION_RECAP", "0"),
    // Work that it moves to the background starts a turn of its own on ending.
    ("GROK_WORKFLOWS", "0"),
    ("GROK_AUTO_WAKE", "0"),
    ("GROK_FOREGROUND_BLOCK_BUDGET_MS", TEN_HOURS_MS),
    ("GROK_SUBAGENT_AWAIT_BUDGET_MS", TEN_HOURS_MS),
    // After half an hour it would tell the model that the user had declined to answer.
    ("GROK_ASK_USER_QUESTION_TIMEOUT_ENABLED", "0"),
];

const EXTENSIONS: &[&str] = &[
    "_x.ai/mcp/init_progress",
    "_x.ai/mcp/server_status",
    "_x.ai/mcp/servers_updated",
    "_x.ai/mcp_initialized",
    "_x.ai/queue/changed",
    "_x.ai/session/interjection",
    "_x.ai/session/prompt_complete",
    "_x.ai/session/setup",
    "_x.ai/sessions/changed",
    "auto_compact_completed",
    "auto_compact_started",
    "background_tasks",
    "hook_annotation",
    "hook_execution",
    "hook_run_started",
    "interaction_resolved",
    "model_changed",
    "pending_interaction",
    "reasoning_completed",
    "response_completed",
    "response_started",
    "retry_state",
    "session_summary_generated",
    "subagent_finished",
    "subagent_spawned",
    "task_backgrounded",
    "task_completed",
    "tool_call_delta_chunk",
    "turn_completed",
];

const RATE_LIMITED: i64 = -32003;
const TICKS_PER_USD: f64 = 1e10;

impl Adapter for Grok {
    fn kind(&self) -> &'static str {
        "grok"
    }

    fn product(&self) -> Option<Product> {
        Some(PRODUCT)
    }

    fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
        let invocation = Invocation {
            // A leader is shared with other clients, and outlives them.
            arguments: ["agent", "--no-leader", "stdio"].map(String::from).into(),
            env: ENV.map(|(name, value)| (name.into(), value.into())).into(),
        };
        Client::start(self, launch, Ok(invocation), recognise)
    }

    fn sign_in_check(&self, _: &Launch) -> Option<SignInCheck> {
        Some(SignInCheck::Command { arguments: &["models"], signed_out: "not authenticated" })
    }

    fn command_marker(&self) -> Option<&'static str> {
        Some("GROK_AGENT")
    }
}

fn recognise(launch: &Launch, greeting: &Greeting) -> Result<Box<dyn Profile>, Problem> {
    let hooks = greeting.agent_capabilities["_meta"]["x.ai/hooks"]["blockingEvents"].as_array();
    if !hooks.is_some_and(|events| events.contains(&json!("pre_tool_use"))) {
        let message = "This version of Grok lacks the hook that makes it keep to Loom's modes";
        return Err(Problem::new(Code::AgentFailed, message).hint("Run `grok update`."));
    }
    Ok(Box::new(GrokProfile {
        guard: Guard::new(launch),
        models: wire::read(greeting.meta["modelState"].clone()),
        background: Vec::new(),
    }))
}

struct GrokProfile {
    guard: Guard,
    models: Models,
    background: Vec<Task>,
}

/// A command that outlasted its timeout, and which Grok let run on.
struct Task {
    session: Value,
    id: Value,
    command: String,
}

impl GrokProfile {
    fn model(&self, id: &str) -> Option<&ModelInfo> {
        self.models.available_models.iter().find(|model| model.model_id == id)
    }
}

impl Profile for GrokProfile {
    fn habits(&self) -> Habits {
        Habits {
            keeps_cut_prompts: true,
            deaf_until_begun: true,
            lists_commands: true,
            extensions: EXTENSIONS,
            ..Habits::default()
        }
    }

    /// Grok attaches any file that a prompt names as `@path`. A tool's output must not choose one.
    fn disarm(&self, packet: String) -> String {
        let disarm = |line: &str| match line.starts_with(['>', '|']) {
            true => line.replace('@', "\u{ff20}"),
            false => line.to_owned(),
        };
        packet.split_inclusive('\n').map(disarm).collect()
    }

    fn session_meta(&self) -> Option<Value> {
        // A hook that is not answered in time lets the tool run.
        let hooks = json!({ "PreToolUse": [{ "hookCallbackIds": ["loom"], "timeout": 600 }] });
        Some(json!({ "yoloMode": false, "x.ai/hooks": hooks }))
    }

    /// It takes images, though it says otherwise.
    fn abilities(&self, claimed: Abilities, _: &SessionState, _: &mut Outbox) -> Abilities {
        Abilities { steering: true, images: true, ..claimed }
    }

    fn usual_options(&self) -> Option<TurnOptions> {
        let model = self.model(&self.models.current_model_id)?;
        let effort = model.meta["reasoningEffort"].as_str().map(str::to_owned);
        Some(TurnOptions { model: Some(model.model_id.clone()), effort, ..Default::default() })
    }

    /// It would otherwise cut the middle out of a long text.
    fn prompt_meta(&self) -> Option<Value> {
        Some(json!({ "verbatim": true }))
    }

    fn withholds(&self, command: &str) -> bool {
        ["always-approve", "deep-research", "goal", "loop", "workflow"].contains(&command)
    }

    fn steer(&self, session: &str, text: &str) -> Option<Request> {
        Some(("_x.ai/interject", json!({ "sessionId": session, "text": text })))
    }

    fn signal(&mut self, method: &str, params: &Value) -> Option<Signal> {
        if method == "_x.ai/queue/changed" {
            return params["runningPromptId"].is_string().then_some(Signal::Began);
        }
        let update = &params["update"];
        match update["sessionUpdate"].as_str()? {
            "response_completed" => Some(Signal::Replied),
            "auto_compact_completed" => Some(Signal::Compacted),
            "retry_state" if update["type"] == "retrying" => {
                let cause = update["reason"].as_str()?.to_owned();
                Some(Signal::Retrying(Retry { status: status(&cause), cause, at: None }))
            }
            // On any other method, it is a replay.
            "task_backgrounded" if method == "_x.ai/task_backgrounded" => {
                self.background.push(Task {
                    session: params["sessionId"].clone(),
                    id: update["task_id"].clone(),
                    command: wire::read(update["command"].clone()),
                });
                None
            }
            "task_completed" => {
                self.background.retain(|task| task.id != update["task_snapshot"]["task_id"]);
                None
            }
            _ => None,
        }
    }

    fn serve(&mut self, method: &str, params: &Value, in_turn: bool) -> Option<Served> {
        match method {
            "_x.ai/hooks/run" => Some(Served::Result(self.guard.decide(params, in_turn))),
            "_x.ai/ask_user_question" => Some(questions::serve(params)),
            _ => None,
        }
    }

    fn usage(&self, end: &TurnEnd) -> Option<Usage> {
        // A blocked prompt comes back with the usage of the turn before.
        let spent = end.meta.get("usage").filter(|_| !was_blocked(end))?;
        let model = self.model(end.meta["modelId"].as_str().unwrap_or_default());
        let context_window = model.and_then(|it| wire::read(it.meta["totalContextTokens"].clone()));
        Some(Usage { context_window, ..usage(spent) })
    }

    fn usage_until(&self, error: &RpcError) -> Option<Usage> {
        error.data.get("promptUsage").map(usage)
    }

    fn hidden_failure(&self, end: &TurnEnd, _: bool) -> Option<Problem> {
        let reason = end.meta["cancellationContext"]["reason"].as_str();
        was_blocked(end).then(|| PRODUCT.blocked_prompt(reason))
    }

    fn provider_error(&self, error: &RpcError) -> Option<Code> {
        if error.code == RATE_LIMITED {
            return Some(Code::Limited);
        }
        let cause = failure::cause(error);
        status(&cause).map(|status| failure::provider_code(Some(status), &cause))
    }

    fn wind_down(&mut self, out: &mut Outbox) -> Vec<Request> {
        self.guard.end_turn();
        let kill = |Task { session, id, command }| {
            out.report(Report::Notice(format!(
                "`{command}` ran past its timeout, so it was ended with Grok's turn."
            )));
            // From any other source, the kill itself would start a turn.
            ("_x.ai/task/kill", json!({ "sessionId": session, "taskId": id, "source": "teardown" }))
        };
        self.background.drain(..).map(kill).collect()
    }

    fn mend(&self, update: &mut Tool) {
        self.guard.locate(update);
        tools::mend(update);
    }

    fn needs_no_approval(&self, tool: &Tool, meta: &Value) -> bool {
        self.guard.needs_no_approval(tool, meta)
    }

    fn refine(&self, result: &mut ToolResult, tool: &Tool) {
        tools::refine(result, tool);
    }

    fn edits(&self, tool: &Tool, _: &Path) -> Option<Vec<FileEdit>> {
        tools::edit(tool).map(|edit| vec![edit])
    }
}

fn usage(spent: &Value) -> Usage {
    let cost_usd = spent["costUsdTicks"].as_f64().map(|ticks| ticks / TICKS_PER_USD);
    Usage { cost_usd, ..wire::read::<Tokens>(spent.clone()).into() }
}

/// Whether a hook of the user's kept the prompt from the model.
fn was_blocked(end: &TurnEnd) -> bool {
    end.meta["cancellationCategory"] == "HookDenied"
}

/// The HTTP status in `API error (status 429 …)` or `Unauthorized (401) …`.
fn status(cause: &str) -> Option<i64> {
    let (_, rest) = cause.split_once('(')?;
    rest.trim_start_matches("status ").get(..3)?.parse().ok()
}
