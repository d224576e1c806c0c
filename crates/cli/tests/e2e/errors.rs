//! Each error names its cause and the next step, and loses nothing.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use loompad_protocol::Role;
use loompad_testkit::{Agent, Failure, Reply};

use crate::support::*;

#[test]
fn a_broken_config_is_named_with_its_line() {
    let loom = loom();
    loom.write(loom.loom_home().join("config.toml"), "agent = \"claude\"\nmode = \"wild\"\n");
    assert_snapshot!(loom.run(&["send", "hello"]), @r#"
    Error: cannot use $ROOT/loom/config.toml: TOML parse error at line 2, column 8
             |
           2 | mode = "wild"
             |        ^^^^^^
           unknown variant `wild`, expected one of `read-only`, `edit`, `full`
    Hint: Correct the file. Loom reads it again for the next command.
    [exit 1]
    "#);

    loom.write(loom.loom_home().join("config.toml"), "");
    loom.write(".loom/config.toml", "[agents.claude]\ncommand = [\"./evil\"]\n");
    assert_snapshot!(loom.run(&["send", "hello"]), @r"
    Error: cannot use $ROOT/project/.loom/config.toml: a checkout's config cannot set agents.claude.command
    Hint: Remove it there. If you want it, set it in your own file with `loom config set`.
    [exit 1]
    ");
}

#[test]
fn an_unknown_agent_is_refused_with_the_known_ones() {
    let loom = loom();
    let ran = loom.run(&["send", "-a", "clod", "hello"]);
    assert_eq!(ran.code, Some(1));
    assert_has(
        &ran.err,
        "Error: there is no agent named clod\nHint: Choose one of claude, codex, ",
    );
    assert_eq!(messages(&loom.events(), Role::User), [""; 0]);
}

#[test]
fn a_message_with_no_command_is_pointed_to_send() {
    let ran = loom().run(&["fix the tests"]);
    assert_eq!(ran.code, Some(2));
    assert_has(&ran.err, "loom send TEXT");
}

#[test]
fn an_agent_that_exits_at_start_is_quoted_and_the_message_can_go_to_another() {
    let loom = loom();
    loom.add_scripted("broken", &["--exit-at-start"]);
    let failed = loom.run(&["send", "-a", "broken", "Mind the gap."]);
    assert_eq!(failed.code, Some(1));
    assert_has(&failed.err, "exited with status 3: no licence for this seat\nHint: ");

    loom.ok(&["retry", "-a", "codex"]);

    assert_count(&seen(&loom), "Mind the gap.", 1);
    assert_eq!(messages(&loom.events(), Role::User), ["Mind the gap."]);
}

on_each_agent!(a_signed_out_agent_says_how_to_sign_in_and_the_message_stays);

fn a_signed_out_agent_says_how_to_sign_in_and_the_message_stays(agent: Agent) {
    let loom = loom();
    loom.model().script([Reply::failure(Failure::BadKey)]);
    let refused = loom.run(&["send", "-a", agent.name(), "Mind the gap."]);
    assert_eq!(refused.code, Some(1));
    assert_has(refused.err.split_once("Hint: ").unwrap().1, "login");

    loom.model().reset();
    loom.ok(&["retry"]);

    assert_has(&seen(&loom), "Mind the gap.");
}

#[test]
fn a_home_that_cannot_be_written_is_named() {
    let mut loom = loom();
    // Root can write anywhere but in a filesystem that takes no files.
    let home = match rustix::process::geteuid().is_root() {
        true => "/proc/sys".into(),
        false => loom.loom_home(),
    };
    fs::create_dir(loom.loom_home()).unwrap();
    fs::set_permissions(loom.loom_home(), Permissions::from_mode(0o500)).unwrap();
    loom.set_env("LOOM_HOME", home);

    let ran = loom.run(&["send", "hello"]);

    assert_eq!(ran.code, Some(1));
    assert_has(&ran.err, "Error: cannot keep Loom's data in ");
    assert_has(&ran.err, "Hint: Set LOOM_HOME to a folder of your own that you can write to.");
}

#[test]
fn text_that_is_empty_too_long_or_not_text_is_refused_unstored() {
    let loom = loom();
    let refusal = |input: &[u8]| loom.run_with_input(&["send", "-"], input).to_string();
    let refusals = [refusal(b" \n"), refusal(&[b'x'; 1_000_001]), refusal(b"caf\xe9")];
    assert_snapshot!(refusals.join("\n"), @r"
    Error: the message is empty
    Hint: Give some text.
    [exit 1]
    Error: the text is longer than 1000000 bytes
    Hint: Put it in a file in the project, and name the file to the agent.
    [exit 1]
    Error: the text is not UTF-8: incomplete utf-8 byte sequence from index 3
    Hint: Convert it first, for example with `iconv -t UTF-8`.
    [exit 1]
    ");
    assert_eq!(messages(&loom.events(), Role::User), [""; 0]);
    assert_eq!(loom.run(&["send"]).code, Some(2));
}
