//! Runs, chats, memories and routes, changed from the UI.

use loompad_protocol::Chat;

use super::*;
use crate::native_ui::{accustomed, say};

const F2: &str = "\x1bOQ";
const F4: &str = "\x1bOS";
const ALT_UP: &str = "\x1b[1;3A";
const CTRL_U: &str = "\x15";

fn wait_until_gone(terminal: &Terminal, text: &str) {
    terminal.wait_until(&format!("no {text}"), |screen| !screen.contents().contains(text));
}

#[test]
fn a_run_is_steered_and_its_queue_is_edited() {
    let loom = loom();
    loom.model().script([Reply::shell("touch waiting; until [ -e ../go ]; do sleep 0.01; done")]);
    let first = loom.detach(&["-a", "claude", "--mode", "full", "Start."]);
    wait_for_file(&loom, "waiting");
    let mut terminal = open(&loom);

    send(&mut terminal, "Pet a walrus.");
    terminal.wait_for("queued for claude: Pet a walrus.");
    send(&mut terminal, "/withdraw");
    wait_until_gone(&terminal, "queued for");
    terminal.press("Use tabs.\x13");
    loom.wait_for(&first, |body| matches!(body, Body::Steered { .. }));
    send(&mut terminal, "Then the dog");
    terminal.wait_for("queued for claude: Then the dog");
    terminal.press(ALT_UP);
    terminal.wait_for("Queued message");
    terminal.press("\x7fcs.\r");
    terminal.wait_for("queued for claude: Then the docs.");
    loom.write("../go", "");

    let screen = wait_for_runs(&terminal, 2);
    assert_has(&screen, "claude took the message in mid-turn");
    assert_count(&screen, "new text", 0);
    for (text, times) in [("Use tabs.", 1), ("Then the docs.", 1), ("the dog", 0), ("walrus", 0)] {
        assert_count(&seen(&loom), text, times);
    }
}

#[test]
fn a_chat_is_renamed_forked_and_deleted() {
    let loom = scripted(&["a"]);
    loom.send("a", "say walrus");
    let mut terminal = open(&loom);

    terminal.press(F2);
    terminal.wait_for("just now");
    terminal.press(&format!("r{CTRL_U}Arctic\r"));
    terminal.wait_until("the new title", |it| it.contents().matches("Arctic").count() == 2);
    terminal.press("f");
    assert_has(&terminal.wait_for("forked from chat 1"), "▎ walrus");
    send(&mut terminal, "/rename Polar");
    terminal.wait_for("chat renamed: Polar");
    terminal.press(F2);
    terminal.wait_for("Arctic");
    terminal.press("d");
    terminal.wait_for("(Polar) for good");
    terminal.press("y");

    terminal.wait_for("· new chat");
    wait_until_gone(&terminal, "Polar");
    let chats: Vec<Chat> = loom.json(&["chat", "list"]);
    assert_eq!(chats.iter().map(|chat| &chat.title).collect::<Vec<_>>(), ["Arctic"]);
}

#[test]
fn what_is_changed_in_the_brain_is_what_the_next_agent_is_told() {
    let loom = scripted(&["a", "b"]);
    loom.send("a", "Always use spaces.");
    loom.ok(&["remember", "--kind", "constraint", "Deploy from main."]);
    loom.ok(&["remember", "--kind", "constraint", "The port is 80."]);
    loom.ok(&["pin", "Mind the gap"]);
    let mut terminal = open(&loom);

    terminal.press(F4);
    terminal.wait_for("The port is 80.");
    terminal.press("dy");
    wait_until_gone(&terminal, "The port is 80.");
    terminal.press(&format!("e\x1b[200~{}\x1b[201~\r", "long ".repeat(500)));
    terminal.wait_for("brings your text back.");
    terminal.press(&format!("e{CTRL_U}Deploy from stable.\r"));
    terminal.wait_for("Kept, as your own.");
    terminal.press("\t");
    terminal.wait_for("› Mind the gap");
    terminal.press("es.\r");
    terminal.wait_for("› Mind the gaps.");
    terminal.press("\t");
    terminal.wait_for("› instruction");
    terminal.press("dy");
    terminal.wait_for("retired");
    terminal.press("q\x1b[A");
    terminal.wait_for("long long long");

    let told = loom.send("b", "echo");
    for text in ["Deploy from stable.", "Mind the gaps."] {
        assert_has(&told, text);
    }
    assert_count(&told, "port is 80", 0);
    assert_has(&told, "no longer in force]\n> Always use spaces.");
}

#[test]
fn a_paused_route_is_resumed_and_then_aborted() {
    let loom = with_crew(&["a"]);
    loom.write("../planner.sh", "touch ../planning-$turn; sleep 1000");
    loom.ok(&["route", "--detach", "planner:a,executor:a", TASK]);
    wait_for_file(&loom, "../planning-1");
    let mut terminal = open(&loom);
    terminal.wait_for("esc to interrupt");

    terminal.press("\x1b");
    terminal.wait_for("executor:a · paused");
    terminal.press(F7);
    terminal.wait_for("stopped · run");
    terminal.press("r");
    wait_for_file(&loom, "../planning-2");
    terminal.press("ay");

    terminal.wait_for("executor:a · aborted");
    wait_until("its step has stopped", || loom.activity().running.is_empty());
}

#[test]
fn it_lends_the_terminal_to_the_agent_s_own_ui_and_shows_what_happened_there() {
    let loom = accustomed();
    loom.send("claude", "The code word is tamarind.");
    loom.model().script([Reply::text("Noted it down.")]);
    let mut terminal = open(&loom);

    send(&mut terminal, "/open");
    terminal.wait_for("? for shortcuts");
    say(&mut terminal, "Write in lower case.");
    terminal.wait_for("Noted it down.");
    say(&mut terminal, "/exit");
    terminal.wait_for("Press Enter to go back to Loom.");
    terminal.press("\r");

    assert_has(&terminal.wait_for("▎ Noted it down."), "> Write in lower case.");
    assert_count(&seen(&loom), "tamarind", 1);
}
