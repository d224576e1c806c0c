//! `loom open`, with the agents' real terminal UIs.

use loompad_protocol::{Blocker, Body, Outcome, Role};
use loompad_testkit::{Agent, Loom, Reply, Terminal, wait_until};
use serde_json::json;

use crate::support::*;

on_each_agent!(the_ui_knows_the_chat_and_the_chat_learns_what_happened_there);

/// For a user who has been through each UI's first-run questions.
pub fn accustomed() -> Loom {
    let loom = loom();
    let project = loom.project().to_string_lossy().into_owned();
    let state = json!({
        "hasCompletedOnboarding": true,
        "hasSeenAutoDefaultNudge": true,
        "customApiKeyResponses": { "approved": [loom.env()["ANTHROPIC_API_KEY"]] },
        "projects": { &project: { "hasTrustDialogAccepted": true } },
    });
    loom.write(loom.home().join(".claude.json"), state.to_string());
    let permissions = json!({ "defaultMode": "default", "allow": ["Bash"] });
    loom.configure(Agent::Claude, json!({ "permissions": permissions }));
    loom.configure(Agent::Codex, json!({ format!("projects.{project:?}.trust_level"): "trusted" }));
    loom
}

fn open(loom: &Loom, agent: Agent) -> Terminal {
    let terminal = Terminal::run(loom, &["open", agent.name()]);
    terminal.wait_for(match agent {
        Agent::Claude => "? for shortcuts",
        Agent::Codex => "Ask Codex",
        _ => "ctrl+p commands",
    });
    terminal
}

/// Enter straight after other keys would count as part of a paste.
pub fn say(terminal: &mut Terminal, text: &str) {
    terminal.press(&format!("\x1b[200~{text}\x1b[201~"));
    terminal.wait_for(text);
    terminal.press("\r");
}

fn leave(terminal: &mut Terminal) -> String {
    say(terminal, "/exit");
    terminal.wait_for("Recorded")
}

fn the_ui_knows_the_chat_and_the_chat_learns_what_happened_there(agent: Agent) {
    let (loom, other) = (accustomed(), if agent == Agent::Codex { "claude" } else { "codex" });
    loom.send(other, "Keep the walrus out of vendor/.");

    let mut terminal = open(&loom, agent);
    assert_eq!(loom.model().requests().len(), 1, "opening costs no model call");
    loom.model().script([Reply::shell("echo tusk > notes.txt"), Reply::text("Noted it down.")]);
    say(&mut terminal, "Write notes in lower case.");
    // OpenCode ignores Enter until it has loaded, and shows no sign of that.
    wait_until("the message is sent", || {
        terminal.press(if agent == Agent::OpenCode { "\r" } else { "" });
        loom.model().requests().len() > 1
    });
    terminal.wait_for("Noted it down.");
    assert_count(&seen(&loom), "Keep the walrus out of vendor/.", 1);
    let queued = loom.detach(&["-a", other, "Go on."]);
    assert!(matches!(queued.blocker, Some(Blocker::NativeUi { .. })), "{queued:?}");
    assert_has(&loom.ok(&["queue"]), &format!("leave `loom open {agent}`"));
    let screen = leave(&mut terminal);

    assert_has(&screen, "notes.txt");
    assert_has(&screen, "Recorded 1 message");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(loom.outcome(&queued), Outcome::Completed);
    for news in ["Write notes in lower case.", "Noted it down."] {
        assert_count(&seen(&loom), news, 1);
    }
    let events = loom.events();
    let opened = events.iter().find(|it| matches!(it.body, Body::TreeChanged(_))).unwrap();
    let run = opened.run.unwrap().to_string();
    assert_has(&loom.ok(&["diff", &run]), "+tusk");

    loom.send(agent, "And back.");
    for once in ["Noted it down.", "Go on."] {
        assert_count(&seen(&loom), once, 1);
    }
    assert_eq!(messages(&loom.events(), Role::User).len(), 4);
    loom.ok(&["undo", &run]);
    assert_eq!(loom.read("notes.txt"), None);
}

