//! The commands of Codex's terminal, as the app server's methods, and its skills.

use std::path::Path;

use loompad_protocol::{AgentCommand, Problem};
use serde::Deserialize;
use serde_json::{Value, json};

use super::PRODUCT;
use crate::native::Command;

const BUILT_IN: [(&str, &str); 4] = [
    ("clear", "Start a session that knows nothing"),
    ("compact", "Replace the session's history with a summary"),
    ("new", "Start a session that knows nothing"),
    ("review", "Review the uncommitted changes, `--base BRANCH` or `--commit SHA`"),
];

pub enum BuiltIn {
    NewThread,
    /// A method that begins a turn, with its parameters but for the thread.
    Turn(&'static str, Value),
}

#[derive(Deserialize)]
struct Skill {
    name: String,
    #[serde(default)]
    description: String,
    path: String,
    enabled: bool,
}

pub fn built_in(command: Command) -> Option<BuiltIn> {
    Some(match command.name {
        "clear" | "new" => BuiltIn::NewThread,
        "compact" => BuiltIn::Turn("thread/compact/start", json!({})),
        "review" => BuiltIn::Turn("review/start", json!({ "target": target(command.arguments) })),
        _ => return None,
    })
}

/// The parameters of `skills/list`.
pub fn skills_query(cwd: &Path) -> Value {
    json!({ "cwds": [cwd], "forceReload": true })
}

/// The commands and skills, given the result of `skills/list`.
pub fn list(listing: &Value) -> Vec<AgentCommand> {
    let built_in = BUILT_IN.map(|(name, description)| AgentCommand::new(name, description));
    let skills = skills(listing).map(|skill| AgentCommand::new(&skill.name, &skill.description));
    built_in.into_iter().chain(skills).collect()
}

/// The input item that loads the skill which `command` names, given the result of `skills/list`.
pub fn skill(command: Command, listing: &Value) -> Result<Value, Problem> {
    let Some(Skill { name, path, .. }) = skills(listing).find(|it| it.name == command.name) else {
        let offered = list(listing);
        return Err(PRODUCT.unknown_command(command.name, offered.iter().map(|it| &*it.name)));
    };
    Ok(json!({ "type": "skill", "name": name, "path": path }))
}

fn skills(listing: &Value) -> impl Iterator<Item = Skill> {
    let skills = Vec::<Skill>::deserialize(&listing["data"][0]["skills"]).unwrap_or_default();
    skills.into_iter().filter(|skill| skill.enabled)
}

/// Takes the arguments of `codex review`.
fn target(arguments: &str) -> Value {
    match arguments.split_whitespace().collect::<Vec<_>>()[..] {
        [] | ["--uncommitted"] => json!({ "type": "uncommittedChanges" }),
        ["--base", branch] => json!({ "type": "baseBranch", "branch": branch }),
        ["--commit", sha] => json!({ "type": "commit", "sha": sha }),
        _ => json!({ "type": "custom", "instructions": arguments }),
    }
}
