//! Images and files that come with a message.

use std::fs::{self, File};

use loompad_testkit::{Agent, Loom, Reply};
use serde_json::json;

use crate::support::*;

/// One red pixel.
pub const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x02\0\0\0\x90wS\xde\0\0\0\x0cIDATx\x9cc\xf8\xcf\xc0\0\0\x03\x01\x01\0\xc9\xfe\x92\xef\0\0\0\0IEND\xaeB`\x82";

pub fn images_seen(loom: &Loom) -> usize {
    loom.model().last_request().body.to_string().matches("iVBORw0KGgo").count()
}

/// The first word of `text` that is the path of this attachment.
fn path_in<'a>(text: &'a str, name: &str) -> &'a str {
    let path = text.split_whitespace().find(|word| word.starts_with('/') && word.ends_with(name));
    path.unwrap_or_else(|| panic!("no path of {name} in {text}"))
}

on_each_agent!(an_image_alone_reaches_the_model);

fn an_image_alone_reaches_the_model(agent: Agent) {
    let loom = loom();
    // The content decides, not the name.
    loom.write("../shot.dat", PNG);
    let ran = loom.run(&["send", "-a", agent.name(), "--attach", "../shot.dat"]);
    assert_count(&ran.err, "gets the path", 0);
    ran.ok();
    assert_eq!(images_seen(&loom), 1);
}

#[test]
fn other_files_go_by_path_with_a_notice_and_later_agents_reach_both() {
    let loom = scripted(&["blind"]);
    loom.write("../shot.png", PNG);
    loom.write("../spec.txt", "Gutters are 12 wide.\n");
    let ran = loom.run(&[
        "send",
        "-a",
        "blind",
        "--attach",
        "../shot.png",
        "--attach",
        "../spec.txt",
        "echo",
    ]);
    assert_has(&ran.err, "blind gets the path, not the content, of shot.png, spec.txt.");
    let spec = path_in(&ran.out, "spec.txt");
    shell(&loom, "rm ../shot.png ../spec.txt");
    assert_eq!(fs::read(path_in(&ran.out, "shot.png")).unwrap(), PNG);

    let id = id_of(&loom, "echo");
    loom.model().script([
        Reply::tool("Read", json!({ "file_path": spec })),
        Reply::mcp("loom", "read_attachment", json!({ "id": id, "name": "shot.png" })),
    ]);
    loom.send(Agent::Claude, "Look at them.");

    let request = loom.model().last_request();
    assert_has(&request.user_blocks().concat(), spec);
    assert_has(request.tool_results()[0], "Gutters are 12 wide.");
    assert_eq!(images_seen(&loom), 1);
}

#[test]
fn an_attachment_lasts_as_long_as_a_chat_that_has_it() {
    let loom = scripted(&["a"]);
    loom.write("../spec.txt", "Gutters.\n");
    let reply = loom.ok(&["send", "-a", "a", "--attach", "../spec.txt", "echo"]);
    let stored = || loom.read(path_in(&reply, "spec.txt"));
    loom.ok(&["chat", "fork"]);

    loom.ok(&["chat", "delete", "1"]);
    assert!(stored().is_some());
    loom.ok(&["chat", "delete", "2"]);
    assert_eq!(stored(), None);
}

#[test]
fn a_file_that_is_missing_or_too_large_is_refused_and_nothing_is_sent() {
    let loom = scripted(&["a"]);
    File::create(loom.root().join("big")).unwrap().set_len(50_000_001).unwrap();
    for (file, cause) in [
        ("../big", "larger than 50000000 bytes"),
        ("gone", "cannot read gone"),
        (".", "cannot read ."),
    ] {
        let ran = loom.run(&["send", "-a", "a", "--attach", file, "Look."]);
        assert_eq!(ran.code, Some(1));
        assert_has(&ran.err, cause);
    }
    assert_eq!(loom.events(), []);
}
