use std::fs;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{SAMPLES, Session, lines, sample, story, story_at, try_story};

const FORK: &str = "rollout-2027-01-04T04-06-17-01a2dee0-633a-7fa2-93fd-6df1572a995e.jsonl";

fn rollout(events: &[Value]) -> String {
    let row = |kind, payload: &Value| json!({ "timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload });
    let rows = events.iter().map(|event| {
        row(if event["call_id"].is_null() { "event_msg" } else { "response_item" }, event)
    });
    lines(&[row("session_meta", &json!({}))].into_iter().chain(rows).collect::<Vec<_>>())
}

fn said(text: &str) -> Value {
    json!({ "type": "user_message", "message": text })
}

#[test]
fn todays_rollout() {
    assert_snapshot!(story(sample("codex-0.177.4.jsonl")));
}

#[test]
fn a_rollout_of_december_2025() {
    assert_snapshot!(story(sample("codex-0.77.0.jsonl")));
}

#[test]
fn a_rollout_of_august_2025() {
    assert_snapshot!(story(sample("codex-0.20.0.jsonl")));
}

#[test]
fn a_fork_has_what_it_came_from_without_what_was_rewound_even_once_compressed() {
    let (folder, compressed) = (format!("{SAMPLES}/codex-fork"), tempfile::tempdir().unwrap());
    for file in fs::read_dir(&folder).unwrap().map(Result::unwrap) {
        let packed = zstd::encode_all(fs::File::open(file.path()).unwrap(), 0).unwrap();
        fs::write(compressed.path().join(file.file_name()).with_added_extension("zst"), packed)
            .unwrap();
    }

    let told = story_at(format!("{folder}/{FORK}").as_ref()).unwrap();

    assert_snapshot!(told);
    assert_eq!(story_at(&compressed.path().join(format!("{FORK}.zst"))).unwrap(), told);
}

#[test]
fn a_fork_alone_is_refused_and_not_cut_short() {
    let problem = try_story(sample(&format!("codex-fork/{FORK}"))).unwrap_err();
    assert!(problem.message.contains("it goes on from the rollout 01a2dedf-f2fb"), "{problem}");
}

#[test]
fn turns_that_were_rolled_back_are_left_out() {
    let back = |turns: u32| json!({ "type": "thread_rolled_back", "num_turns": turns });
    let reply = json!({ "type": "agent_message", "message": "Dropped." });
    let events =
        [said("One."), said("a"), said("b"), reply, back(1), said("c"), back(2), said("Two.")];
    assert_eq!(story(rollout(&events)), "user: \"One.\"\nuser: \"Two.\"\n");
}

#[test]
fn an_editors_context_is_not_typed_and_an_answer_is() {
    let questions = json!({ "questions": [{ "id": "q", "question": "Colour?" }] }).to_string();
    let answers = json!({ "answers": { "q": { "answers": ["teal"] } } }).to_string();
    let events = [
        said(
            "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nFix it.",
        ),
        json!({ "type": "function_call", "call_id": "1", "name": "request_user_input", "arguments": questions }),
        json!({ "type": "function_call_output", "call_id": "1", "output": answers }),
    ];
    assert_eq!(story(rollout(&events)), "user: \"Fix it.\"\nColour?: [\"teal\"]\n");
}

#[test]
fn news_leaves_out_a_turn_that_loom_sent() {
    let (started, mut looms) = (json!({ "type": "task_started" }), said("Sent by Loom."));
    looms["client_id"] = "1-6c6f6f6d".into();
    let reply = json!({ "type": "agent_message", "message": "Recorded." });
    let events = [started.clone(), looms, reply, started, said("Typed outside.")];
    // A compaction can come before the message that shows whose turn it is.
    let mut rows: Vec<_> = rollout(&events).split_inclusive('\n').map(str::to_owned).collect();
    rows.insert(2, lines(&[json!({ "type": "compacted", "payload": {} })]));
    assert_eq!(Session::default().news(rows.concat()), "user: \"Typed outside.\"\n");
}
