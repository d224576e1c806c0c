//! OpenCode, versions 1 and 2, which take the same command line.
//!
//! It asks for nothing by default, and rules given in its environment would override the user's
//! own. So Loom's modes come from a plugin, in `plugin/`, that is loaded for the one process.

mod v1;
mod v2;

use loompad_protocol::{Change, Code, FileEdit, PlanStep, Problem, ToolResult, ToolStatus, Usage};
use serde_json::{Map, Value, json};
use uuid::Uuid;

pub use super::replay::MARKER_START;
use super::settings::{Setting, Settings};
use super::wire::{self, Greeting, Tool};
use super::{Client, Profile};
use crate::{Adapter, Dialogue, Invocation, Launch, Product, ToolServer};

pub(crate) struct OpenCode;

const PRODUCT: Product = Product {
    name: "OpenCode",
    program: "opencode",
    install: "npm install -g @opencode/cli",
    sign_in: "opencode auth login",
    billing: &[
        "OPENCODE_API_KEY",
        "ANTHROPIC_API_KEY",
        "OPENAI_API_KEY",
        "OPENROUTER_API_KEY",
        "GEMINI_API_KEY",
    ],
    tested: &["2.2.5", "1.19.5"],
};

const CONFIG: &str = "OPENCODE_CONFIG_CONTENT";
/// The folder of [`Adapter::files`], once OpenCode has filled in the variable.
const PLUGIN: &str = "{env:LOOM_LEASE}";
/// A mode that the plugin adds, only to show that it was loaded.
const PLUGIN_MODE: &str = "loom";

impl Adapter for OpenCode {
    fn kind(&self) -> &'static str {
        "opencode"
    }

    fn instruction_files(&self) -> &'static [&'static [&'static str]] {
        &[&["AGENTS.md"]]
    }

    fn product(&self) -> Option<Product> {
        Some(PRODUCT)
    }

    fn start(&self, launch: &Launch) -> (Invocation, Box<dyn Dialogue>) {
        let invocation = config(launch).map(|config| {
            let env = [
                (CONFIG, config.to_string()),
                // Version 1 always listens on a port, which is otherwise open to every local user.
                ("OPENCODE_SERVER_PASSWORD", Uuid::new_v4().to_string()),
                ("OPENCODE_ENABLE_QUESTION_TOOL", "1".to_owned()),
            ];
            let env = env.map(|(name, value)| (name.to_owned(), value)).into();
            Invocation { arguments: vec!["acp".to_owned()], env }
        });
        Client::start(self, launch, invocation, recognise)
    }

    fn command_marker(&self) -> Option<&'static str> {
        Some("OPENCODE_TERMINAL")
    }

    fn has_native_ui(&self) -> bool {
        true
    }

    fn files(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("index.js", include_str!("plugin/index.js")),
            ("shared.js", include_str!("plugin/shared.js")),
            ("v1.js", include_str!("plugin/v1.js")),
            ("v1-relay.js", include_str!("plugin/v1-relay.js")),
            ("v2.js", include_str!("plugin/v2.js")),
        ]
    }
}

fn recognise(_: &Launch, greeting: &Greeting) -> Result<Box<dyn Profile>, Problem> {
    Ok(match greeting.agent_info["version"].as_str() {
        Some(version) if version.starts_with("1.") => Box::<v1::V1>::default(),
        _ => Box::new(v2::V2),
    })
}

/// The user's own inline config, with Loom's plugin and without the model call for a title. The
/// additions are in the syntax of version 1, which both read.
fn config(launch: &Launch) -> Result<Value, Problem> {
    let mut config = inline_config(launch)?;
    let mut plugins: Vec<Value> = config.remove("plugin").map(wire::read).unwrap_or_default();
    // An outer Loom leaves its own entry.
    plugins.retain(|plugin| plugin[0] != PLUGIN);
    let options = json!({
        "tree": launch.tree.to_string_lossy(),
        "readOnly": launch.read_only,
        "hasTools": launch.tools.is_some(),
    });
    plugins.push(json!([PLUGIN, options]));
    config.insert("plugin".into(), plugins.into());

    let mut agents: Map<_, _> = config.remove("agent").map(wire::read).unwrap_or_default();
    agents.insert("title".into(), json!({ "disable": true }));
    config.insert("agent".into(), agents.into());
    Ok(config.into())
}

