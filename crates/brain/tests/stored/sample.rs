//! A small project with every kind of event. A new kind is added here.

use loompad_protocol::{ChatId, EventId};
use serde_json::{Value, json};

use crate::support::{Project, Tags, note};

/// The chat with the most in it, and a request that bears on its words and memories.
pub const CHAT: i64 = 1;
pub const REQUEST: &str = "Go on with the parser, and mind the port.";

pub const ATTACHED: &[u8] = b"id,name\n1,heron\n";

pub fn sample() -> Project {
    let project = Project::new();
    let chat = project.start_chat();
    settings(&project, chat);
    first_turn(&project, chat);
    memories(&project, chat);
    limited_turn(&project, chat);
    route(&project, chat);
    comparison(&project, chat);
    adoption(&project);
    deletion(&project);
    let presence = json!({ "engine": "Chrome/156", "targets": [{ "title": "parser.rs", "url": "file:///w" }] });
    project.add(
        Tags::default(),
        json!({ "kind": "bridge_seen", "bridge": "kiro", "presence": presence }),
    );
    project.add(chat, json!({ "kind": "chat_selected" }));
    open_turn(&project, chat);
    project
}

fn by(agent: &'static str, tags: Tags) -> Tags {
    Tags { agent: Some(agent), ..tags }
}

fn add_all<const N: usize>(project: &Project, tags: Tags, bodies: [Value; N]) -> [EventId; N] {
    bodies.map(|body| project.add(tags, body))
}

fn next_id(project: &Project) -> EventId {
    EventId(project.head().unwrap().0 + 1)
}

fn queue(project: &Project, seat: Tags, request: &str, message: EventId) {
    let options = json!({ "mode": "full", "model": "m-1", "fallback": ["codex"] });
    project.add(seat, json!({ "kind": "request_queued", "request": request, "message": message, "options": options }));
}

fn start(project: &Project, seat: Tags, request: &str) -> Tags {
    let run = Tags { run: Some(next_id(project)), ..seat };
    project.add(run, json!({ "kind": "run_started", "request": request, "epoch": 1, "mode": "full", "snapshot": "a1" }));
    run
}

fn end(project: &Project, run: Tags, request: &str) {
    let usage = json!({ "input_tokens": 900, "output_tokens": 40, "cost_usd": 0.0125, "context_window": 200_000 });
    project.add(
        run,
        json!({ "kind": "run_ended", "request": request, "outcome": "completed", "usage": usage }),
    );
}

fn change(cause: Value) -> Value {
    let mut change = json!({
        "kind": "tree_changed", "before": "a1", "after": "b2", "more": 0,
        "files": [{ "path": "src/parser.rs", "change": "modified", "lines": [1, 1] }],
        "untracked": [{ "path": "target", "reason": "ignored" }],
    });
    change.as_object_mut().unwrap().extend(cause.as_object().unwrap().clone());
    change
}

fn settings(project: &Project, chat: Tags) {
    let [.., pin] = add_all(
        project,
        chat,
        [
            json!({ "kind": "chat_titled", "title": "A parser" }),
            json!({ "kind": "chat_renamed", "title": "The parser" }),
            json!({ "kind": "budget_set", "tokens": 30_000 }),
            json!({ "kind": "pinned", "text": "Keep the API frozen." }),
            json!({ "kind": "pinned", "text": "Ship on Friday." }),
        ],
    );
    project.add(chat, json!({ "kind": "unpinned", "pin": pin }));
    project.add(by("claude", chat), json!({ "kind": "handoff" }));
}

