//! `loom doctor`.

use std::fs;
use std::io::Write;
use std::os::unix::fs::FileExt;

use loompad_testkit::Agent;
use serde_json::Value;

use crate::support::*;

#[test]
fn with_no_agent_each_has_its_install_command_and_the_search_is_told_once() {
    let loom = without_agents();

    assert_has(&loom.ok(&["init"]), "not installed · npm install -g @openai/codex");
    let doctor = loom.run(&["doctor"]).out;
    assert_has(&doctor, "`codex` was not found\n");
    assert_count(&doctor, "/home/.local/bin", 1);
}

#[test]
fn the_doctor_says_which_agents_are_not_at_their_tested_version() {
    let loom = loom();
    loom.install_script("claude", "#!/bin/sh\necho '99.0.0 (Claude Code)'\n");
    loom.install_script("codex", "#!/bin/sh\necho 'codex-cli 0.1.0'\n");

    let checks: Vec<Value> = loom.json(&["doctor"]);

    let hint = |name| checks.iter().find(|it| it["check"] == name).unwrap()["hint"].as_str();
    assert_has(hint("claude").unwrap(), "newer than");
    assert_has(hint("codex").unwrap(), "older than");
    assert_eq!(hint("grok"), None);
}

#[test]
fn the_doctor_says_which_agents_are_signed_out_and_calls_no_model() {
    let mut loom = loom();
    for key in ["ANTHROPIC_API_KEY", "GEMINI_API_KEY"] {
        loom.remove_env(key);
    }
    for (agent, stock) in [
        (
            Agent::Codex,
            "analytics.enabled = false\nfeatures.apps = false\nfeatures.plugins = false",
        ),
        (Agent::Grok, "features.telemetry = false\nfeatures.remote_fetch = false"),
    ] {
        loom.write(loom.home().join(agent.config_file()), stock);
    }

    let doctor = loom.run(&["doctor", "--json"]);

    let checks = doctor.out.lines().map(|line| line.parse::<Value>().unwrap());
    let failed = checks.filter(|check| check["status"] == "failed");
    let told: Vec<_> =
        failed.map(|check| format!("{} {}", check["detail"], check["hint"])).collect();
    insta::assert_snapshot!(told.join("\n"), @r#"
    "Claude Code is not signed in: it has no credentials" "Sign in with `claude auth login`, then run `loom doctor`."
    "Codex is not signed in: it has no credentials" "Sign in with `codex login`, then run `loom doctor`."
    "Gemini CLI is not signed in: it has no credentials" "Sign in with `gemini`, then run `loom doctor`."
    "Grok is not signed in: it has no credentials" "Sign in with `grok login`, then run `loom doctor`."
    "#);
    assert_eq!((doctor.code, loom.model().requests().len()), (Some(1), 0));
}

#[test]
fn doctor_finds_a_damaged_table_and_rebuilds_it_and_tells_damage_to_the_log_apart() {
    let loom = scripted(&["a"]);
    loom.ok(&["remember", "The osprey port is 7421."]);
    loom.send("a", &format!("say osprey {}", "long ".repeat(3_000)));
    let state = || (loom.events(), loom.ok(&["context", "port"]), loom.ok(&["search", "osprey"]));
    let before = state();
    loom.ok(&["down"]);
    // Only the table of requests has a page that holds this.
    let log = project_folder(&loom).join("log.db");
    let page =
        fs::read(&log).unwrap().windows(8).position(|it| it == br#"{"Ended""#).unwrap() / 4096;
    let file = fs::File::options().write(true).open(&log).unwrap();
    file.write_all_at(&[0xff; 4096], page as u64 * 4096).unwrap();

    let damaged = loom.run(&["doctor"]);
    assert_eq!(damaged.code, Some(1));
    assert_has(&damaged.out, "loom doctor --rebuild");
    loom.ok(&["doctor", "--rebuild"]);
    assert_eq!(state(), before);
    assert_count(&loom.send("a", "echo"), "long long", 0);

    let busy = occupy(&loom, "a", "wait");
    assert_has(&loom.run(&["doctor", "--rebuild"]).err, "an agent is at work");
    loom.ok(&["interrupt"]);
    loom.wait_for(&busy, is_end);
    fs::remove_dir_all(project_folder(&loom).join("artifacts")).unwrap();
    assert_has(&loom.run(&["doctor"]).out, "loom restore");
    assert_has(&loom.run(&["export", "../all.jsonl"]).err, "cannot be read: No such file");
    assert_eq!(loom.read("../all.jsonl"), None);
}

#[test]
fn other_projects_go_on_during_a_rebuild() {
    let loom = scripted(&["a"]);
    loom.send("a", &format!("say {}", "long ".repeat(3_000)));
    // The rebuild waits at this file, for as long as nothing is written to it.
    let artifacts = project_folder(&loom).join("artifacts");
    let artifact = artifacts.read_dir().unwrap().next().unwrap().unwrap().path();
    let content = fs::read(&artifact).unwrap();
    let whole = loom.write("../whole", &content);
    shell(&loom, &format!("rm {0} && mkfifo {0}", artifact.display()));
    let rebuilding = loom.cli(&["doctor", "--rebuild"]).spawn().unwrap();
    let mut pipe = fs::File::create(&artifact).unwrap();
    fs::rename(whole, &artifact).unwrap();

    let waiting = loom.cli(&["pin", "Meanwhile."]).spawn().unwrap();
    loom.run_in(loom.repository("other"), &["send", "-a", "a", "say Elsewhere."]).ok();

    pipe.write_all(&content).unwrap();
    drop(pipe);
    loom.finish(rebuilding).ok();
    loom.finish(waiting).ok();
    assert_has(&loom.ok(&["pin"]), "Meanwhile.");
}
