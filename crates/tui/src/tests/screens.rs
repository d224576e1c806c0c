//! Each view, at 80 by 24 and wide.

use loompad_protocol::{Code, Preview, Problem};
use ratatui::style::Color;
use serde_json::{Value, json};

use super::Driver;
use super::samples::*;
use crate::input::{Answer, Input, Outcome};

impl Driver {
    fn both_sizes(&mut self) -> String {
        let screens = [(80, 24), (140, 36)].map(|size| {
            self.size = size;
            format!(
                "{:=^1$}\n{2}",
                format!(" {} × {} ", size.0, size.1),
                size.0.into(),
                self.screen()
            )
        });
        self.size = (80, 24);
        screens.concat()
    }
}

fn cards() -> Answer {
    let limited = json!({ "state": "stalled", "problem": { "code": "limited", "message": "" } });
    let rows = [
        (
            1,
            "Mend the importer",
            "codex",
            json!({ "state": "running", "since": 0 }),
            json!("working"),
        ),
        (2, "Speed up the 検索 page", "claude", json!({ "state": "asking" }), json!("needs_you")),
        (
            3,
            "Move to the new payment API, with its webhooks",
            "claude",
            limited,
            json!("needs_you"),
        ),
        (4, "Dark mode", "opencode", json!({ "state": "changed", "files": 7 }), json!("in_review")),
        (
            5,
            "Drop Node 18",
            "codex",
            json!({ "state": "approved", "files": 1 }),
            json!("ready_to_merge"),
        ),
        (6, "", "codex", json!({ "state": "idle" }), Value::Null),
    ];
    let card = |(id, title, agent, standing, column): (i64, &str, &str, Value, Value)| {
        let (tree, path) =
            if id == 4 { ("wt-dark", "/code/dark-mode") } else { ("main", "/code/shop") };
        let chat = json!({
            "id": id, "tree": tree, "folder": "", "title": title, "agent": agent, "current": id == 1,
            "turns": id * 3, "updated": minutes_ago(id * id * 5),
        });
        read(json!({ "chat": chat, "path": path, "standing": standing, "column": column }))
    };
    Answer::Cards("p1".into(), rows.map(card).into())
}

fn overview() -> Input {
    let project = |id: &str, name: &str, working: u32, needs_you: u32| {
        let project = json!({ "id": id, "name": name, "root": format!("/code/{name}") });
        json!({ "project": project, "revision": 1, "working": working, "needs_you": needs_you })
    };
    Input::Overview(read(
        json!({ "projects": [project("p2", "blog", 1, 0), project("p1", "shop", 1, 2)] }),
    ))
}

fn diff() -> Answer {
    let patch = "diff --git a/src/import.rs b/src/import.rs\n--- a/src/import.rs\n+++ b/src/import.rs\n\
        @@ -1,2 +1,2 @@\n fn name(path: &Path) -> String {\n-\tname\n+\tname.to_lowercase()\n\
        diff --git a/tests/names.rs b/tests/names.rs\n--- /dev/null\n+++ b/tests/names.rs\n\
        @@ -0,0 +1,2 @@\n+#[test]\n+fn names_are_lowercase() {}\n";
    Answer::Diff(read(
        json!({ "of": 2, "files": files(), "more": 0, "untracked": [], "patch": patch, "truncated": false }),
    ))
}

fn route() -> Value {
    let step = |role: &str, agent: &str, mode: &str| json!({ "role": role, "duty": role, "agent": agent, "mode": mode, "instruction": "" });
    let steps = [
        step("plan", "claude", "read-only"),
        step("execute", "codex", "edit"),
        step("review", "claude", "read-only"),
    ];
    json!({
        "id": 1, "chat": 1, "task": 1, "state": "running", "reason": "",
        "plan": { "name": "ship", "steps": steps, "auto": false, "limit": 2 },
        "hops": [
            { "id": 2, "step": 0, "reason": "", "agent": "claude", "run": 2, "result": "done" },
            { "id": 13, "step": 1, "reason": "", "agent": "codex", "run": 13 },
        ],
    })
}