fn first_turn(project: &Project, chat: Tags) {
    let (seat, file) = (by("claude", chat), project.save_attachment("birds.csv".into(), ATTACHED));
    let text = "Write the parser. Never use regexes. 日本語も読む。";
    let message = project.add(
        seat,
        json!({ "kind": "message", "role": "user", "text": text, "attachments": [file.unwrap()] }),
    );
    queue(project, seat, "first", message);
    add_all(
        project,
        seat,
        [
            json!({ "kind": "baton_taken", "tree": "main" }),
            json!({ "kind": "session_started", "epoch": 1, "session": "s-claude" }),
        ],
    );
    let run = start(project, seat, "first");
    let receipt = json!({
        "since": 0, "through": message, "estimated_tokens": 9, "target": 8_000, "ceiling": 30_000,
        "exact": [message], "shortened": [], "excerpts": [{ "event": message, "span": { "start": 0, "end": 5 } }],
        "left_out": { "count": 1, "first": message, "last": message },
    });
    let output = "=".repeat(8_000) + "\nerror: heron is undefined\n";
    let [.., approval, question] = add_all(
        project,
        run,
        [
            json!({ "kind": "packet_prepared", "packet": "Keep the API frozen.", "receipt": receipt }),
            json!({ "kind": "delivery", "state": "retained" }),
            json!({ "kind": "reasoning", "text": "A table will do." }),
            json!({ "kind": "plan", "steps": [{ "text": "Parse numbers", "status": "in_progress" }] }),
            json!({ "kind": "tool_call", "call": "c1", "tool": "shell", "name": "Bash", "input": "make" }),
            json!({ "kind": "tool_result", "call": "c1", "tool": "shell", "name": "Bash", "input": "make", "status": "failed", "output": output, "exit_code": 2 }),
            json!({ "kind": "file_edit", "path": "src/parser.rs", "change": "modified", "diff": "-old\n+new\n" }),
            json!({ "kind": "approval_asked", "tool": "shell", "subject": "rm -r build", "grant": "granted", "automatic": false }),
            json!({ "kind": "question_asked", "parts": [{ "text": "Tabs or spaces?", "options": ["tabs", "spaces"] }], "blocking": true }),
        ],
    );
    let steer = project.say(seat, "Also handle negative numbers.");
    queue(project, seat, "steer", steer);
    let [.., changed] = add_all(
        project,
        run,
        [
            json!({ "kind": "ask_settled", "ask": approval, "settlement": { "by": "user", "reply": "approve", "for_chat": true } }),
            json!({ "kind": "ask_settled", "ask": question, "settlement": { "by": "user", "reply": "answer", "answers": ["spaces"] } }),
            json!({ "kind": "steered", "request": "steer", "state": "submitting" }),
            json!({ "kind": "steered", "request": "steer", "state": "retained" }),
            json!({ "kind": "compacted" }),
            json!({ "kind": "notice", "text": "Retrying." }),
            json!({ "kind": "message", "role": "assistant", "text": "The parser reads numbers now." }),
            json!({ "kind": "commands_ended", "commands": ["npm run dev"] }),
            change(json!({ "cause": "run" })),
        ],
    );
    end(project, run, "first");
    add_all(
        project,
        chat,
        [
            change(json!({ "cause": "undo", "of": changed })),
            json!({ "kind": "ledger_edited", "source": message, "span": { "start": 18, "end": 36 }, "action": "correct", "text": "Regexes are fine in tests." }),
        ],
    );
    let call =
        project.add(seat, json!({ "kind": "helper_called", "job": "summary", "source": "f00d" }));
    let claim = json!({ "text": "It is a parser.", "event": message, "quote": "the parser" });
    add_all(
        project,
        seat,
        [
            json!({ "kind": "summarized", "call": call, "summary": { "first": message, "last": changed, "claims": [claim] } }),
            json!({ "kind": "helper_returned", "call": call, "job": "summary", "usage": {}, "kept": 1, "dropped": 0 }),
        ],
    );
}

fn memories(project: &Project, chat: Tags) {
    let old = project.remember(chat, "The port is 7000.");
    let (edited, dropped) =
        (project.remember(chat, "Use tabs."), project.remember(chat, "Use Make."));
    let evidence = json!({ "text": "Use Make.", "speaker": "user", "source": dropped });
    add_all(
        project,
        by("claude", chat),
        [
            json!({ "kind": "memory_added", "note": note("The port is 7421."), "supersedes": old }),
            json!({ "kind": "memory_updated", "memory": edited, "note": note("The parser uses spaces.") }),
            json!({ "kind": "memory_forgotten", "memory": dropped, "author": "agent", "evidence": evidence }),
            json!({ "kind": "memories_recalled", "memories": [edited] }),
        ],
    );
}

fn limited_turn(project: &Project, chat: Tags) {
    let (claude, codex) = (by("claude", chat), by("codex", chat));
    let message = project.say(claude, "Now the error messages.");
    queue(project, claude, "limited", message);
    let run = start(project, claude, "limited");
    let problem =
        json!({ "code": "limited", "message": "Out of credit.", "until": 1_800_003_600_000_i64 });
    add_all(
        project,
        run,
        [
            json!({ "kind": "snapshot_failed", "problem": { "code": "too_large", "message": "Too many files." } }),
            json!({ "kind": "request_in_doubt", "request": "limited" }),
            json!({ "kind": "stalled", "problem": problem }),
        ],
    );
    project.add(codex, json!({ "kind": "request_moved", "request": "limited", "to": "moved" }));
    project.add(run, json!({ "kind": "run_ended", "request": "limited", "outcome": "failed", "error": problem, "usage": {} }));
    queue(project, codex, "moved", message);
    add_all(
        project,
        codex,
        [
            json!({ "kind": "request_held", "request": "moved", "reason": { "type": "after_failure" } }),
            json!({ "kind": "request_cancelled", "request": "moved" }),
            json!({ "kind": "command", "text": "/review" }),
            json!({ "kind": "native_ui_asked" }),
        ],
    );
    project.add(claude, json!({ "kind": "limit_reset" }));
}