fn inline_config(launch: &Launch) -> Result<Map<String, Value>, Problem> {
    let inline = launch.env.get(CONFIG).filter(|text| !text.trim().is_empty());
    json5::from_str(inline.map_or("{}", |text| text)).map_err(|error| {
        Problem::new(Code::Config, format!("{CONFIG} is not a JSON object: {error}"))
            .hint("Correct that variable, or unset it.")
    })
}

/// The UI has Loom's tools, but not its plugin: the user's own rules apply there.
fn native_ui(launch: &Launch, session: &str, flags: &[&str]) -> Option<Invocation> {
    let mut config = Value::from(inline_config(launch).ok()?);
    if let Some(ToolServer { program, arguments }) = &launch.tools {
        let command = [&[program.to_string_lossy().into_owned()], &arguments[..]].concat();
        let mut servers: Map<_, _> = wire::read(config["mcp"].take());
        servers.insert(ToolServer::NAME.into(), json!({ "type": "local", "command": command }));
        config["mcp"] = servers.into();
    }
    let arguments = flags.iter().map(|&it| it.to_owned()).chain([format!("--session={session}")]);
    let env = vec![(CONFIG.to_owned(), config.to_string())];
    Some(Invocation { arguments: arguments.collect(), env })
}

fn check_plugin(settings: &Settings, hint: &str) -> Result<(), Problem> {
    if settings.offers(Setting::Mode, PLUGIN_MODE) {
        return Ok(());
    }
    let message = "OpenCode did not load the plugin that makes it keep to Loom's modes";
    Err(Problem::new(Code::AgentFailed, message).hint(hint))
}

fn refine(result: &mut ToolResult, tool: &Tool) {
    let exit = tool.raw_output["metadata"]["exit"].as_i64();
    if let Some(code) = exit.and_then(|code| code.try_into().ok()) {
        result.exit_code = Some(code);
        // Later blocks only put the exit code in words.
        result.output = tool.texts().next().unwrap_or_default().to_owned();
    }
    let error = tool.raw_output["error"].as_str().unwrap_or_default();
    if result.status == ToolStatus::Failed && is_denial(error) {
        result.status = ToolStatus::Denied;
    }
}

fn usage(tokens: &Value) -> Usage {
    let sum = |paths: &[&str]| paths.iter().filter_map(|it| tokens.pointer(it)?.as_u64()).sum();
    Usage {
        input_tokens: Some(sum(&["/input", "/cache/read", "/cache/write"])),
        cached_tokens: Some(sum(&["/cache/read"])),
        output_tokens: Some(sum(&["/output", "/reasoning"])),
        ..Usage::default()
    }
}

/// Whether a tool's error says that the call was refused.
pub fn is_denial(error: &str) -> bool {
    [
        "Permission denied: ",
        "The user declined",
        "The user rejected",
        "The user has specified a rule",
    ]
    .iter()
    .any(|opening| error.starts_with(opening))
}

/// The plan that the `todos` of a `todowrite` call make.
pub fn steps(todos: Value) -> Vec<PlanStep> {
    wire::plan(todos)
}

/// An edit as a tool's metadata tells of it.
pub fn edit(path: String, change: &Value, patch: &str) -> FileEdit {
    let change = match change.as_str() {
        Some("add" | "added") => Change::Added,
        Some("delete" | "deleted") => Change::Deleted,
        _ => Change::Modified,
    };
    let hunks = patch.find("\n@@ ").map_or("", |headers| &patch[headers + 1..]);
    FileEdit { path, change, diff: hunks.to_owned() }
}

/// Version 2 has this tool only with `experimental.todo` in the user's config.
fn plan(tool: &Tool) -> Option<Vec<PlanStep>> {
    (tool.name.as_deref()? == "todowrite").then(|| steps(tool.raw_input["todos"].clone()))
}
