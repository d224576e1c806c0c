//! Chats, pins and imports.

use loompad_protocol::{Chat, Pin, Role};
use loompad_testkit::{Agent, Reply};

use crate::support::*;

on_each_agent!(two_chats_share_nothing);

fn two_chats_share_nothing(agent: Agent) {
    let loom = loom();
    loom.model().script([Reply::text("Osprey noted."), Reply::text("Walrus noted.")]);
    loom.ok(&["pin", "Osprey is pinned."]);
    loom.send(agent, "This is about the Osprey.");
    loom.ok(&["chat", "new", "second"]);
    loom.send(agent, "This is about the Walrus.");
    assert_count(&seen(&loom), "Osprey", 0);

    loom.ok(&["--chat", "1", "send", "Back again."]);
    assert_count(&seen(&loom), "Walrus", 0);
    assert_has(&seen(&loom), "Osprey noted.");
    assert_count(&loom.ok(&["context"]), "Osprey", 0);
}

#[test]
fn an_imported_transcript_reaches_the_next_agent() {
    let loom = loom();
    let rows = r#"{"type":"user","text":"Keep the API frozen."}
{"type":"tool","agent":"claude","name":"shell","input":"make","output":"no rule","exit_code":2}
{"type":"assistant","agent":"claude","text":"Looking."}
"#;
    loom.write("chat.jsonl", rows);
    loom.ok(&["import", "chat.jsonl"]);
    loom.send(Agent::Codex, "Go on.");
    for needle in ["Keep the API frozen.", "no rule", "exit code 2", "Looking."] {
        assert_has(&seen(&loom), needle);
    }

    let broken = loom.run_with_input(&["import", "-"], format!("{rows}{{\"type\":\"user\"}}\n"));
    assert_eq!(broken.code, Some(1));
    assert_has(&broken.err, "line 4");
    assert_eq!(loom.json::<Chat>(&["chat", "list"]).len(), 1);
}

#[test]
fn a_removed_pin_is_withdrawn_from_a_session_that_had_it() {
    let loom = scripted(&["a"]);
    let pin: Pin = loom.json(&["pin", "Use port 7421."]).remove(0);
    assert_has(&loom.send("a", "echo"), "Use port 7421.");

    loom.ok(&["pin", "--remove", &pin.id.to_string()]);

    assert_has(&loom.send("a", "echo"), "No longer pinned");
    assert_count(&loom.send("a", "echo"), "7421", 0);
}

#[test]
fn a_deleted_chat_is_gone_from_the_disk_and_others_stay() {
    let loom = scripted(&["a"]);
    loom.send("a", &format!("say {}", "marzipan ".repeat(5_000)));
    loom.ok(&["chat", "new"]);
    loom.send("a", "say nougat");

    loom.ok(&["chat", "delete", "1", "--yes"]);

    let grep = loom.command("grep").args(["-rl", "marzipan"]).arg(loom.loom_home()).output();
    assert_eq!(String::from_utf8(grep.unwrap().stdout).unwrap(), "");
    assert_eq!(messages(&loom.events(), Role::Assistant), ["nougat"]);
}

#[test]
fn a_secret_in_a_tools_output_is_never_stored_or_passed_on() {
    let loom = scripted(&["a", "b"]);
    let token = made_up_token();
    loom.write("../token", &token);
    loom.send("a", "shell cat ../token; exit 1");

    let packet = loom.send("b", "echo");
    assert_has(&packet, "> [secret]");
    assert_count(&packet, &token, 0);
    let grep = loom.command("grep").args(["-rl", &token]).arg(loom.loom_home()).output();
    assert_eq!(String::from_utf8(grep.unwrap().stdout).unwrap(), "");
}
