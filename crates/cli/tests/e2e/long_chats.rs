//! Compaction, the ledger, search and forks.

use std::process::Child;

use loompad_protocol::{Body, Chat, EntryKind, Event, Hit, LedgerEntry, Receipt, Role};
use loompad_testkit::{Agent, Loom, Reply};
use serde_json::json;

use crate::support::*;

#[test]
fn after_a_compaction_the_users_rules_reach_the_model_again_and_only_once() {
    for agent in [Agent::Claude, Agent::Codex] {
        let loom = loom();
        loom.send(agent, "Filenames stay lowercase around here.");
        loom.send(agent, "Now add a parser.");
        loom.model().script([Reply::text("A summary that forgets every rule.")]);
        loom.ok(&["send", "--native", "/compact"]);
        assert!(loom.events().iter().any(|event| event.body == Body::Compacted));

        loom.send(agent, "Go on.");
        assert_has(&told(&loom), "Filenames stay lowercase around here.");
        assert_has(&told(&loom), "Now add a parser.");
        loom.send(agent, "And on.");
        assert_count(&told(&loom), "<loom-context>", 0);
    }
}

#[test]
fn an_agent_without_the_tools_is_not_pointed_to_them_and_the_receipt_says_so() {
    let loom = loom();
    let program = loom.program(Agent::Claude);
    // As an agent does whose policy forbids other MCP servers.
    let dropping = format!(
        "#!/bin/bash\nexec '{}' \"${{@//\\\"mcp\\\"/\\\"no-such-command\\\"}}\"\n",
        program.display()
    );
    loom.install_script("claude", &dropping);
    import(
        &loom,
        (0..400).map(|n| json!({ "type": "assistant", "text": format!("Step {n}. ").repeat(60) })),
    );

    let ran = loom.run(&["send", "-a", "claude", "Go on."]);

    assert_has(&ran.err, "it has no tools to look up the rest");
    assert_count(&loom.model().last_request().user_blocks().concat(), "read_event", 0);
    let run = loom.events().last().unwrap().run.unwrap().to_string();
    assert!(!loom.json::<Receipt>(&["context", "--run", &run])[0].has_tools);
}

#[test]
fn the_user_can_pin_retire_and_correct_what_the_ledger_holds() {
    let loom = scripted(&["a"]);
    loom.send("a", "Build a tide table.");
    loom.send("a", "Always use metres. Never round the heights. Rename the folder.");
    let entry = |text: &str| {
        let entries = loom.json::<LedgerEntry>(&["ledger", "--all"]);
        entries.into_iter().find(|entry| entry.text == text).unwrap()
    };
    let id = |text| entry(text).id().to_string();
    assert_eq!(entry("Always use metres.").kind, EntryKind::Instruction);
    assert_count(&loom.ok(&["ledger"]), "Rename the folder.", 0);

    loom.ok(&["ledger", "correct", &id("Always use metres."), "Always use feet."]);
    loom.ok(&["ledger", "retire", &id("Never round the heights.")]);
    loom.ok(&["ledger", "pin", &id("Rename the folder.")]);

    let news = loom.send("a", "echo");
    for told in ["Always use feet.", "Never round the heights.", "Rename the folder."] {
        assert_has(&news, told);
    }
    assert!(
        entry("Never round the heights.").retired.is_some() && entry("Rename the folder.").pinned
    );
    assert_has(&loom.ok(&["search", "metres"]), "(partly retired) Always use metres.");
    loom.ok(&["chat", "fork"]);
    assert!(entry("Always use metres.").retired.is_some());
    assert_eq!(loom.run(&["ledger", "pin", "1:0-5"]).code, Some(1));
    assert_eq!(loom.run(&["ledger", "pin", "nonsense"]).code, Some(2));
}

#[test]
fn search_finds_words_identifiers_and_chinese_in_this_chat_or_all() {
    let loom = loom();
    import(&loom, [json!({ "type": "user", "text": "Another chat's parseHeaderLine." })]);
    let chinese = "请把数据库连接池的maxIdleTime调小一点";
    let failure = json!({ "type": "tool", "name": "shell", "input": "make", "output": "src/http/parse.rs:9: parseHeaderLine panicked" });
    import(&loom, [json!({ "type": "user", "text": chinese }), failure]);
    let (message, tool) = (id_of(&loom, chinese).0, id_of(&loom, chinese).0 + 1);
    let ids = |arguments: &[&str]| -> Vec<_> {
        loom.json::<Hit>(&[&["search"], arguments].concat()).iter().map(|hit| hit.id.0).collect()
    };

    for (query, expected) in [
        ("连接", message),
        ("maxIdleTime", message),
        ("header line", tool),
        ("src/http/parse.rs", tool),
    ] {
        assert_eq!(ids(&[query]).first(), Some(&expected), "{query}");
    }
    assert_eq!(ids(&["--all-chats", "parseHeaderLine"]).len(), ids(&["parseHeaderLine"]).len() + 1);
    for odd in ["\"", "a AND (b OR", "NEAR/2 *", "'; DROP TABLE events; --", "%", "col:x ^y"] {
        loom.ok(&["search", "--", odd]);
    }
    assert_has(&loom.ok(&["search", "panicked"]), "parseHeaderLine panicked");
}

