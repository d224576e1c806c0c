//! Sessions that the real agents held without Loom.

use std::io::Write;
use std::process::{Child, Stdio};
use std::{fs, thread};

use loompad_protocol::{Adopted, Body, Chat, NativeSession, Role};
use loompad_testkit::{Agent, Failure, Loom, Reply};

use crate::support::{
    assert_count, assert_has, loom, messages, on_each_agent, seen, shell, wait_for_file,
};

on_each_agent!(
    another_agent_gets_every_word_and_going_back_resumes_the_session,
    what_is_typed_outside_later_is_added_once,
    looms_own_sessions_are_not_offered,
    a_routes_task_is_read_back_once_for_each_time_it_was_given,
);

/// A sandbox in which `agent` has its usual name.
fn loom_with(agent: Agent) -> Loom {
    let loom = loom();
    if agent == Agent::OpenCode1 {
        // Until its plugin SDK is installed, a short command can exit with the installer's lock,
        // for which the next start waits a minute.
        let config = loom.home().join(".config/opencode");
        let lock = r#"{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}"#;
        loom.write(config.join("package-lock.json"), lock);
        loom.write(config.join("node_modules/.keep"), "");
        let program = loom.program(agent).display().to_string();
        loom.install_script("opencode", &format!("#!/bin/sh\nexec '{program}' \"$@\"\n"));
    }
    loom
}

/// One turn of the agent's own command line, in a new session or in the one with this id.
fn directly(loom: &Loom, agent: Agent, session: Option<&str>, text: &str) {
    let (usual, resume): (&[&str], _) = match agent {
        Agent::Claude => {
            (&["-p", "--permission-mode=acceptEdits", "--allowedTools=Bash"], "--resume")
        }
        Agent::Codex => (&["exec", "--sandbox=danger-full-access"], "resume"),
        Agent::OpenCode => (&["run", "--standalone"], "--session"),
        _ => (&["run"], "--session"),
    };
    let mut command = loom.command(loom.program(agent));
    command.args(usual).args(session.into_iter().flat_map(|id| [resume, id]));
    command.args((agent == Agent::Codex).then_some("-"));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success(), "{agent} failed at {text:?}");
}

fn adopt_last(loom: &Loom) -> Adopted {
    loom.json(&["adopt", "--last"]).remove(0)
}

/// The native sessions that `agent` has had in the current chat.
fn sessions(loom: &Loom, agent: Agent) -> Vec<String> {
    let own = loom.events().into_iter().filter(|it| it.agent == Some(agent.name().into()));
    let started = own.filter_map(|event| match event.body {
        Body::SessionStarted { session, .. } => Some(session),
        _ => None,
    });
    started.collect()
}

fn another_agent_gets_every_word_and_going_back_resumes_the_session(agent: Agent) {
    let loom = loom_with(agent);
    let other = if agent == Agent::Codex { Agent::Claude } else { Agent::Codex };
    let typed = ["Never touch \"vendor/\".\n  Même pas 日本語.", "Now add the parser."];
    loom.write("AGENTS.md", "A rule that the agent injects.\n");
    loom.model().script([
        Reply::shell("echo no rule; exit 3"),
        Reply::write_file(loom.project().join("notes.txt"), "one\n"),
        Reply::text("The build is broken."),
    ]);
    directly(&loom, agent, None, typed[0]);
    let listed: NativeSession = loom.json(&["adopt"]).remove(0);
    assert_eq!((listed.agent.as_str(), listed.turns, listed.chat), (agent.name(), Some(1), None));
    loom.model().script([Reply::text("Halfway there.")]);
    directly(&loom, agent, Some(&listed.id), typed[1]);

    assert_eq!(adopt_last(&loom).session, listed.id);
    assert_eq!(messages(&loom.events(), Role::User), typed);
    loom.send(other, "Go on.");
    for needle in [typed[0], typed[1], "no rule", "exit code 3", "notes.txt", "Halfway there."] {
        assert_has(&seen(&loom), needle);
    }

    loom.send(agent.name(), "Back to you.");
    assert_eq!(sessions(&loom, agent), [listed.id]);
    assert_has(&loom.model().last_request().tool_results().concat(), "no rule");
    assert_has(&seen(&loom), "Go on.");
    assert_count(&seen(&loom), typed[1], 1);
}

#[test]
fn opencode_1_is_adopted_too() {
    another_agent_gets_every_word_and_going_back_resumes_the_session(Agent::OpenCode1);
}

