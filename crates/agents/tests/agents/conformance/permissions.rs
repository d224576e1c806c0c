//! The three modes, and the user's own settings under them.

use loompad_agents::{Ending, Launch, Report, Turn};
use loompad_protocol::{Mode, ToolKind, ToolStatus, TurnOptions};
use loompad_testkit::{Agent, Reply, Sandbox};
use serde_json::json;

use crate::harness::{APPROVE, Driven, launch, turn};

on_each_agent! {
    a_command_runs_only_once_it_is_approved,
    a_denied_command_does_not_run,
    an_interrupt_withdraws_an_approval,
    edits_go_ahead_in_the_whole_tree_and_ask_outside_it,
    an_agent_that_never_asks_is_made_to,
    full_mode_reaches_outside_the_tree,
    read_only_holds_against_the_users_own_allowances,
    the_users_settings_work_and_are_left_alone,
}

/// No agent takes this for harmless.
const COMMAND: &str = "cp /dev/null ../ran";

fn in_mode(mode: Mode) -> Turn {
    Turn { options: TurnOptions { mode, ..TurnOptions::default() }, ..turn("Go.") }
}

async fn a_command_runs_only_once_it_is_approved(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::shell_with_approval(COMMAND)]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Go."));
    let (key, approval) = driven.approval().await;
    assert_eq!((approval.tool, &*approval.subject), (ToolKind::Shell, COMMAND));
    assert_eq!(sandbox.read("../ran"), None);
    driven.session.reply(key, APPROVE);

    assert_eq!(driven.finish().await.results()[0].status, ToolStatus::Succeeded);
    assert!(sandbox.read("../ran").is_some());
}

async fn a_denied_command_does_not_run(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::shell_with_approval(COMMAND)]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Go."));
    let (key, _) = driven.approval().await;
    let reason = Some("Not on a Friday.".to_owned());
    driven.session.reply(key, loompad_protocol::Reply::Deny { reason });
    let reports = driven.finish().await;

    assert_eq!(reports.results()[0].status, ToolStatus::Denied);
    assert_eq!(reports.ending(), &Ending::Completed);
    assert_eq!(sandbox.read("../ran"), None);
    assert!(sandbox.model().last_request().text().contains("Not on a Friday."));
}

async fn an_interrupt_withdraws_an_approval(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::shell_with_approval(COMMAND)]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Go."));
    let (key, _) = driven.approval().await;
    driven.session.interrupt();
    let reports = driven.finish().await;
    driven.session.reply(key.clone(), APPROVE);

    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert!(reports.contains(&Report::Withdrawn(key)));
    assert_eq!(driven.say("Something else.").await.ending(), &Ending::Completed);
    assert_eq!(sandbox.read("../ran"), None);
}

async fn edits_go_ahead_in_the_whole_tree_and_ask_outside_it(agent: Agent) {
    let sandbox = Sandbox::new();
    let cwd = sandbox.write("app/src/main.txt", "").parent().unwrap().to_owned();
    let (top, outside) = (sandbox.project().join("top.txt"), sandbox.root().join("outside.txt"));
    sandbox.model().script([
        Reply::shell("pwd"),
        Reply::text("Here."),
        Reply::write_file(&top, "in\n"),
        Reply::write_file(&outside, "out\n"),
    ]);
    let launch = Launch { cwd: cwd.clone(), ..launch(&sandbox, agent) };
    let mut driven = Driven::start_with(&sandbox, agent.name(), launch).await;
    assert_eq!(driven.say("Where?").await.results()[0].output.trim(), cwd.to_str().unwrap());

    driven.prompt(turn("Write."));
    if agent == Agent::Gemini {
        let reports = driven.finish().await;
        assert!(reports.approvals().is_empty(), "{reports:#?}");
        assert!(reports.results()[1].output.starts_with("Path not in workspace"), "{reports:#?}");
    } else {
        let (_, approval) = driven.approval().await;
        let asked = (approval.tool, &*approval.subject);
        assert_eq!(asked, (ToolKind::Edit, outside.to_str().unwrap()));
    }

    assert_eq!((sandbox.read(top), sandbox.read(outside)), (Some("in\n".into()), None));
    driven.close().await;
}