#[test]
fn a_fork_has_all_up_to_its_message_and_then_goes_its_own_way() {
    let loom = scripted(&["a"]);
    loom.ok(&["pin", "Ship on Friday."]);
    loom.send("a", "shell echo heron >&2; exit 3\nsay It failed.");
    let asking = loom.detach(&["ask"]);
    loom.wait_for(&asking, is_approval);
    let withdrawn = loom.detach(&["Never mind this."]);
    loom.ok(&["queue", "cancel", withdrawn.request.as_str()]);
    loom.ok(&["deny", "--reason", "Not the moon."]);
    loom.send("a", "say Fork here.");
    loom.send("a", "say Too late for the fork.");

    loom.ok(&["chat", "fork", &id_of(&loom, "Fork here.").to_string(), "--title", "side"]);
    loom.ok(&["--chat", "1", "send", "say Only in the original."]);
    loom.ok(&["chat", "delete", "1"]);
    loom.send(Agent::Codex, "Go on.");

    let briefing = seen(&loom);
    for kept in
        ["Ship on Friday.", "> heron", "It failed.", "Teleport", "Not the moon.", "> Fork here."]
    {
        assert_has(&briefing, kept);
    }
    for left in ["Never mind", "Too late", "Only in the original"] {
        assert_count(&briefing, left, 0);
    }
    assert_eq!(messages(&loom.events(), Role::User).len(), 4);
    assert_eq!(loom.activity().waiting, []);
    assert_has(&loom.run(&["chat", "fork", "1"]).err, "no message 1");
}

/// Enough events for a copy of them to take many slices.
const LONG: usize = 8_000;

fn long_chat() -> Loom {
    let loom = scripted(&["a"]);
    import(&loom, (0..LONG).map(|n| json!({ "type": "assistant", "text": format!("step{n}") })));
    loom
}

/// Runs a command that copies the current chat, and returns once the copying has begun.
fn begin_copy(loom: &Loom, arguments: &[&str]) -> Child {
    let last = loom.json::<Event>(&["log", "--all-chats", "-n", "1"]).remove(0);
    let mut watch = loom.watch(last.id);
    let copying = loom.cli(arguments).spawn().unwrap();
    watch.until(|body| matches!(body, Body::ChatForked { .. }));
    copying
}

#[test]
fn the_project_goes_on_during_a_fork_which_leaves_nothing_if_it_is_cut_off() {
    let loom = long_chat();
    let cut = begin_copy(&loom, &["chat", "fork"]);
    loom.kill_daemon();
    loom.finish(cut);
    assert_eq!(loom.json::<Chat>(&["chat", "list"]).len(), 1);

    let forking = begin_copy(&loom, &["chat", "fork"]);
    assert_has(&loom.run(&["chat", "delete", "1"]).err, "chat 1 is being copied");
    assert_eq!(loom.json::<Chat>(&["chat", "list"]).len(), 1);
    loom.send("a", "say Meanwhile.");
    loom.finish(forking).ok();

    let events = loom.events();
    assert_eq!(messages(&events, Role::Assistant).len(), LONG);
    assert_eq!(messages(&events, Role::User), [""; 0]);
}

#[test]
fn a_request_waits_while_its_chat_is_copied_for_a_comparison() {
    let loom = long_chat();
    let comparing = begin_copy(&loom, &["compare", "-a", "a", "-a", "a", "say step4321"]);

    loom.ok(&["pin", "Ship on Friday."]);
    let meanwhile = loom.detach(&["-a", "a", "say Meanwhile."]);

    let first = loom.wait_for(&meanwhile, |body| {
        matches!(body, Body::Compared { .. } | Body::RunStarted { .. })
    });
    assert!(matches!(first.body, Body::Compared { .. }), "{first:?}");
    loom.finish(comparing).ok();
    let packet = loom.ok(&["--chat", "3", "context"]);
    assert_has(&packet, "Ship on Friday.");
    assert_count(&packet, "Meanwhile.", 0);
    let first_packet =
        loom.json::<Event>(&["--chat", "3", "log", "-n", "20"]).into_iter().find_map(|it| {
            if let Body::PacketPrepared { packet, .. } = it.body { Some(packet) } else { None }
        });
    assert_has(&first_packet.unwrap(), "step4321");
}

#[test]
fn a_megabyte_in_tiny_pieces_is_stored_once_and_its_space_comes_back() {
    let loom = scripted(&["a"]);
    let size = || {
        loom.ok(&["down"]);
        shell(&loom, r#"du -sk "$LOOM_HOME/projects" | cut -f1"#).trim().parse::<u32>().unwrap()
    };
    loom.send("a", "say small");
    loom.ok(&["chat", "new"]);
    let before = size();

    assert!(loom.send("a", "chunks 200000").len() >= 1_000_000);

    let grown = size() - before;
    assert!(grown < 3_000, "{grown} kB");
    loom.ok(&["chat", "delete", "2"]);
    assert!(size() < before + 100);
}

#[test]
fn a_held_request_does_not_swallow_the_news_of_what_snapshots_leave_out() {
    let loom = scripted(&["a"]);
    loom.send("a", "shell true");
    std::fs::File::create(loom.project().join("disk.img")).unwrap().set_len(1 << 30).unwrap();
    loom.ok(&["pin", &"Keep the colours. ".repeat(300)]);
    loom.ok(&["config", "set", "packet.ceiling", "900"]);
    let request = loom.detach(&["say Held."]);
    loom.wait_for(&request, |body| matches!(body, Body::RequestHeld { .. }));

    loom.ok(&["send", "--budget", "8000", "say Released."]);

    assert_count(&loom.ok(&["log"]), "undo cannot restore: disk.img", 1);
}
