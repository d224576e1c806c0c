//! `loom send` at a terminal.

use loompad_protocol::{Body, Outcome};
use loompad_testkit::{Gate, Reply, Terminal};

use crate::support::*;

#[test]
fn markdown_streams_and_an_approval_and_a_question_are_asked_in_place() {
    let loom = loom();
    loom.install_script("deploy", "#!/bin/sh\necho 'no such stage' >&2\nexit 4\n");
    let rest = Gate::new();
    loom.model().script([
        Reply::shell_with_approval("deploy"),
        Reply::question("Which stage?", &["Test", "Live"]),
        Reply::text("Almost there, with **bold** and `code`.").paused_by(&rest),
    ]);
    let mut terminal = Terminal::run(&loom, &["send", "-a", "claude", "Deploy."]);

    terminal.wait_for("no [reason] ›");
    terminal.press("y\r");
    terminal.wait_for("Number or answer ›");
    terminal.press("2\r");
    terminal.wait_for("Almost");
    rest.release();

    let screen = terminal.wait_for("● done");
    for shown in ["✗ $ deploy  exit 4", "│ no such stage", "Almost there, with bold and code."]
    {
        assert_count(&screen, shown, 1);
    }
    assert_has(loom.model().last_request().tool_results().last().unwrap(), "Live");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn ctrl_c_interrupts_the_run_and_keeps_its_text() {
    let loom = scripted(&["a"]);
    let mut terminal = Terminal::run(&loom, &["send", "-a", "a", "say still \nwait"]);
    terminal.wait_for("still waiting");

    terminal.press("\x03");

    assert_has(&terminal.wait_for("● interrupted"), "still waiting");
    assert_eq!(terminal.exit_code(), 1);
    let ended = loom.events().pop().unwrap().body;
    assert!(matches!(ended, Body::RunEnded { outcome: Outcome::Interrupted, .. }));
}

#[test]
fn bash_completes_a_command_and_each_command_has_a_man_page() {
    let loom = loom();
    let complete = "source <(loom completions bash); COMP_WORDS=(loom hand); COMP_CWORD=1
        _loom loom hand loom; echo ${COMPREPLY[@]}";
    assert_eq!(shell(&loom, &format!("bash -c '{complete}'")), "handoff\n");

    loom.ok(&["man", "pages"]);

    assert_has(&loom.read("pages/loom-chat-fork.1").unwrap(), "\\-\\-title");
}
