//! Claude Code, over its `stream-json` protocol.

mod asks;
mod commands;
mod controls;
mod dialogue;
mod errand;
mod failure;
mod input;
mod models;
mod plan;
mod record;
mod replay;
mod running;
mod tools;
mod usage;
mod wire;

use loompad_protocol::Delivery;
use serde_json::json;
use uuid::Uuid;

use self::dialogue::ClaudeDialogue;
pub use self::replay::Replay;
use crate::{Adapter, Dialogue, Invocation, Launch, Product, SignInCheck, ToolServer};

pub struct Claude;

const PRODUCT: Product = Product {
    name: "Claude Code",
    program: "claude",
    install: "npm install -g @anthropic-ai/claude-code",
    sign_in: "claude auth login",
    billing: &[
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_AUTH_TOKEN",
        "ANTHROPIC_BASE_URL",
        "CLAUDE_CODE_OAUTH_TOKEN",
        "CLAUDE_CODE_USE_BEDROCK",
        "CLAUDE_CODE_USE_FOUNDRY",
        "CLAUDE_CODE_USE_VERTEX",
    ],
    tested: &["2.1.358"],
};

/// Also the alias of its newest model.
const CHEAP_FAMILY: &str = "haiku";

const PROTOCOL: &[&str] = &[
    "--print",
    "--verbose",
    "--input-format=stream-json",
    "--output-format=stream-json",
    "--include-partial-messages",
    "--replay-user-messages",
    "--permission-prompt-tool=stdio",
    "--thinking-display=summarized",
];

/// Plan mode can be left, and an allow-list outranks any mode, so what could write is not offered.
const READ_ONLY: &[&str] = &[
    "--permission-mode=default",
    "--tools=Read,Grep,Glob,WebFetch,WebSearch,AskUserQuestion",
    "--strict-mcp-config",
];

/// The tools taken away here start turns of their own, when another agent may hold the baton.
const WRITING: &[&str] = &[
    "--permission-mode=acceptEdits",
    "--disallowedTools=Monitor,ScheduleWakeup,CronCreate,Workflow",
];

const SWITCHES: &[&str] = &[
    // The end of a background task also starts a turn. `command &` still works, and does not.
    "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS",
    "CLAUDE_CODE_DISABLE_CRON",
    // Otherwise a prompt is played back, and even acted on, before it is in the session file.
    "CLAUDE_CODE_EAGER_FLUSH",
];

impl Adapter for Claude {
    fn kind(&self) -> &'static str {
        "claude"
    }

    fn instruction_files(&self) -> &'static [&'static [&'static str]] {
        &[&["CLAUDE.md", "CLAUDE.local.md", ".claude/rules/"], &["AGENTS.md"]]
    }

    fn product(&self) -> Option<Product> {
        Some(PRODUCT)
    }

    fn command_marker(&self) -> Option<&'static str> {
        Some("CLAUDE_PID")
    }

    fn cheap_family(&self) -> Option<&'static str> {
        Some(CHEAP_FAMILY)
    }

    fn has_native_ui(&self) -> bool {
        true
    }

    /// A version without the command refuses the flag, where it would take the rest for a prompt.
    fn sign_in_check(&self, _: &Launch) -> Option<SignInCheck> {
        let arguments = &["auth", "status", "--json"];
        Some(SignInCheck::Command { arguments, signed_out: r#""loggedIn": false"# })
    }

    fn settle(&self, launch: &Launch) -> Option<Delivery> {
        record::settle(launch)
    }

    fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
        let (flag, session) = match &launch.resume {
            Some(resume) => ("--resume", resume.session.clone()),
            None => ("--session-id", Uuid::new_v4().to_string()),
        };
        let Invocation { mut arguments, mut env } = powers(launch);
        arguments.extend(PROTOCOL.iter().map(|&it| it.to_owned()));
        arguments.push(format!("{flag}={session}"));
        arguments.extend(reach(launch));
        env.extend(SWITCHES.iter().map(|&name| (name.to_owned(), "1".to_owned())));
        (Invocation { arguments, env }, Box::new(ClaudeDialogue::new(launch, session)))
    }
}

fn native_ui(launch: &Launch, session: &str, model: Option<&str>) -> Invocation {
    let mut arguments = vec![format!("--resume={session}")];
    arguments.extend(model.map(|model| format!("--model={model}")));
    arguments.extend(reach(launch));
    // From there a session can be sent to a shared background process, which outlives the UI.
    let env = vec![("CLAUDE_CODE_DISABLE_AGENT_VIEW".to_owned(), "1".to_owned())];
    Invocation { arguments, env }
}

/// The arguments that give it the whole tree and Loom's tools.
fn reach(launch: &Launch) -> impl Iterator<Item = String> {
    let tree = (launch.cwd != launch.tree).then(|| format!("--add-dir={}", launch.tree.display()));
    tree.into_iter().chain(launch.tools.iter().flat_map(tool_arguments))
}

fn powers(launch: &Launch) -> Invocation {
    let mode = match &launch.errand {
        Some(errand) => return errand::invocation(errand),
        None if launch.read_only => READ_ONLY,
        None => WRITING,
    };
    Invocation { arguments: mode.iter().map(|&it| it.to_owned()).collect(), env: Vec::new() }
}

/// `alwaysLoad` offers its tools up front, and makes the start wait up to five seconds for them.
fn tool_arguments(tools: &ToolServer) -> [String; 2] {
    let program = tools.program.to_string_lossy();
    let server = json!({ "command": program, "args": tools.arguments, "alwaysLoad": true });
    let config = json!({ "mcpServers": { ToolServer::NAME: server } });
    [format!("--mcp-config={config}"), format!("--allowedTools=mcp__{}", ToolServer::NAME)]
}
