//! The web app in the window, which is its second browser engine.

use loompad_testkit::{Reply, wait_until};

use crate::desk::{Desk, EDITOR};
use crate::driver::ENTER;

#[test]
fn a_project_is_picked_and_a_real_agent_works_in_it() {
    let mut desk = Desk::new();
    let page = desk.launch();
    page.click("Add a project");
    page.click("Choose…");
    let picker = desk.xdotool(&["search", "--sync", "--onlyvisible", "--name", "Choose a project"]);
    let folder = desk.project().display().to_string();
    desk.xdotool(&["windowactivate", "--sync", &picker, "key", "ctrl+l", "type", &folder]);
    desk.picture(&page, "picker");
    wait_until("the folder is chosen", || {
        // The picker's own key for Open, which waits until it has looked at the folder.
        desk.xdotool(&["key", "alt+o"]);
        page.eval("document.querySelector('[role=dialog] input').value") == *folder
    });
    page.click("Add project");

    let code = "fn main() {\n    println!(\"hello\");\n}\n";
    let answer = "I wrote **main.rs**:\n\n```rust\nfn main() {}\n```\n\n- It greets.\n- It ends.";
    desk.model()
        .script([Reply::write_file(desk.project().join("main.rs"), code), Reply::text(answer)]);
    page.type_in(EDITOR, &format!("Write a greeting in Rust.{ENTER}"));

    page.shows("It greets.");
    assert!(desk.model().last_request().text().contains("Write a greeting in Rust."));
    page.click("Updated 1 file");
    page.find("//aside[contains(., 'println!')]");
    page.click("Terminal");
    page.find("//*[contains(@class, 'xterm-rows')][contains(., '$') or contains(., '#')]");
    page.type_in("//*[contains(@class, 'xterm')]/textarea", &format!("expr 6000 + 789{ENTER}"));
    page.shows("6789");
    page.click("Copy the code");
    page.shows("Copied.");
    desk.picture(&page, "work");
    assert!(desk.xdotool(&["getwindowname", &desk.window()]).ends_with("· project"));
}

#[test]
fn links_go_to_the_browser_and_an_export_is_saved() {
    let mut desk = Desk::new();
    let links = "[Docs](https://example.invalid/docs) and [mail](mailto:a@example.invalid)";
    desk.model().script([Reply::text(links)]);
    desk.send("claude", "Where can I read more?");
    let page = desk.launch_in_project();
    let here = page.url();
    let opened = || desk.read(desk.home().join("opened")).unwrap_or_default();

    let mut expected = String::new();
    let mut opens = |link: &str| {
        expected += &format!("{link}\n");
        wait_until(&format!("{link} alone is opened"), || opened() == expected);
    };
    page.click("Docs");
    opens("https://example.invalid/docs");
    page.click("mail");
    opens("mailto:a@example.invalid");
    page.eval("location.assign('vscode://file/a')");
    page.eval("location.assign('http://example.invalid/')");
    opens("http://example.invalid/");
    assert_eq!((page.url(), desk.windows().len()), (here, 1));

    for name in ["project-chat-1.md", "project-chat-1 (1).md"] {
        desk.xdotool(&["key", "ctrl+k"]);
        page.type_in("//*[@role='dialog']//input", &format!("Export this chat{ENTER}"));
        page.shows(name);
        assert!(desk.read(desk.home().join(name)).unwrap().contains("Where can I read more?"));
    }
}