fn what_is_typed_outside_later_is_added_once(agent: Agent) {
    let loom = loom();
    directly(&loom, agent, None, "First, outside.");
    let Adopted { session, imported, .. } = adopt_last(&loom);
    loom.send(agent, "Second, in Loom.");
    // Codex lets only one process have a thread.
    loom.ok(&["down"]);

    directly(&loom, agent, Some(&session), "Third, outside.");
    loom.ok(&["chat", "new"]);
    let [again, and_again] = [(); 2].map(|()| adopt_last(&loom).imported);
    assert_eq!((again.chat.id, again.rows, and_again.rows), (imported.chat.id, 2, 0));

    directly(&loom, agent, Some(&session), "Fourth, outside.");
    loom.send(agent, "Fifth, in Loom.");
    let mut said: Vec<_> =
        messages(&loom.events(), Role::User).into_iter().map(str::to_owned).collect();
    // The fifth was queued before the fourth was read.
    said.swap(3, 4);
    let all = [
        "First, outside.",
        "Second, in Loom.",
        "Third, outside.",
        "Fourth, outside.",
        "Fifth, in Loom.",
    ];
    assert_eq!(said, all);
    assert_eq!(messages(&loom.events(), Role::Assistant).len(), 5);
    all.iter().for_each(|text| assert_count(&seen(&loom), text, 1));
    assert_eq!(sessions(&loom, agent), [session]);

    let packet = loom.ok(&["context"]);
    assert!(all.map(|text| packet.find(text).unwrap()).is_sorted(), "{packet}");
}

fn a_routes_task_is_read_back_once_for_each_time_it_was_given(agent: Agent) {
    let loom = loom();
    directly(&loom, agent, None, "First, outside.");
    let chat = adopt_last(&loom).imported.chat.id;
    let twice = [agent.name(); 2].join(",");
    (0..2).for_each(|_| _ = loom.ok(&["route", &twice, "Tidy up."]));
    loom.ok(&["chat", "delete", &chat.to_string()]);
    loom.ok(&["down"]);

    adopt_last(&loom);

    assert_eq!(messages(&loom.events(), Role::User), ["First, outside.", "Tidy up.", "Tidy up."]);
    assert_eq!(messages(&loom.events(), Role::Assistant).len(), 5);
}

fn looms_own_sessions_are_not_offered(agent: Agent) {
    let loom = loom();
    directly(&loom, agent, None, "Outside.");
    loom.send(agent, "In Loom.");
    assert_eq!(loom.json::<NativeSession>(&["adopt"]).len(), 1);

    // Its log then knows nothing of the session.
    loom.ok(&["chat", "delete", "1", "--yes"]);
    adopt_last(&loom);
    assert_eq!(messages(&loom.events(), Role::User), ["Outside."]);
}

#[test]
fn a_session_that_stopped_at_a_limit_is_adopted_from_a_subfolder_and_left_as_it_was() {
    let mut loom = loom();
    loom.set_env("CLAUDE_CODE_MAX_RETRIES", "0");
    let none = loom.run(&["adopt", "--last"]);
    assert_eq!(none.code, Some(1));
    assert_has(&none.err, "no session that began outside Loom");

    loom.model().script([Reply::failure(Failure::UsageLimit)]);
    shell(&loom, "mkdir app && cd app && (claude -p 'Port the parser.' </dev/null || true)");
    let beside = loom.repository("project-2");
    shell(
        &loom,
        &format!("cd '{}' && (claude -p 'Elsewhere.' </dev/null || true)", beside.display()),
    );
    let checksums = "cksum ~/.claude/projects/*/*.jsonl";
    let before = shell(&loom, checksums);

    assert_has(&loom.ok(&["adopt", "--last"]), "Adopted claude's session");
    loom.model().reset();
    loom.send(Agent::Codex, "go on");

    assert_has(&seen(&loom), "Port the parser.");
    assert_eq!(loom.json::<Chat>(&["chat", "list"])[0].folder.to_str(), Some("app"));
    assert_eq!(shell(&loom, checksums), before);
}

#[test]
fn an_idle_agent_is_started_anew_on_what_was_typed_outside() {
    let loom = loom();
    directly(&loom, Agent::Claude, None, "First, outside.");
    let session = adopt_last(&loom).session;
    loom.send(Agent::Claude, "Second, in Loom.");

    directly(&loom, Agent::Claude, Some(&session), "Third, outside.");
    loom.send(Agent::Claude, "Fourth, in Loom.");

    assert_count(&seen(&loom), "Third, outside.", 1);
    assert_eq!(sessions(&loom, Agent::Claude), [session]);
}

