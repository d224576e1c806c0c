//! The words that the web app takes from here, so that no two surfaces disagree.
//!
//! Each phrase is what a terminal shows for a sample, whose fields are blanks such as `{agent}`.

use std::{env, fs};

use loompad_protocol::{Code, Event, EventId, Mark, Problem};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{Narrator, board, plain, routes, words};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../web/src/lib/phrases.json");

fn phrasebook() -> Value {
    let results = "done unchanged accepted rejected undecided asked cut stopped failed";
    let step = |name: &str, is_check| routes::outcome(read(name), is_check).1;
    let mark = Mark::default();
    let problem = json!({ "code": "internal", "message": "{message}", "hint": "{hint}" });
    json!({
        "columns": table("working needs_you in_review ready_to_merge", |it| board::column(read(it))),
        "routes": table("running choosing asking paused done failed aborted", |it| {
            routes::state(read(it)).1
        }),
        "steps": table(results, |it| step(it, false)),
        "checks": table(results, |it| step(it, true)),
        "outages": table("limited overloaded signed_out silent internal", |it| {
            words::outage(&Problem::new(read::<Code>(it), ""))
        }),
        "holds": table("doubt after_failure", |it| words::reason(&read(json!({ "type": it })))),
        "settlements": table("grant full_mode attachment read_only_mode expired", |it| {
            words::settlement(&read(json!({ "by": it })))
        }),
        "replies": {
            "approve": words::reply(&read(json!({ "reply": "approve" }))),
            "approve_for_chat": words::reply(&read(json!({ "reply": "approve", "for_chat": true }))),
            "deny": words::reply(&read(json!({ "reply": "deny" }))),
            "deny_with_reason": words::reply(&read(json!({ "reply": "deny", "reason": "{reason}" }))),
            "answer": words::reply(&read(json!({ "reply": "answer", "answers": ["{answers}"] }))),
        },
        "events": {
            "commands_ended": told("commands_ended", json!({ "commands": ["{command}"] })),
            "compacted": told("compacted", json!({})),
            "delivery_unknown": told("delivery", json!({ "state": "unknown" })),
            "import_started": told("import_started", json!({ "source": "{source}" })),
            "pinned": told("pinned", json!({ "text": "{text}" })),
            "session_read": told("session_read", json!({ "session": "", "mark": mark, "events": 1 })),
            "snapshot_failed": told("snapshot_failed", json!({ "problem": problem })),
            "steer_failed": told("steered", json!({ "request": "", "state": "failed" })),
            "steer_retained": told("steered", json!({ "request": "", "state": "retained" })),
            "worktree_added": told("worktree_added", json!({ "source": "", "branch": "{branch}" })),
            "worktree_copied": told("worktree_added", json!({ "source": "" })),
            "worktree_removed": told("worktree_removed", json!({})),
        },
    })
}

fn table<T: Into<Value>>(names: &str, word: impl Fn(&str) -> T) -> Value {
    names.split(' ').map(|name| (name, word(name))).collect()
}

fn read<T: DeserializeOwned>(sample: impl Into<Value>) -> T {
    serde_json::from_value(sample.into()).unwrap()
}

/// An event's line, without the mark before it.
fn told(kind: &str, mut fields: Value) -> String {
    fields["kind"] = kind.into();
    let (agent, body) = (Some("{agent}".into()), read(fields));
    let event = Event { id: EventId(1), ts: 0, chat: None, agent, run: None, body };
    plain(&Narrator::default().tell(&event, 1_000)).trim_end().chars().skip(2).collect()
}

#[test]
fn the_web_apps_phrases_are_current() {
    let phrases = format!("{:#}\n", phrasebook());
    if env::var_os("LOOM_WRITE_PHRASES").is_some() {
        fs::write(FILE, &phrases).unwrap();
    }
    assert!(fs::read_to_string(FILE).unwrap() == phrases, "run this with LOOM_WRITE_PHRASES=1");
}
