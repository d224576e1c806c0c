//! What is particular to Gemini CLI: folder trust, its policies, and its ways with ACP.

use std::sync::mpsc;
use std::{fs, thread};

use loompad_agents::{Report, SignInCheck};
use loompad_protocol::{Code, Delivery, ToolKind, ToolStatus};
use loompad_testkit::{Agent, Failure, PATIENCE, Reply, Sandbox};
use serde_json::json;

use crate::abilities::tools::with_tools;
use crate::harness::{Driven, adapter, launch, native, startup_problem};

#[tokio::test]
async fn an_untrusted_folder_stays_so_and_costs_looms_tools() {
    let mut sandbox = Sandbox::new();
    sandbox.remove_env("GEMINI_CLI_TRUST_WORKSPACE");
    sandbox.model().script([Reply::write_file(sandbox.project().join("a.txt"), "a\n")]);
    let launch = with_tools(&sandbox, Agent::Gemini);
    let mut agent = Driven::start_with(&sandbox, "gemini", launch).await;

    let reports = agent.say("Go.").await;

    assert!(!agent.seen.abilities().tools);
    assert!(!sandbox.model().last_request().tools.iter().any(|tool| tool.contains("loom")));
    assert!(matches!(agent.seen.notices()[..], [notice] if notice.contains("does not trust")));
    assert_eq!(reports.approvals()[0].tool, ToolKind::Edit);
    assert_eq!(sandbox.read("a.txt").as_deref(), Some("a\n"));
    assert_eq!(sandbox.read(sandbox.home().join(".gemini/trustedFolders.json")), None);
}

#[tokio::test]
async fn read_only_outranks_a_policy_that_allows_all_and_keeps_its_denials() {
    let sandbox = Sandbox::new();
    let policy = "[[rule]]\ntoolName = '*'\ndecision = 'allow'\npriority = 998\n\
        [[rule]]\ntoolName = 'read_file'\nargsPattern = 'secret'\ndecision = 'deny'\npriority = 999\n";
    sandbox.write(sandbox.home().join(".gemini/policies/mine.toml"), policy);
    let read =
        |name| Reply::tool("read_file", json!({ "file_path": sandbox.write(name, "heron") }));
    sandbox.model().script([Reply::shell("touch made"), read("secret"), read("notes")]);
    let mut agent = Driven::start_read_only(&sandbox, Agent::Gemini).await;

    let reports = agent.say("Go.").await;
    let init = agent.run(native("/init")).await;

    assert!(
        reports.statuses().ends_with(&[ToolStatus::Denied, ToolStatus::Succeeded]),
        "{reports:#?}"
    );
    assert_eq!(sandbox.model().last_request().text().matches("heron").count(), 1);
    assert_eq!(init.failure().code, Code::Invalid);
    assert_eq!([sandbox.read("made"), sandbox.read("GEMINI.md")], [None, None]);
}

/// Whether the model is offered the tool that fetches, and the one that reads.
async fn offers(sandbox: &Sandbox) -> [bool; 2] {
    Driven::start(sandbox, Agent::Gemini).await.say("Go.").await;
    let tools = sandbox.model().last_request().tools;
    ["web_fetch", "read_file"].map(|wanted| tools.iter().any(|tool| tool == wanted))
}

#[tokio::test]
async fn it_cannot_fetch_unasked() {
    assert_eq!(offers(&Sandbox::new()).await, [false, true]);
}

#[tokio::test]
async fn the_users_policies_outrank_that_wherever_they_are_kept() {
    for folder in [".gemini/policies", "elsewhere"] {
        let sandbox = Sandbox::new();
        let policy = "[[rule]]\ntoolName = 'web_fetch'\ndecision = 'allow'\npriority = 1\n\
            [[rule]]\ntoolName = 'read_file'\ndecision = 'deny'\npriority = 1\n";
        let file = sandbox.write(sandbox.home().join(folder).join("mine.toml"), policy);
        if folder == "elsewhere" {
            sandbox.configure(Agent::Gemini, json!({ "policyPaths": [file] }));
        }

        assert_eq!(offers(&sandbox).await, [true, false], "{folder}");
    }
}

#[tokio::test]
async fn a_prompt_that_failed_is_forgotten_and_not_called_retained() {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::failure_once(Failure::ContextFull)]);
    let mut agent = Driven::start(&sandbox, Agent::Gemini).await;

    let reports = agent.say("The code word is heron.").await;
    agent.say("Go on.").await;

    assert_eq!(reports.failure().code, Code::ContextFull);
    assert!(!reports.contains(&Report::Delivery(Delivery::Retained)));
    assert!(!sandbox.model().last_request().text().contains("heron"));
}

#[tokio::test]
async fn a_prompt_that_a_hook_blocks_fails_and_hooks_on_tools_do_not_run() {
    let sandbox = Sandbox::new();
    let hook = |command| json!([{ "hooks": [{ "type": "command", "command": command }] }]);
    let block = r#"grep -q heron && echo '{"decision": "deny", "reason": "No birds."}'; true"#;
    let hooks = json!({ "BeforeAgent": hook(block), "BeforeTool": hook("touch hooked") });
    sandbox.configure(Agent::Gemini, json!({ "hooks": hooks }));
    sandbox.model().script([Reply::shell("touch made")]);
    let mut agent = Driven::start(&sandbox, Agent::Gemini).await;

    let blocked = agent.say("The code word is heron.").await;
    agent.say("Go on.").await;

    assert!(blocked.failure().message.contains("hook"));
    assert!(!blocked.contains(&Report::Delivery(Delivery::Retained)));
    assert_eq!((sandbox.read("made").is_some(), sandbox.read("hooked")), (true, None));
}

#[tokio::test]
async fn without_a_key_it_is_signed_out() {
    let mut sandbox = Sandbox::new();
    sandbox.remove_env("GEMINI_API_KEY");

    let problem = startup_problem(&sandbox, "gemini", launch(&sandbox, Agent::Gemini)).await;

    assert_eq!(problem.code, Code::SignedOut);
}

#[test]
fn only_regular_files_are_read_as_its_settings() {
    let sandbox = Sandbox::new();
    let settings = sandbox.write(".gemini/settings.json", r#"{ "policyPaths": [] }"#);
    let passes_a_policy = || {
        let (launch, (sender, started)) = (launch(&sandbox, Agent::Gemini), mpsc::channel());
        thread::spawn(move || sender.send(adapter("gemini").start(&launch).0));
        let invocation = started.recv_timeout(PATIENCE).expect("it should not wait for a writer");
        invocation.arguments.iter().any(|argument| argument.starts_with("--policy"))
    };
    assert!(!passes_a_policy());

    fs::remove_file(&settings).unwrap();
    assert!(sandbox.command("mkfifo").arg(&settings).status().unwrap().success());

    assert!(passes_a_policy());
}

#[test]
fn its_sign_in_is_checked_only_where_that_opens_no_browser() {
    let sandbox = Sandbox::new();
    let check = || adapter("gemini").sign_in_check(&launch(&sandbox, Agent::Gemini));
    assert_eq!(check(), Some(SignInCheck::Handshake));

    let auth = json!({ "auth": { "selectedType": "oauth-personal" } });
    sandbox.configure(Agent::Gemini, json!({ "security": auth }));

    assert_eq!(check(), None);
}