/// It is left running, with a command of its own still to come.
fn route(project: &Project, chat: Tags) {
    let (seat, task) = (by("claude", chat), project.say(chat, "Add a formatter."));
    let steps = [("plan", "claude", "Plan it."), ("check", "loom:check", "make test")].map(|(duty, agent, instruction)| {
        json!({ "role": duty, "duty": duty, "agent": agent, "mode": "edit", "instruction": instruction })
    });
    let plan = json!({ "name": "ship", "steps": steps, "auto": false, "limit": 3 });
    project
        .add(chat, json!({ "kind": "route_started", "key": "route", "task": task, "plan": plan }));
    let hop = project.add(
        seat,
        json!({ "kind": "route_stepped", "step": 0, "of": 2, "role": "plan", "reason": "" }),
    );
    let options = json!({ "mode": "edit", "hop": hop });
    project.add(
        seat,
        json!({ "kind": "request_queued", "request": "step", "message": task, "options": options }),
    );
    let run = start(project, seat, "step");
    project.add(run, json!({ "kind": "route_step_ended", "result": "done" }));
    end(project, run, "step");
    project.add(chat, json!({ "kind": "route_changed", "state": "running", "reason": "" }));
}

fn comparison(project: &Project, chat: Tags) {
    let comparison = project.say(chat, "Try a faster lexer.");
    project.add(chat, json!({ "kind": "compared", "comparison": comparison, "agents": ["codex"] }));
    project.add(
        Tags::default(),
        json!({ "kind": "tree_located", "tree": "wt-codex", "path": "/trees/codex" }),
    );
    let candidate = Tags { chat: Some(project.next_chat_id().unwrap().0), ..by("codex", chat) };
    add_all(
        project,
        candidate,
        [
            json!({ "kind": "chat_created", "tree": "wt-codex", "folder": "" }),
            json!({ "kind": "chat_forked", "from": CHAT, "through": comparison }),
            json!({ "kind": "worktree_added", "source": "main", "comparison": comparison, "snapshot": "a1" }),
            json!({ "kind": "message", "role": "assistant", "text": "The lexer is twice as fast." }),
        ],
    );
    let picked = json!({ "cause": "pick", "comparison": comparison, "candidate": candidate.chat });
    project.add(by("codex", chat), change(picked));
    project.add(candidate, json!({ "kind": "worktree_removed", "snapshot": "b2" }));
}

fn adoption(project: &Project) {
    let seat = by("codex", project.start_chat());
    add_all(
        project,
        seat,
        [
            json!({ "kind": "import_started", "source": "rollout.jsonl" }),
            json!({ "kind": "session_started", "epoch": 1, "session": "s-codex" }),
            json!({ "kind": "message", "role": "user", "text": "Why is the heron slow?" }),
            json!({ "kind": "session_read", "session": "s-codex", "mark": { "time": 5, "row": 80, "turn": 0 }, "events": 1 }),
            json!({ "kind": "import_finished" }),
        ],
    );
    project.add(Tags::default(), json!({ "kind": "history_restored", "chats": [seat.chat] }));
}

fn deletion(project: &Project) {
    let seat = by("claude", project.start_chat());
    queue(project, seat, "doomed", project.say(seat, "Forget this."));
    end(project, start(project, seat, "doomed"), "doomed");
    project.delete_chat(1_850_000_000_000, ChatId(seat.chat.unwrap())).unwrap();
}

/// A run that waits for an approval, and a request behind it.
fn open_turn(project: &Project, chat: Tags) {
    let seat = by("claude", chat);
    queue(project, seat, "open", project.say(seat, "Deploy it."));
    let run = start(project, seat, "open");
    project.add(run, json!({ "kind": "approval_asked", "tool": "shell", "subject": "deploy", "grant": "asked", "automatic": false }));
    queue(project, seat, "behind", project.say(seat, "Then delete the old server."));
}