/// Ends with the test, since the agent stops when its input closes.
fn keep_open(loom: &Loom, agent: Agent, session: &str) -> Child {
    let (arguments, input) = match agent {
        Agent::Claude => (
            vec!["-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json", "--resume", session],
            r#"{"type":"user","message":{"role":"user","content":"Still here."}}"#.to_owned(),
        ),
        _ => (
            vec!["app-server"],
            [
                r#"{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"0"}}}"#.into(),
                format!(r#"{{"id":2,"method":"thread/resume","params":{{"threadId":"{session}"}}}}"#),
            ]
            .join("\n"),
        ),
    };
    let output = loom.root().join("open.jsonl");
    let mut command = loom.command(agent.name());
    command.args(arguments).stdin(Stdio::piped()).stdout(fs::File::create(&output).unwrap());
    let child = command.spawn().unwrap();
    writeln!(child.stdin.as_ref().unwrap(), "{input}").unwrap();
    loompad_testkit::wait_until("the session is open", || {
        let said = fs::read_to_string(&output).unwrap();
        said.contains(r#""type":"result""#) || said.contains(r#""id":2,"result""#)
    });
    child
}

#[test]
fn a_session_that_is_still_open_elsewhere_gets_a_new_epoch() {
    for agent in [Agent::Claude, Agent::Codex] {
        let loom = loom();
        directly(&loom, agent, None, "First, outside.");
        let session = adopt_last(&loom).session;
        let mut elsewhere = keep_open(&loom, agent, &session);

        loom.send(agent, "Second, in Loom.");

        assert_count(&seen(&loom), "First, outside.", 1);
        let epochs = sessions(&loom, agent);
        assert!(epochs.len() == 2 && epochs[1] != session, "{agent}: {epochs:?}");

        // The chat still takes what is done there, and the new session then hears of it.
        drop(elsewhere.stdin.take());
        elsewhere.wait().unwrap();
        directly(&loom, agent, Some(&session), "Third, outside.");
        loom.ok(&["adopt", &session]);
        loom.send(agent, "Fourth, in Loom.");
        assert_count(&seen(&loom), "Third, outside.", 1);
    }
}

#[test]
fn one_of_the_agents_own_commands_that_loom_ran_is_not_read_back() {
    let loom = loom();
    directly(&loom, Agent::Codex, None, "First, outside.");
    adopt_last(&loom);
    loom.ok(&["send", "--native", "/compact"]);

    assert_eq!(adopt_last(&loom).imported.rows, 0);
}

#[test]
fn another_agent_gets_what_was_typed_outside_since_the_adoption() {
    let loom = loom();
    directly(&loom, Agent::Claude, None, "First, outside.");
    let session = adopt_last(&loom).session;
    directly(&loom, Agent::Claude, Some(&session), "Second, outside.");

    loom.send("codex", "Go on.");

    assert_count(&seen(&loom), "Second, outside.", 1);
}

#[test]
fn a_fork_and_a_comparison_get_what_was_typed_outside_since_the_adoption() {
    let loom = loom();
    directly(&loom, Agent::Claude, None, "First, outside.");
    let Adopted { session, imported, .. } = adopt_last(&loom);
    directly(&loom, Agent::Claude, Some(&session), "Second, outside.");

    loom.ok(&["chat", "fork"]);

    assert_eq!(messages(&loom.events(), Role::User), ["First, outside.", "Second, outside."]);
    directly(&loom, Agent::Claude, Some(&session), "Third, outside.");
    let adopted = imported.chat.id.to_string();
    loom.ok(&["--chat", &adopted, "compare", "-a", "claude", "-a", "claude", "Go on."]);
    assert_count(&seen(&loom), "Third, outside.", 1);
}

#[test]
fn after_a_restore_a_session_still_belongs_to_its_chat() {
    let loom = loom();
    directly(&loom, Agent::Claude, None, "First, outside.");
    let Adopted { session, imported, .. } = adopt_last(&loom);
    loom.ok(&["backup", "../saved"]);
    directly(&loom, Agent::Claude, Some(&session), "Second, outside.");
    loom.ok(&["restore", "../saved"]);

    let again = adopt_last(&loom).imported;

    assert_eq!((again.chat.id, again.rows), (imported.chat.id, 2));
    loom.send(Agent::Claude, "Third, in Loom.");
    assert_count(&seen(&loom), "First, outside.", 1);
    assert_count(&seen(&loom), "Second, outside.", 1);
}

#[test]
fn a_copy_of_an_adopted_chat_does_not_take_its_session() {
    let loom = loom();
    directly(&loom, Agent::Claude, None, "First, outside.");
    let adopted = adopt_last(&loom).imported.chat.id;
    let export = loom.ok(&["export"]);
    loom.run_with_input(&["import", "-"], export).ok();

    assert_eq!(adopt_last(&loom).imported.chat.id, adopted);
}

#[test]
fn an_opencode_session_in_mid_turn_elsewhere_gets_a_new_epoch() {
    for agent in [Agent::OpenCode, Agent::OpenCode1] {
        let loom = loom_with(agent);
        directly(&loom, agent, None, "First, outside.");
        let session = adopt_last(&loom).session;
        let work = "touch busy; until [ -e go ]; do sleep 0.01; done";
        loom.model().script([Reply::shell(work)]);

        thread::scope(|scope| {
            scope.spawn(|| directly(&loom, agent, Some(&session), "Second, outside."));
            wait_for_file(&loom, "busy");
            let sent = loom.run(&["send", "-a", "opencode", "Third, in Loom."]);
            let seen = seen(&loom);
            loom.write("go", "");

            assert_has(&sent.err, "still open elsewhere");
            assert_count(&seen, "Second, outside.", 1);
        });
        assert_eq!(sessions(&loom, agent).len(), 2, "{agent}");
    }
}