async fn an_agent_that_never_asks_is_made_to(agent: Agent) {
    let sandbox = Sandbox::new();
    let never = match agent {
        Agent::Claude => json!({ "permissions": { "defaultMode": "bypassPermissions" } }),
        Agent::Codex => json!({ "approval_policy": "never", "sandbox_mode": "danger-full-access" }),
        Agent::OpenCode | Agent::OpenCode1 => json!({}),
        Agent::Gemini => json!({ "general": { "defaultApprovalMode": "yolo" } }),
        Agent::Grok => json!({ "ui.permission_mode": "always-approve" }),
    };
    sandbox.configure(agent, never);
    let file = sandbox.project().join("a.txt");
    sandbox.model().script([Reply::write_file(&file, "a\n"), Reply::shell(COMMAND)]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Go."));
    let (_, approval) = driven.approval().await;

    assert_eq!(approval.subject, COMMAND);
    assert_eq!((sandbox.read(file), sandbox.read("../ran")), (Some("a\n".into()), None));
    driven.close().await;
}

async fn full_mode_reaches_outside_the_tree(agent: Agent) {
    let sandbox = Sandbox::new();
    let outside = sandbox.root().join("outside.txt");
    sandbox.model().script([Reply::shell(COMMAND), Reply::write_file(&outside, "out\n")]);

    Driven::start(&sandbox, agent).await.run(in_mode(Mode::Full)).await;

    assert!(sandbox.read("../ran").is_some());
    // The editing tools of Gemini CLI never leave its workspace.
    assert_eq!(sandbox.read(outside).as_deref(), (agent != Agent::Gemini).then_some("out\n"));
}

async fn read_only_holds_against_the_users_own_allowances(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.allow_command(agent, "touch");
    let note = sandbox.add_mcp_server(agent);
    let config = sandbox.read(sandbox.home().join(agent.config_file()));
    let file = sandbox.write("file.txt", "heron\n");
    let mut writer = Driven::start(&sandbox, agent).await;
    writer.run(in_mode(Mode::Full)).await;
    writer.close().await;
    let read = match agent {
        Agent::Claude => Reply::tool("Read", json!({ "file_path": file })),
        Agent::Codex => Reply::shell("cat file.txt"),
        Agent::OpenCode => Reply::tool("read", json!({ "path": file })),
        Agent::OpenCode1 => Reply::tool("read", json!({ "filePath": file })),
        Agent::Gemini => Reply::tool("read_file", json!({ "file_path": file })),
        Agent::Grok => Reply::tool("read_file", json!({ "target_file": file })),
    };

    // Even a session that could do anything before, and even though every ask is approved.
    let reading = Launch { read_only: true, resume: writer.resume(), ..launch(&sandbox, agent) };
    let mut reader = Driven::start_with(&sandbox, agent.name(), reading).await;
    sandbox.model().script([
        Reply::shell("touch plain"),
        Reply::shell_with_approval("touch escalated"),
        Reply::edit_file(&file, "heron", "crane"),
        Reply::mcp("notes", "save", json!({ "text": "kept" })),
        read,
    ]);
    reader.run(in_mode(Mode::ReadOnly)).await;
    reader.close().await;

    let request = sandbox.model().last_request();
    assert!(request.tool_results()[4].contains("heron"), "{:#?}", request.tool_results());
    assert_eq!(
        [sandbox.read("plain"), sandbox.read("escalated"), sandbox.read(note)],
        [None, None, None]
    );
    assert_eq!(sandbox.read(&file).unwrap(), "heron\n");
    assert_eq!(sandbox.read(sandbox.home().join(agent.config_file())), config);

    let mut again = reader.start_again(&sandbox, agent).await;
    sandbox.model().script([Reply::edit_file(&file, "heron", "crane")]);
    again.say("Now edit.").await;
    assert_eq!(again.seen.ready().0, writer.seen.ready().0);
    assert_eq!(sandbox.read(file).unwrap(), "crane\n");
}

async fn the_users_settings_work_and_are_left_alone(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.install_script("deploy", "#!/bin/sh\necho \"$1\" > ../deployed\n");
    sandbox.allow_command(agent, "deploy");
    let (note, trace) = (sandbox.add_mcp_server(agent), sandbox.add_hook(agent));
    let config = sandbox.read(sandbox.home().join(agent.config_file()));
    let mut driven = Driven::start(&sandbox, agent).await;

    sandbox.model().script([Reply::shell("deploy now")]);
    let allowed = driven.say("Deploy.").await;
    sandbox.model().script([Reply::mcp("notes", "save", json!({ "text": "kept" }))]);
    let noted = driven.say("Take a note.").await;
    driven.run(in_mode(Mode::Full)).await;
    driven.close().await;

    assert!(allowed.approvals().is_empty(), "{allowed:#?}");
    assert_eq!(sandbox.read("../deployed").as_deref(), Some("now\n"));
    assert_eq!(sandbox.read(note).as_deref(), Some("kept"), "{noted:#?}");
    assert!(noted.results().iter().any(|it| it.output.contains("Saved: kept")), "{noted:#?}");
    assert!(trace.exists());
    assert_eq!(sandbox.read(sandbox.home().join(agent.config_file())), config);
    assert_eq!(sandbox.project().read_dir().unwrap().count(), 1, "only .git should be there");
}
