//! What is written and attached, and not yet sent.

use super::*;
use crate::attachments::{PNG, images_seen};

fn quit(mut terminal: Terminal) -> String {
    terminal.press("\x10/quit\r");
    assert_eq!(terminal.exit_code(), 0);
    terminal.wait_for("comes back to this chat.")
}

#[test]
fn each_window_keeps_its_own_draft() {
    let loom = scripted(&["a"]);
    loom.send("a", "say hello");
    let [mut first, mut second] = [open(&loom), open(&loom)];
    first.press("one");
    second.press("two");
    quit(first);
    quit(second);

    let [mut first, second, third] = [open(&loom), open(&loom), open(&loom)];
    first.wait_for("› two");
    second.wait_for("› one");
    third.wait_for("› Message a.");
    first.press("\x03");
    assert_count(&quit(first), "draft", 0);
    assert_count(&quit(third), "draft", 0);
    assert_has(&quit(second), "Your draft is kept.");

    open(&loom).wait_for("› one");
}

#[test]
fn a_draft_that_cannot_be_saved_is_printed() {
    let loom = scripted(&["a"]);
    loom.send("a", "say hello");
    loom.write(project_folder(&loom).join("draft-main.1"), "not a folder");
    let mut terminal = open(&loom);

    terminal.press("Worth keeping.");
    terminal.wait_for("✗ cannot save the draft");

    assert_has(&quit(terminal), "Here it is:\n\nWorth keeping.");
}

#[test]
fn pasted_and_dropped_images_outlast_a_quit_and_reach_the_model() {
    let mut loom = loom();
    loom.send("claude", "Hello.");
    loom.set_env("DISPLAY", "none");
    loom.install_script("xclip", "#!/bin/sh\nexec cat ../clipboard\n");
    loom.write("../clipboard", "only words");
    let dropped =
        ["../a.png", "../b.png"].map(|name| loom.write(name, [PNG, name.as_bytes()].concat()));
    let mut terminal = open(&loom);
    terminal.press("\x16");
    terminal.wait_for("the clipboard holds no image");

    loom.write("../clipboard", PNG);
    terminal.press("\x16");
    terminal.press(&dropped.map(|path| format!("\x1b[200~{}\x1b[201~", path.display())).concat());
    terminal.wait_for("+ pasted-1.png  + a.png  + b.png");
    quit(terminal);
    let mut terminal = open(&loom);
    send(&mut terminal, "Look.");
    wait_for_runs(&terminal, 2);
    quit(terminal);

    assert_eq!(images_seen(&loom), 3);
    assert_eq!(shell(&loom, "ls \"$LOOM_HOME\"/projects/*/draft-main.1"), "lock\n");
}
