//! What is particular to OpenCode 1: its port, and what the plugin relays.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};

use loompad_agents::{Ending, Report};
use loompad_protocol::{Code, ToolStatus};
use loompad_testkit::{Agent, Failure, Gate, Reply, Sandbox};
use serde_json::json;

use crate::harness::{APPROVE, DENY, Driven, launch, native, startup_problem, turn};

async fn start(sandbox: &Sandbox) -> Driven {
    Driven::start(sandbox, Agent::OpenCode1).await
}

fn subagent() -> Reply {
    Reply::tool(
        "task",
        json!({ "description": "Look", "prompt": "Go", "subagent_type": "general" }),
    )
}

#[tokio::test]
async fn its_port_wants_a_password_that_its_commands_do_not_get() {
    let sandbox = Sandbox::new();
    let plugin = "import fs from 'node:fs';\n\
        export const Port = async (opencode) => ({\n\
          'chat.message': async () => fs.writeFileSync('../port', opencode.serverUrl.port),\n\
        });";
    sandbox.write(sandbox.home().join(".config/opencode/plugins/port.js"), plugin);
    sandbox.model().script([Reply::shell("echo \"[$OPENCODE_SERVER_PASSWORD]\"")]);
    let mut agent = start(&sandbox).await;

    let reports = agent.say("Go.").await;

    assert_eq!(reports.results()[0].output, "[]\n");
    let port: u16 = sandbox.read("../port").unwrap().parse().unwrap();
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    write!(stream, "GET /session HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 401");
}

#[tokio::test]
async fn a_subagents_requests_are_answered_and_its_work_is_reported() {
    let sandbox = Sandbox::new();
    let file = sandbox.project().join("a.txt");
    sandbox.model().script([
        subagent(),
        Reply::shell("touch approved"),
        Reply::write_file(&file, "a\n"),
        Reply::shell("touch denied"),
        Reply::text("Outer words."),
    ]);
    let mut agent = start(&sandbox).await;

    agent.prompt(turn("Go."));
    for (subject, reply) in [("touch approved", APPROVE), ("touch denied", DENY)] {
        let (key, approval) = agent.approval().await;
        assert_eq!(approval.subject, subject);
        agent.session.reply(key, reply);
    }
    let reports = agent.finish().await;

    assert_eq!(
        reports.statuses()[..3],
        [ToolStatus::Succeeded, ToolStatus::Succeeded, ToolStatus::Denied]
    );
    assert_eq!(reports.edits()[0].path, file.to_str().unwrap());
    assert_eq!((sandbox.read("approved").is_some(), sandbox.read("denied")), (true, None));
    assert_eq!((&*reports.answer(), reports.ending()), ("Outer words.", &Ending::Completed));
}

#[tokio::test]
async fn an_interrupt_while_a_subagent_waits_stops_its_parent_too() {
    let sandbox = Sandbox::new();
    let held = Reply::text("Never.").held_by(&Gate::new());
    sandbox.model().script([subagent(), Reply::shell("touch made"), held]);
    let mut agent = start(&sandbox).await;

    agent.prompt(turn("Go."));
    agent.approval().await;
    agent.session.interrupt();
    let reports = agent.finish().await;
    sandbox.model().reset();

    assert_eq!((reports.ending(), reports.notices()), (&Ending::Interrupted, vec![]));
    assert_eq!(agent.say("Go on.").await.answer(), "ok");
    assert_eq!(sandbox.read("made"), None);
}

#[tokio::test]
async fn read_only_holds_against_the_projects_config_and_keeps_its_denials() {
    let sandbox = Sandbox::new();
    let rules = json!({ "*": "allow", "read": { "*secret": "deny" } });
    sandbox.write(
        "opencode.json",
        json!({ "agent": { "build": { "permission": rules } } }).to_string(),
    );
    let read = |name| Reply::tool("read", json!({ "filePath": sandbox.write(name, "heron") }));
    sandbox.model().script([Reply::shell("touch made"), subagent(), read("secret"), read("notes")]);

    let reports = Driven::start_read_only(&sandbox, Agent::OpenCode1).await.say("Go.").await;

    assert_eq!(
        reports.statuses(),
        [&[ToolStatus::Denied; 3][..], &[ToolStatus::Succeeded]].concat()
    );
    assert_eq!(sandbox.read("made"), None);
}

#[tokio::test]
async fn one_retry_is_no_limit_and_its_unlisted_compaction_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::failure_once(Failure::UsageLimit), Reply::text("Through.")]);
    let mut agent = start(&sandbox).await;

    let retried = agent.say("Go.").await;
    let compacted = agent.run(native("/compact")).await;

    assert_eq!((retried.stalls().len(), retried.notices().len()), (0, 1));
    assert!(compacted.contains(&Report::Compacted), "{compacted:#?}");
    assert_eq!(agent.seen.answer(), "Through.");
}

#[tokio::test]
async fn without_the_plugin_it_is_not_used() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("OPENCODE_PURE", "1");

    let problem = startup_problem(&sandbox, "opencode", launch(&sandbox, Agent::OpenCode1)).await;

    assert_eq!(problem.code, Code::AgentFailed);
    assert!(problem.hint.as_ref().unwrap().contains("OPENCODE_PURE"));
}
