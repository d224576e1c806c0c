//! Gemini CLI.

mod policies;
mod settings;
mod shell;

use std::mem;

use loompad_protocol::{Code, Problem, ToolKind, ToolResult, ToolStatus};
use serde_json::Value;

use super::Client;
use super::failure::{self, Retry};
use super::profile::{Habits, Profile, Signal};
use super::wire::{SessionState, Tool, TurnEnd};
use crate::rpc::RpcError;
use crate::{
    Abilities, Adapter, Dialogue, Invocation, Launch, Outbox, Product, Report, SignInCheck,
    ToolServer,
};

pub(crate) struct Gemini;

const PRODUCT: Product = Product {
    name: "Gemini CLI",
    program: "gemini",
    install: "npm install -g @google/gemini-cli",
    sign_in: "gemini",
    billing: &["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENAI_USE_VERTEXAI"],
    tested: &["0.72.0"],
};

impl Adapter for Gemini {
    fn kind(&self) -> &'static str {
        "gemini"
    }

    fn instruction_files(&self) -> &'static [&'static [&'static str]] {
        &[&["GEMINI.md"]]
    }

    fn product(&self) -> Option<Product> {
        Some(PRODUCT)
    }

    fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
        Client::start(self, launch, invocation(launch), |launch, _| {
            Ok(Box::new(GeminiProfile { read_only: launch.read_only, context: (Value::Null, 0) }))
        })
    }

    fn command_marker(&self) -> Option<&'static str> {
        Some("GEMINI_CLI_IN_SHELL")
    }

    /// With a Google account, a start that lacks credentials opens a browser.
    fn sign_in_check(&self, launch: &Launch) -> Option<SignInCheck> {
        let uses_a_key = |text: String| {
            !text.contains(r#""selectedType""#) || text.contains(r#""gemini-api-key""#)
        };
        settings::texts(launch).all(uses_a_key).then_some(SignInCheck::Handshake)
    }

    fn files(&self) -> &'static [(&'static str, &'static str)] {
        policies::FILES
    }
}

fn invocation(launch: &Launch) -> Result<Invocation, Problem> {
    // Only with `--debug` does a command's result hold its exit code.
    let mut arguments: Vec<_> =
        ["--acp", "--debug", "--approval-mode=auto_edit"].map(String::from).into();
    if launch.cwd != launch.tree {
        arguments.push(format!("--include-directories={}", launch.tree.display()));
    }
    arguments.extend(policies::arguments(launch)?);
    if launch.read_only {
        arguments.push(format!("--allowed-mcp-server-names={}", ToolServer::NAME));
    }
    // It would otherwise start a second copy of itself, which takes a second.
    Ok(Invocation { arguments, env: vec![("GEMINI_CLI_NO_RELAUNCH".into(), "true".into())] })
}

struct GeminiProfile {
    read_only: bool,
    /// The session of the latest model call, and the tokens that it held then.
    context: (Value, u64),
}

impl Profile for GeminiProfile {
    fn habits(&self) -> Habits {
        Habits { ends_normally_when_refused: true, lists_commands: true, ..Habits::default() }
    }

    fn abilities(&self, claimed: Abilities, session: &SessionState, out: &mut Outbox) -> Abilities {
        // Falling back from the mode on its command line is the only sign of an untrusted folder.
        let trusted = session.modes["currentModeId"] != "default";
        if !trusted {
            let edits = if self.read_only { "" } else { " and asks before each edit" };
            out.report(Report::Notice(format!(
                "Gemini CLI does not trust this folder, so it starts no MCP servers{edits}. \
                 To trust it, run `gemini` here."
            )));
        }
        Abilities { tools: claimed.tools && trusted, ..claimed }
    }

    fn signal(&mut self, _: &str, params: &Value) -> Option<Signal> {
        let update = &params["update"];
        let text = update["content"]["text"].as_str().unwrap_or_default();
        match update["sessionUpdate"].as_str()? {
            "agent_message_chunk" => text.starts_with("[MODE_UPDATE] ").then_some(Signal::Noise),
            "agent_thought_chunk" => retry(text).map(Signal::Retrying),
            // It compacts in silence, to a summary and the last third of the history.
            "usage_update" => {
                let used = update["used"].as_u64().filter(|&used| used > 0)?;
                let session = &params["sessionId"];
                let (last, before) = mem::replace(&mut self.context, (session.clone(), used));
                (last == *session && used < before / 4 * 3).then_some(Signal::Compacted)
            }
            _ => None,
        }
    }

    fn hidden_failure(&self, end: &TurnEnd, worked: bool) -> Option<Problem> {
        match &*end.stop_reason {
            "max_tokens" => {
                Some(PRODUCT.problem(Code::ContextFull, "the next request does not fit"))
            }
            "end_turn" if !worked => Some(PRODUCT.problem(
                Code::AgentFailed,
                "the model gave no answer, or a hook kept the message from it",
            )),
            _ => None,
        }
    }

    /// The code of its error is the provider's HTTP status.
    fn provider_error(&self, error: &RpcError) -> Option<Code> {
        match error.code {
            404 => Some(Code::Invalid),
            status @ 400.. => Some(failure::provider_code(Some(status), &error.message)),
            _ => None,
        }
    }

    fn mend(&self, update: &mut Tool) {
        update.mark_new_files();
        update.name = update.tool_call_id.split_once("__").map(|(name, _)| name.to_owned());
    }

    fn needs_no_approval(&self, tool: &Tool, _: &Value) -> bool {
        tool.meta["gemini-cli"]["mcp"]["server_name"] == ToolServer::NAME
    }

    fn refine(&self, result: &mut ToolResult, _: &Tool) {
        match result.status {
            ToolStatus::Failed if result.output.contains("denied by policy") => {
                result.status = ToolStatus::Denied;
            }
            ToolStatus::Succeeded if result.call.tool == ToolKind::Shell => shell::unpack(result),
            _ => {}
        }
    }
}

/// Reads `[Retry 1/10] CAUSE. Retrying in 5s...`.
fn retry(thought: &str) -> Option<Retry> {
    let (_, rest) = thought.strip_prefix("[Retry ")?.split_once("] ")?;
    let (cause, _) = rest.rsplit_once(". Retrying in ")?;
    let body: Value = cause.parse().unwrap_or_default();
    Some(Retry {
        cause: failure::words(cause),
        status: body["error"]["code"].as_i64(),
        // It fails the turn rather than wait for long.
        at: None,
    })
}
