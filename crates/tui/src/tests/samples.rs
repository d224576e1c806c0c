//! What the daemon might say, as its JSON.

use loompad_display::words;
use loompad_protocol::{Agent, ChatId, Millis, Project};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::scene::Site;

#[track_caller]
pub fn read<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

pub fn minutes_ago(minutes: Millis) -> Millis {
    words::now() - minutes * 60_000 - 1_000
}

pub fn site() -> Site {
    let project = Project { id: "p1".into(), name: "shop".into(), root: "/code/shop".into() };
    Site {
        path: project.root.clone(),
        project,
        tree: "main".into(),
        folder: "".into(),
        chat: Some(ChatId(1)),
    }
}

pub fn agents() -> Vec<Agent> {
    let agent = |(name, program): (&str, Option<&str>)| {
        let install = format!("npm install -g {name}");
        read(
            json!({ "name": name, "kind": name, "mode": "edit", "program": program, "install": install }),
        )
    };
    [("claude", Some("/bin/claude")), ("codex", Some("/bin/codex")), ("opencode", None)]
        .map(agent)
        .into()
}

pub fn user(text: &str) -> Value {
    json!({ "kind": "message", "role": "user", "text": text })
}

pub fn reply(text: &str) -> Value {
    json!({ "kind": "message", "role": "assistant", "text": text })
}

pub fn started(agent: &str) -> Value {
    json!({ "kind": "run_started", "agent": agent, "request": agent, "mode": "edit" })
}

pub fn ended() -> Value {
    let usage = json!({ "input_tokens": 1_200, "output_tokens": 80 });
    json!({ "kind": "run_ended", "request": "r", "outcome": "completed", "usage": usage })
}

pub fn shell(input: &str, exit_code: i32, output: &str) -> Value {
    let status = if exit_code == 0 { "succeeded" } else { "failed" };
    json!({
        "kind": "tool_result", "call": input, "tool": "shell", "name": "Bash", "input": input,
        "status": status, "output": output, "exit_code": exit_code,
    })
}

pub fn approval(subject: &str) -> Value {
    json!({ "kind": "approval_asked", "tool": "shell", "subject": subject, "grant": "g", "automatic": false })
}

/// The `running` of a status.
pub fn running(since: Millis, stall: Value) -> Value {
    json!([{
        "run": 2, "request": "r", "chat": 1, "agent": "claude", "mode": "edit", "started": since,
        "excerpt": "", "stall": stall,
    }])
}

pub fn receipt() -> Value {
    json!({
        "since": 0, "through": 9, "estimated_tokens": 1_240, "target": 8_000, "ceiling": 32_000,
        "exact": [1, 9], "shortened": [7], "has_tools": true,
    })
}

pub fn files() -> Value {
    json!([
        { "path": "src/import.rs", "change": "modified", "lines": [1, 1] },
        { "path": "tests/names.rs", "change": "added", "lines": [2, 0] },
    ])
}

/// One agent's turn, and the next agent's.
pub fn handoff() -> Vec<Value> {
    let mut log = vec![user("Mend the importer. Keep file names lowercase."), started("claude")];
    log.extend(["ls", "git status", "cat Cargo.toml", "rg import"].map(|it| shell(it, 0, "fine")));
    log.extend([
        shell("cargo test", 101, "test names ... FAILED\nexpected `a.csv`, found `A.csv`"),
        json!({ "kind": "file_edit", "path": "src/import.rs", "change": "modified", "diff": "@@ -1 +1 @@\n-name\n+name.to_lowercase()" }),
        reply("The importer kept each name's **case**. Now:\n\n```rust\nlet name = name.to_lowercase();\n```"),
        json!({ "kind": "tree_changed", "cause": "run", "before": "a", "after": "b", "files": files(), "more": 0, "untracked": [] }),
        ended(),
        user("Review it."),
        started("codex"),
        json!({ "kind": "packet_prepared", "packet": "…", "receipt": receipt() }),
        reply("It holds for 日本語 names too."),
        ended(),
    ]);
    log
}
