use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::{Session, lines, sample, story, try_story};

/// Each row's time follows from its id.
fn row(kind: &str, id: u32, parent: Option<u32>, content: impl Into<Value>) -> Value {
    json!({
        "type": kind,
        "uuid": id.to_string(),
        "parentUuid": parent.map(|id| id.to_string()),
        "timestamp": format!("2026-01-01T00:00:{id:02}Z"),
        "message": { "content": content.into() },
    })
}

fn with(mut row: Value, key: &str, value: impl Into<Value>) -> Value {
    row[key] = value.into();
    row
}

fn call(id: u32, parent: u32, command: &str) -> Value {
    let block = json!({ "type": "tool_use", "id": command, "name": "Bash", "input": { "command": command } });
    row("assistant", id, Some(parent), [block])
}

fn result(id: u32, parent: u32, command: &str) -> Value {
    row(
        "user",
        id,
        Some(parent),
        [json!({ "type": "tool_result", "tool_use_id": command, "content": "ok" })],
    )
}

#[test]
fn a_session_of_the_terminal_ui_gives_all_that_was_typed_and_done_and_nothing_else() {
    assert_snapshot!(story(sample("claude-2.1.358.jsonl")));
}

#[test]
fn parallel_calls_are_no_rewind_and_a_repeated_row_counts_once() {
    let rows = [
        row("user", 1, None, "Go."),
        call(2, 1, "one"),
        call(3, 2, "two"),
        result(4, 2, "one"),
        result(5, 3, "two"),
        row("user", 1, None, "Go."),
        row("assistant", 6, Some(5), "Both ran."),
    ];
    assert_snapshot!(story(lines(&rows)), @r#"
    user: "Go."
    Shell Succeeded Some(0): one -> "ok"
    Shell Succeeded Some(0): two -> "ok"
    reply: "Both ran."
    "#);
}

#[test]
fn a_rewind_can_go_back_to_the_start_and_a_broken_chain_loses_nothing() {
    let rows = [
        row("user", 1, None, "Dropped."),
        row("assistant", 2, Some(1), "Dropped too."),
        row("user", 3, None, "First."),
        with(row("user", 4, None, "A summary."), "isCompactSummary", true),
        row("user", 5, Some(4), "Second."),
        with(row("user", 6, None, "A subagent's task."), "isSidechain", true),
        row("user", 7, Some(59), "Third."),
    ];
    assert_eq!(story(lines(&rows)), "user: \"First.\"\nuser: \"Second.\"\nuser: \"Third.\"\n");
}

#[test]
fn a_local_command_counts_only_if_the_model_answers_it() {
    let command =
        |name| format!("<command-name>/{name}</command-name>\n<command-args>it</command-args>");
    let rows = [
        row("user", 1, None, command("model")),
        row("user", 2, Some(1), command("plan")),
        row("user", 3, Some(2), "<local-command-stdout>Planning</local-command-stdout>"),
        row("assistant", 4, Some(3), "A plan."),
        json!({ "type": "hologram" }),
    ];
    assert_snapshot!(story(lines(&rows)), @r#"
    {"kind":"command","text":"/plan it"}
    reply: "A plan."
    unknown: hologram
    "#);
}

#[test]
fn half_an_emoji_is_no_fault_but_a_message_without_text_is() {
    let first = row("user", 1, None, "a HALF \\ud83d WHOLE").to_string();
    let first = first.replace("HALF", r"\ud83d").replace("WHOLE", r"\ud83d\ude00");
    assert_eq!(story(&first), "user: \"a \u{fffd} \\\\ud83d 😀\"\n");

    let broken = try_story(format!("{first}\n{}", row("user", 2, Some(1), 7))).unwrap_err();
    assert_eq!(broken.message, "cannot read the file, line 2: the message has no text");
}

#[test]
fn news_leaves_out_looms_turns_and_an_import_only_its_packets() {
    let packet = "<loom-context>\nLoom keeps this chat going.\nOld words.\n</loom-context>\n";
    let blocks = [packet, "Sent by Loom."].map(|text| json!({ "type": "text", "text": text }));
    let rows = [
        with(row("user", 1, None, blocks), "uuid", "1-6c6f6f6d"),
        with(row("assistant", 2, None, "Recorded."), "parentUuid", "1-6c6f6f6d"),
        row("user", 3, Some(2), "Typed outside."),
    ];
    assert_eq!(Session::default().news(lines(&rows)), "user: \"Typed outside.\"\n");
    assert_eq!(
        story(lines(&rows)),
        "user: \"Sent by Loom.\"\nreply: \"Recorded.\"\nuser: \"Typed outside.\"\n"
    );
}

#[test]
fn news_follows_a_rewind_to_before_the_mark_and_a_file_that_was_rewritten() {
    let mut session = Session::default();
    let mut rows = vec![row("user", 1, None, "One."), row("user", 2, Some(1), "Two.")];
    session.news(lines(&rows));

    rows.extend([row("user", 3, Some(2), "Dropped."), row("user", 4, Some(1), "Three.")]);
    assert_eq!(session.news(lines(&rows)), "user: \"Three.\"\n");

    rows.remove(2);
    rows.push(row("user", 5, Some(4), "Four, at more length."));
    assert_eq!(session.news(lines(&rows)), "user: \"Four, at more length.\"\n");
    assert_eq!(session.news(lines(&rows)), "");
}