#[test]
fn the_thread() {
    insta::assert_snapshot!(Driver::new(handoff()).both_sizes());
}

#[test]
fn a_run_with_a_queue_and_a_route() {
    let mut driver = Driver::new([user("Ship it."), started("claude")]);
    driver.happen(json!({ "kind": "plan", "steps": [
        { "text": "Read the importer", "status": "completed" }, { "text": "Mend it", "status": "in_progress" },
    ] }));
    driver.happen(json!({ "kind": "tool_call", "call": "1", "tool": "shell", "name": "Bash", "input": "cargo build" }));
    driver.stream(0, "While that builds:\n\n1. names are **not** fol");
    let blocker = json!({ "on": "request", "request": "r", "chat": 1, "agent": "claude" });
    driver.status(json!({
        "running": running(driver.now - 12_000, Value::Null),
        "queued": [{ "request": "q", "chat": 1, "agent": "codex", "message": 9, "excerpt": "Then review it.", "blocker": blocker }],
        "routes": [route()],
    }));
    driver.give(overview());
    driver.write(
        "And the docs, which are long enough to need a second row of the composer to hold them.",
    );
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn an_approval() {
    let mut driver = Driver::new([user("Deploy."), started("claude"), reply("I will deploy now.")]);
    let asked = driver.happen(approval("./deploy --stage live"));
    driver.status(json!({ "running": running(0, Value::Null), "waiting": [asked] }));
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn a_limit_and_a_refusal() {
    let problem = json!({ "code": "limited", "message": "You have hit your usage limit", "hint": "Run `loom retry`." });
    let failed = json!({ "kind": "run_ended", "request": "r", "outcome": "failed", "error": problem, "usage": {} });
    let mut driver = Driver::new([user("Go on."), started("claude"), failed]);
    driver.status(json!({ "outages": [{ "chat": 1, "agent": "claude", "since": 0, "problem": problem, "over": false }] }));
    let refusal =
        Problem::new(Code::Conflict, "there is nothing to undo").hint("No run changed a file.");
    driver.give(Input::Outcome(Outcome::Failed(refusal)));
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn the_first_run() {
    insta::assert_snapshot!(Driver::new([]).both_sizes());
}

#[test]
fn the_first_run_with_no_agent() {
    let mut driver = Driver::new([]);
    let none = agents().into_iter().map(|agent| loompad_protocol::Agent { program: None, ..agent });
    driver.answer(Answer::Agents(none.collect()));
    driver.status(json!({ "next": null, "title": null }));
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn completions() {
    let mut driver = Driver::new(handoff());
    driver.write("/co");
    let own = json!([{ "name": "compact", "description": "Sum up" }, { "name": "copy", "description": "Copy" }]);
    driver.answer(Answer::Commands("claude".into(), read(own)));
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn the_palette() {
    let mut driver = Driver::new(handoff());
    driver.press("ctrl+p");
    driver.write("model");
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn a_search_and_its_hit() {
    let mut driver = Driver::new(handoff());
    driver.press("ctrl+r");
    driver.write("case");
    driver.answer(Answer::Hits(read(json!([{
        "id": 9, "ts": minutes_ago(5), "chat": 1, "agent": "claude", "kind": "assistant",
        "snippet": "The importer kept each name's case.", "highlights": [{ "start": 30, "end": 34 }],
    }]))));
    let menu = driver.both_sizes();
    driver.press("enter");
    insta::assert_snapshot!(menu + &driver.both_sizes());
}

#[test]
fn the_help() {
    let mut driver = Driver::new([]);
    driver.press("?");
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn the_chats() {
    let mut driver = Driver::new([]);
    driver.give(overview());
    driver.press("f2");
    driver.answer(cards());
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn a_slow_fork_says_so_until_it_is_done() {
    let mut driver = Driver::new([]);
    driver.give(overview());
    driver.press("f2");
    driver.answer(cards());
    driver.press("f");
    driver.wait(60_000);
    driver.assert_shows("Copying the chat…");
    driver.give(Input::Outcome(Outcome::Made(site())));
    driver.assert_hides("Copying");
}

#[test]
fn the_board() {
    let mut driver = Driver::new([]);
    driver.give(overview());
    driver.press("f3");
    driver.assert_hides("Working · 0");
    driver.answer(cards());
    driver.press("right");
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn the_brain() {
    let memory = |id: i64, kind: &str, author: &str, text: &str, evidence: Value| {
        json!({
            "id": id, "kind": kind, "text": text, "entities": ["src/import.rs"], "scope": "project",
            "author": author, "confidence": 0.9, "evidence": evidence, "version": id,
            "ts": minutes_ago(90), "chat": 1, "agent": "codex", "state": "active",
        })
    };
    let evidence =
        json!({ "text": "expected `a.csv`, found `A.csv`", "speaker": "tool", "source": 7 });
    let mut driver = Driver::new([]);
    driver.press("f4");
    driver.answer(Answer::Memories(read(json!([
        memory(3, "convention", "user", "File names are lowercase.", Value::Null),
        memory(
            8,
            "failure",
            "agent",
            "The importer's tests fail on names with capitals.",
            evidence
        ),
    ]))));
    let memories = driver.both_sizes();
    driver.press("tab");
    driver.answer(Answer::Pins(read(json!([{ "id": 4, "text": "Never touch\nthe fixtures." }]))));
    let pins = driver.both_sizes();
    driver.press("tab");
    let entry = |kind: &str, text: &str, pinned: bool| json!({ "source": 1, "span": { "start": 0, "end": 9 }, "kind": kind, "text": text, "pinned": pinned });
    let entries = [
        entry("goal", "Mend the importer.", false),
        entry("instruction", "Keep file names lowercase.", true),
    ];
    driver.answer(Answer::Ledger(read(json!({ "entries": entries, "has_more": false }))));
    insta::assert_snapshot!([memories, pins, driver.both_sizes()].concat());
}

#[test]
fn the_changes() {
    let mut driver = Driver::new(handoff());
    driver.press("f5");
    driver.answer(diff());
    let changes = driver.both_sizes();
    driver.press("u");
    insta::assert_snapshot!(changes + &driver.screen());
}

#[test]
fn the_packet() {
    let mut driver = Driver::new(handoff());
    driver.press("f6 tab");
    let text = "The user's words, in order:\n\n#1 Mend the importer. Keep file names lowercase.\n";
    driver.answer(Answer::Preview(Preview::Ready(read(
        json!({ "text": text, "receipt": receipt() }),
    ))));
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn the_route() {
    let mut driver = Driver::new([]);
    driver.press("f7");
    driver.answer(Answer::Route(read(route())));
    insta::assert_snapshot!(driver.both_sizes());
}

#[test]
fn the_comparison() {
    let candidate = |chat: i64, agent: &str, state: &str, answer: &str, files: Value| {
        json!({
            "chat": chat, "agent": agent, "snapshot": "", "state": state, "waiting": [], "answer": answer,
            "usage": { "output_tokens": 900 }, "files": files, "more": 0, "untracked": [],
            "stale": chat == 3, "missed": [],
        })
    };
    let mut driver = Driver::new([]);
    driver.press("f8");
    driver.answer(Answer::Comparison(read(json!({ "id": 1, "chat": 1, "text": "Mend the importer.", "candidates": [
        candidate(2, "claude", "completed", "Names are now **lowercased** as they are read, and a test holds that.", files()),
        candidate(3, "codex", "completed", "The test is wrong, and the importer is right.", json!([])),
        candidate(4, "opencode", "working", "", json!([])),
    ] }))));
    let candidates = driver.both_sizes();
    driver.press("d");
    driver.answer(diff());
    insta::assert_snapshot!(candidates + &driver.screen());
}

#[test]
fn without_colour_the_same_text_has_none() {
    let mut driver = Driver::new(handoff());
    let (coloured, plain) = (driver.buffer(true), driver.buffer(false));
    assert!(coloured.content.iter().any(|cell| cell.fg != Color::Reset));
    assert!(plain.content.iter().all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset)));
    assert!(coloured.content.iter().zip(&plain.content).all(|(a, b)| a.symbol() == b.symbol()));
}
