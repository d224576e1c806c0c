//! Finding agents, and what they inherit.

use std::fs;
use std::os::unix::fs::symlink;

use loompad_protocol::Outcome;
use loompad_testkit::{Agent, Reply};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn an_agent_installed_later_is_found_from_a_bare_path() {
    let loom = without_agents();
    let missing = loom.run(&["send", "-a", "claude", "Mind the gap."]);
    assert_eq!(missing.code, Some(1));
    assert_has(
        &missing.err,
        "`claude` was not found in $ROOT/bin, /usr/bin, /bin, $ROOT/home/.local/bin",
    );
    assert_has(&missing.err, "Hint: Install it with");

    let installed = loom.home().join(".local/bin");
    fs::create_dir_all(&installed).unwrap();
    symlink(loom.program(Agent::Claude), installed.join("claude")).unwrap();
    loom.ok(&["retry"]);

    assert_count(&seen(&loom), "Mind the gap.", 1);
}

#[test]
fn a_request_left_by_a_dead_daemon_gets_the_login_shells_environment() {
    let loom = scripted(&["a"]);
    let profile = loom.home().join(".bash_profile");
    loom.write(&profile, loom.read(&profile).unwrap() + "export ORIGIN=login\n");
    occupy(&loom, "a", "wait");
    loom.detach(&["shell echo $ORIGIN > origin.part; mv origin.part origin"]);
    loom.ok(&["down"]);

    loom.finish(
        loom.cli(&["up"]).env("ORIGIN", "elsewhere").current_dir(loom.root()).spawn().unwrap(),
    )
    .ok();

    wait_for_file(&loom, "origin");
    assert_eq!(loom.read("origin").unwrap(), "login\n");
}

#[test]
fn a_parent_agents_markers_go_and_sign_in_variables_stay() {
    let mut loom = scripted(&["a"]);
    for name in ["CLAUDECODE", "CLAUDE_CODE_SKIP_PROMPT_HISTORY", "CLAUDE_CODE_USER_LOGIN"] {
        loom.set_env(name, "1");
    }
    loom.send("a", "shell env > ../env");
    let env = loom.read("../env").unwrap();
    assert_count(&env, "CLAUDECODE=", 0);
    assert_has(&env, "CLAUDE_CODE_USER_LOGIN=1");

    loom.send(Agent::Claude, "Remember the fig.");
    loom.ok(&["down"]);
    assert_count(&loom.run(&["send", "Go on."]).err, "could not resume", 0);
    assert_count(&seen(&loom), "Remember the fig.", 1);
}

#[test]
fn a_stray_key_never_changes_who_pays() {
    let loom = loom();
    loom.write(".env", "OPENAI_API_KEY=from-the-checkout\n");
    loom.finish(loom.cli(&["up"]).env("OPENAI_API_KEY", "from-the-daemon").spawn().unwrap()).ok();
    loom.add_scripted("a", &[]);

    loom.send("a", "shell env > ../env");

    assert_count(&loom.read("../env").unwrap(), "OPENAI_API_KEY", 0);
    let checks: Vec<Value> = loom.json(&["doctor"]);
    let billing = |name| &checks.iter().find(|it| it["check"] == name).unwrap()["agent"]["billing"];
    assert_eq!(*billing("claude"), json!(["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]));
    assert_eq!(*billing("codex"), json!([]));
}

#[test]
fn an_unknown_event_is_kept_masked_in_the_daemons_log_and_out_of_the_chat() {
    let loom = loom();
    loom.add_scripted("a", &[]);
    let secret = ["ghp", "Zq8Xw2Lk9Rt4Vb7Nm1Hs6Df3Gj5Pc0YuAeIo"].join("_");
    let update = format!("update hologram {}", json!({ "key": secret, "pad": "é".repeat(9000) }));

    let reply = loom.send("a", &format!("{update}\n{update}\nsay Done."));

    assert_eq!(reply.trim(), "Done.");
    let files = fs::read_dir(loom.loom_home().join("logs")).unwrap();
    let log: String = files.map(|file| loom.read(file.unwrap().path()).unwrap()).collect();
    assert_count(&log, r#"unknown message from a: {"method":"session/update""#, 1);
    assert_count(&log, &secret, 0);
    assert!(log.len() < 9000, "{log}");
    assert_count(&loom.ok(&["log", "--json"]), "sessionUpdate", 0);
}

on_each_agent!(the_users_settings_work_and_are_left_alone);

fn the_users_settings_work_and_are_left_alone(agent: Agent) {
    let loom = loom();
    loom.install_script("deploy", "#!/bin/sh\necho \"$1\" > ../deployed\n");
    loom.allow_command(agent, "deploy");
    let (note, hooked) = (loom.add_mcp_server(agent), loom.add_hook(agent));
    let config = || loom.read(loom.home().join(agent.config_file()));
    let before = config();

    loom.model().script([Reply::shell("deploy now")]);
    loom.send(agent, "Deploy.");
    loom.model().script([Reply::mcp("notes", "save", json!({ "text": "kept" }))]);
    let noting = loom.detach(&["--mode", "full", "Take a note."]);
    assert_eq!(loom.outcome(&noting), Outcome::Completed);
    loom.ok(&["down"]);

    assert_eq!(loom.read("../deployed").unwrap(), "now\n");
    assert_eq!(loom.read(note).unwrap(), "kept");
    assert!(hooked.exists());
    assert_eq!(config(), before);
    assert_eq!(loom.project().read_dir().unwrap().count(), 1, "only .git should be there");
}