#[test]
fn the_ui_opens_on_an_empty_chat_has_looms_tools_and_is_not_the_user() {
    for agent in [Agent::Claude, Agent::Codex] {
        let loom = accustomed();
        let mut terminal = open(&loom, agent);
        loom.ok(&["pin", "The lighthouse is red."]);
        loom.model().script([
            Reply::mcp("loom", "read_pins", json!({})),
            Reply::shell("loom pin forged"),
            Reply::text("All looked up."),
        ]);
        say(&mut terminal, "Look around.");
        terminal.wait_for("All looked up.");
        leave(&mut terminal);

        assert_has(&seen(&loom), "The lighthouse is red.");
        assert!(!loom.ok(&["pin"]).contains("forged"));
        assert_eq!(messages(&loom.events(), Role::User), ["Look around."]);
    }
}

/// Leaves Claude Code's UI open, with a command that writes for ever.
fn open_and_scribble(loom: &Loom) -> Terminal {
    install_scribblers(loom);
    let mut terminal = open(loom, Agent::Claude);
    loom.model().script([Reply::shell("detach scribble a >/dev/null 2>&1"), Reply::text("Going.")]);
    say(&mut terminal, "Start the writer.");
    terminal.wait_for("Going.");
    wait_for_file(loom, "a");
    let sessions = loom.home().join(".claude/projects");
    let is_saved = || loom.command("grep").arg("-rq").arg("Going").arg(&sessions).status().unwrap();
    wait_until("the session is saved", || is_saved().success());
    terminal
}

#[test]
fn however_the_ui_ends_its_commands_end_and_its_words_are_kept() {
    let endings: [fn(&Loom, &mut Terminal); 4] = [
        |_, terminal| drop(leave(terminal)),
        |loom, terminal| {
            loom.ok(&["interrupt"]);
            terminal.assert_restored();
        },
        |_, terminal| terminal.kill(),
        |loom, _| loom.kill_daemon(),
    ];
    for end in endings {
        let loom = accustomed();
        let mut terminal = open_and_scribble(&loom);

        end(&loom, &mut terminal);
        loom.send("codex", "Go on.");

        assert!(!is_scribbling(&loom, "a"));
        assert_count(&seen(&loom), "Start the writer.", 1);
    }
}

#[test]
fn the_ui_waits_for_the_baton_and_a_user_who_gives_up_leaves_nothing_queued() {
    let loom = accustomed();
    loom.add_scripted("a", &[]);
    let ahead = occupy(&loom, "a", UNTIL_GO);

    let mut impatient = Terminal::run(&loom, &["open", "claude"]);
    impatient.wait_for("waits for a in chat");
    impatient.press("\x03");
    loom.wait_for(&ahead, |body| matches!(body, Body::RequestCancelled { .. }));
    let patient = Terminal::run(&loom, &["open", "codex"]);
    patient.wait_for("waits for a in chat");
    loom.write("../go", "");

    patient.wait_for("Ask Codex");
    assert_eq!(loom.activity().baton, Some("codex".into()));
}

#[test]
fn a_session_that_is_begun_in_the_ui_is_pointed_out() {
    let loom = accustomed();
    let mut terminal = open(&loom, Agent::Claude);
    say(&mut terminal, "/clear");
    terminal.wait_until("it is cleared", |screen| !screen.contents().contains("loom-context"));
    loom.model().script([Reply::text("Starting over.")]);
    say(&mut terminal, "A new topic.");
    terminal.wait_for("Starting over.");

    leave(&mut terminal);

    terminal.wait_for("picks it up");
    loom.ok(&["adopt", "--last"]);
    assert_eq!(messages(&loom.events(), Role::User), ["A new topic."]);
}

#[test]
fn a_script_or_another_agent_is_refused_with_the_way_on() {
    let loom = loom();
    insta::assert_snapshot!(loom.run(&["open", "claude"]), @r"
    Error: an agent's own UI needs a terminal
    Hint: Run it at a terminal. A script can use `loom send`.
    [exit 2]
    ");
    let terminal = Terminal::run(&loom, &["open", "gemini"]);
    terminal.wait_for("That works with Claude Code, Codex and OpenCode.");
    assert_eq!(terminal.exit_code(), 1);
    assert_eq!(loom.activity().baton, None);
}
