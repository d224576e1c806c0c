//! How the helper is switched on, and what one call can and cannot do.

use std::fs;

use loompad_protocol::{Code, Spending};
use loompad_testkit::{Agent, Gate, Reply, wait_until};
use serde_json::json;

use super::{answer, calls, helped_by, last_error, status, title, turn, turn_in_new_chat};
use crate::support::{assert_count, assert_has, made_up_token, scripted, shell};

on_each_helper!(a_call_is_cheap_and_isolated, a_tool_call_or_a_flood_ends_the_call);

fn a_call_is_cheap_and_isolated(helper: Agent) {
    let loom = helped_by(helper, &["title"]);
    let trace = loom.root().join("hooked");
    let touch = format!("touch '{}'", trace.display());
    let hooks = json!([{ "hooks": [{ "type": "command", "command": touch }] }]);
    loom.install_script("spy", &format!("#!/bin/sh\npwd > ~/cwd\nexec {helper} \"$@\"\n"));
    loom.ok(&["config", "set", &format!("agents.{helper}.command"), r#"["spy"]"#]);
    loom.add_mcp_server(helper);
    loom.configure(
        helper,
        match helper {
            Agent::Claude => json!({ "model": "opus", "hooks": { "UserPromptSubmit": hooks } }),
            _ => json!({ "model_reasoning_effort": "xhigh", "notify": ["sh", "-c", touch] }),
        },
    );
    for file in [loom.home().join(".claude/CLAUDE.md"), "CLAUDE.md".into(), "AGENTS.md".into()] {
        loom.write(file, "Always answer in Latin.\n");
    }
    let token = made_up_token();
    loom.model().script_helper([answer(json!({ "title": "Importer speed" })).tokens(700, 9)]);

    turn(&loom, &format!("Speed up @AGENTS.md with the key {token}"));
    turn(&loom, "And again.");

    assert_eq!(title(&loom), "Importer speed");
    let [request] = &loom.model().side_requests()[..] else { panic!("{} calls", calls(&loom)) };
    let (text, body) = (request.text(), request.body.to_string());
    assert_has(&text, "Speed up @AGENTS.md with the key");
    for absent in [&token, "Latin", "mcp__notes", &*loom.project().to_string_lossy()] {
        assert_count(&body, absent, 0);
    }
    if helper == Agent::Claude {
        assert_has(&request.model, "haiku");
        assert_eq!(request.tools, [""; 0]);
    } else {
        assert_eq!((&*request.model, request.effort.as_deref()), ("gpt-6-luna", Some("low")));
        assert_eq!(request.body["text"]["format"]["schema"]["required"], json!(["title"]));
        assert_has(&text, "`sandbox_mode` is `read-only`");
        // `exec` runs JavaScript, which reaches nothing but the tools that it lists.
        assert_eq!(request.tools, ["exec", "wait", "request_user_input_async"]);
        let listed = body.split("### `").skip(1).filter_map(|rest| rest.split('`').next());
        assert_eq!(
            listed.collect::<Vec<_>>().join(" "),
            "apply_patch list_mcp_resource_templates list_mcp_resources read_mcp_resource clock__curr_time"
        );
    }
    assert!(!trace.exists(), "a hook ran");
    assert_eq!(
        shell(&loom, r#"folder=$(cat ~/cwd); ls -A "$folder"; basename "$folder""#),
        "empty\n"
    );
    assert_eq!(shell(&loom, "grep -rl 'Speed up' ~/.claude ~/.codex || true"), "");

    let usage: Vec<Spending> = loom.json(&["usage", "--by", "agent"]);
    let row = usage.iter().find(|row| row.helper).unwrap();
    assert_eq!((row.runs, row.usage.tokens()), (1, Some(709)));
    assert_has(&loom.ok(&["usage"]), &format!("helper ({helper})"));
    assert_eq!((status(&loom).calls, status(&loom).tokens), (1, 709));
}

fn a_tool_call_or_a_flood_ends_the_call(helper: Agent) {
    let loom = helped_by(helper, &["title"]);
    loom.model().script_helper([Reply::text("word ".repeat(3_000))]);
    turn(&loom, "One.");
    assert_eq!(last_error(&loom), Some(Code::TooLarge));

    let (escape, hooked) = (loom.root().join("escaped"), loom.add_hook(helper));
    loom.model().script_helper([Reply::write_file(&escape, "x\n")]);
    turn_in_new_chat(&loom, "Two.");
    assert!(last_error(&loom).is_some() && !escape.exists() && !hooked.exists());
    assert_eq!(title(&loom), "Two.");
}

#[test]
fn only_the_user_switches_on_an_agent_that_can_help() {
    let loom = scripted(&["a"]);
    insta::assert_snapshot!(loom.run(&["helper", "on", "opencode"]), @r"
    Error: opencode cannot be the helper: Loom cannot start it without its tools and on a cheap model
    Hint: Choose Claude Code or Codex, as in `loom helper on claude`.
    [exit 1]
    ");
    assert_has(&loom.run(&["config", "set", "helper.enabled", "true"]).err, "helper.agent");

    loom.write(".loom/config.toml", "[helper]\nenabled = true\nagent = 'claude'\n");
    assert_has(&loom.run(&["send", "-a", "a", "Hi."]).err, "config cannot set helper");
    fs::remove_dir_all(loom.project().join(".loom")).unwrap();
    assert_eq!(status(&loom).agent, None);

    insta::assert_snapshot!(loom.run(&["helper", "on"]), @r"
    The helper is on: haiku, through claude.
    It makes up to 100 calls a day, with 500.0k tokens. `loom usage` shows them.
    [exit 0]
    ");
    loom.ok(&["helper", "off"]);
    turn(&loom, "Hi.");
    assert_eq!(calls(&loom), 0);
}

#[test]
fn the_users_model_is_used_for_the_agent_that_it_was_chosen_for() {
    let loom = helped_by(Agent::Claude, &["title"]);
    loom.ok(&["config", "set", "helper.model", "sonnet"]);
    turn(&loom, "One.");
    loom.ok(&["helper", "on", "codex"]);
    turn_in_new_chat(&loom, "Two.");

    let requests = loom.model().side_requests();
    assert_has(&requests[0].model, "sonnet");
    assert_has(&requests[1].model, "luna");
}

#[test]
fn claude_code_signs_in_through_the_users_settings() {
    let loom = helped_by(Agent::Claude, &["title"]);
    loom.ok(&["config", "set", "agents.claude.env.ANTHROPIC_API_KEY", ""]);
    turn(&loom, "One.");
    assert_eq!((last_error(&loom), calls(&loom)), (Some(Code::SignedOut), 0));

    loom.configure(Agent::Claude, json!({ "apiKeyHelper": "echo dummy" }));
    loom.model().script_helper([answer(json!({ "title": "Counting" }))]);
    loom.ok(&["helper", "on"]);
    turn(&loom, "Two.");
    assert_eq!(title(&loom), "Counting");
}

#[test]
fn a_slow_helper_holds_up_nothing_and_never_replaces_the_users_title() {
    let (loom, gate) = (helped_by(Agent::Claude, &["title"]), Gate::new());
    let late = || answer(json!({ "title": "Late" }));
    loom.model().script_helper([late().held_by(&gate), late().held_by(&Gate::new())]);
    loom.send("a", "One.");
    wait_until("the helper is asked", || calls(&loom) == 1);

    assert_eq!(loom.send("claude", "Two."), "ok\n");
    loom.ok(&["chat", "rename", "Mine"]);
    loom.ok(&["chat", "new"]);
    loom.send("a", "Three.");
    assert_eq!(calls(&loom), 1, "jobs go one at a time");
    gate.release();
    wait_until("the helper is asked again", || calls(&loom) == 2);
    loom.ok(&["down"]);

    assert_eq!((&*title(&loom), last_error(&loom)), ("Three.", Some(Code::Unavailable)));
    loom.ok(&["chat", "use", "Mine"]);
    loom.ok(&["chat", "new", "Named"]);
    turn(&loom, "Four.");
    assert_eq!((&*title(&loom), calls(&loom)), ("Named", 2));
}

#[test]
fn a_call_times_out_and_its_estimate_stays_charged() {
    let loom = helped_by(Agent::Codex, &["title"]);
    loom.ok(&["config", "set", "helper.timeout_seconds", "1"]);
    loom.model().script_helper([Reply::text("never").held_by(&Gate::new())]);

    turn(&loom, "One.");

    assert_eq!((&*title(&loom), last_error(&loom)), ("One.", Some(Code::Silent)));
    assert!(status(&loom).tokens > 3_000);
}
