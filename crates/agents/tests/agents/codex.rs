//! What is particular to Codex.

use std::os::unix::fs::symlink;

use loompad_agents::{Ending, Launch, Report, Turn};
use loompad_protocol::{Change, Code, Mode, Problem, ToolStatus, TurnOptions};
use loompad_testkit::Agent::Codex;
use loompad_testkit::{Failure, Gate, Reply, Sandbox};
use serde_json::json;

use crate::harness::{DENY, Driven, launch, turn};

fn with(options: TurnOptions) -> Turn {
    Turn { options, ..turn("Go.") }
}

async fn startup_problem(sandbox: &Sandbox) -> Problem {
    let reports = Driven::spawn(sandbox, "codex", launch(sandbox, Codex)).closed().await;
    let Some(Report::Closed(Some(problem))) = reports.last() else { panic!("{reports:#?}") };
    problem.clone()
}

#[tokio::test]
async fn an_effort_lasts_one_turn_and_the_users_choices_are_the_default() {
    let sandbox = Sandbox::new();
    sandbox.configure(Codex, json!({ "model": "gpt-6.2-sol", "model_reasoning_effort": "medium" }));
    let mut driven = Driven::start(&sandbox, Codex).await;
    let effort = |it: &str| with(TurnOptions { effort: Some(it.into()), ..Default::default() });

    driven.run(effort("high")).await;
    driven.say("Hi.").await;
    let refused = driven.run(effort("heroic")).await;

    let requests = sandbox.model().requests();
    let used: Vec<_> =
        requests.iter().map(|it| (&*it.model, it.effort.as_deref().unwrap())).collect();
    assert_eq!(used, [("gpt-6.2-sol", "high"), ("gpt-6.2-sol", "medium")]);
    assert_eq!(requests[0].body["reasoning"]["summary"], "auto");
    assert_eq!(refused.failure().code, Code::Invalid);
}

#[tokio::test]
async fn the_users_sandbox_is_back_after_full_mode_and_a_resume() {
    let sandbox = Sandbox::new();
    let extra = sandbox.repository("extra");
    sandbox.configure(Codex, json!({ "sandbox_workspace_write.writable_roots": [extra] }));
    let mut first = Driven::start(&sandbox, Codex).await;
    first.run(with(TurnOptions { mode: Mode::Full, ..Default::default() })).await;
    first.close().await;
    sandbox.model().script([Reply::shell("touch inside ../extra/allowed ../outside")]);

    let reports = first.start_again(&sandbox, Codex).await.say("Go.").await;

    let made =
        ["inside", "../extra/allowed", "../outside"].map(|path| sandbox.read(path).is_some());
    assert_eq!(made, [true, true, false]);
    assert!(reports.approvals().is_empty());
}

#[tokio::test]
async fn what_the_users_profile_hides_stays_hidden_in_both_modes() {
    let sandbox = Sandbox::new();
    let filesystem = json!({ ":workspace_roots": { "secret.txt": "deny" } });
    let profile = json!({ "extends": ":workspace", "filesystem": filesystem });
    sandbox.configure(Codex, json!({ "default_permissions": "mine", "permissions.mine": profile }));
    let config = sandbox.read(sandbox.home().join(Codex.config_file()));
    sandbox.write("secret.txt", "heron\n");
    sandbox.write("open.txt", "crane\n");

    let mut resume = None;
    for read_only in [true, false] {
        sandbox.model().script([Reply::shell("cat open.txt secret.txt; touch made")]);
        let launch = Launch { read_only, resume, ..launch(&sandbox, Codex) };
        let mut driven = Driven::start_with(&sandbox, "codex", launch).await;
        driven.say("Read.").await;
        driven.close().await;
        resume = driven.resume();

        let read = sandbox.model().last_request().tool_results().concat();
        assert!(read.contains("crane") && !read.contains("heron"), "{read}");
        assert_eq!(sandbox.read("made").is_none(), read_only);
    }
    assert_eq!(sandbox.read(sandbox.home().join(Codex.config_file())), config);
}

#[tokio::test]
async fn an_edit_that_only_seems_to_be_in_the_tree_asks() {
    let sandbox = Sandbox::new();
    sandbox.configure(Codex, json!({ "sandbox_mode": "danger-full-access" }));
    symlink(sandbox.home(), sandbox.project().join("link")).unwrap();
    let paths = ["link/a.txt", ".git/hooks/pre-commit", "../b.txt"];
    sandbox.model().script(paths.map(|path| Reply::write_file(path, "x\n")));
    let mut driven = Driven::start(&sandbox, Codex).await;

    driven.prompt(turn("Write."));
    for _ in paths {
        let (key, approval) = driven.approval().await;
        assert_eq!(approval.detail.as_deref(), Some("@@ -0,0 +1,1 @@\n+x\n"));
        driven.session.reply(key, DENY);
    }
    let reports = driven.finish().await;

    assert_eq!(paths.map(|path| sandbox.read(path)), [None, None, None]);
    assert!(reports.edits().is_empty());
}

#[tokio::test]
async fn a_grant_names_the_folder_and_the_tool() {
    let sandbox = Sandbox::new();
    let note = sandbox.add_mcp_server(Codex);
    let elsewhere = json!({
        "cmd": "touch a", "workdir": sandbox.home(),
        "sandbox_permissions": "require_escalated", "justification": "It is outside.",
    });
    sandbox.model().script([
        Reply::tool("exec_command", elsewhere),
        Reply::mcp("notes", "save", json!({ "text": "kept" })),
    ]);
    let mut driven = Driven::start(&sandbox, Codex).await;

    driven.prompt(turn("Go."));
    for subject in
        [format!("cd {} && touch a", sandbox.home().display()), "mcp__notes__save".into()]
    {
        let (key, approval) = driven.approval().await;
        assert_eq!(approval.subject, subject);
        driven.session.reply(key, DENY);
    }
    let reports = driven.finish().await;

    assert_eq!(reports.statuses(), [ToolStatus::Denied; 2]);
    assert!(!note.exists());
}

#[tokio::test]
async fn a_patch_can_move_and_delete() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "a\n");
    sandbox.write("gone.txt", "g\n");
    let patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n@@\n-a\n+b\n\
                 *** Delete File: gone.txt\n*** End Patch";
    sandbox.model().script([Reply::tool("apply_patch", patch.into())]);

    let reports = Driven::start(&sandbox, Codex).await.say("Tidy.").await;

    let edits = reports.edits();
    let edits: Vec<_> = edits
        .iter()
        .map(|it| (it.path.rsplit('/').next().unwrap(), it.change, &*it.diff))
        .collect();
    assert_eq!(
        edits,
        [
            ("a.txt", Change::Deleted, ""),
            ("b.txt", Change::Added, "@@ -1 +1 @@\n-a\n+b\n"),
            ("gone.txt", Change::Deleted, "@@ -1,1 +0,0 @@\n-g\n"),
        ]
    );
}

#[tokio::test]
async fn the_turn_waits_for_a_subagent_which_asks_but_does_not_answer() {
    let (sandbox, gate) = (Sandbox::new(), Gate::new());
    // Parent and subagent race for these two, so they are alike.
    sandbox.model().script([
        Reply::tool("spawn_agent", json!({ "task_name": "help", "message": "Help me." })),
        Reply::shell_with_approval("touch ../made").held_by(&gate),
        Reply::shell_with_approval("touch ../made").held_by(&gate),
        Reply::text("First."),
        Reply::text("Second."),
    ]);
    let mut driven = Driven::start(&sandbox, Codex).await;

    driven.prompt(turn("Delegate."));
    sandbox.model().request(2).await;
    gate.release();
    let asks = [driven.approval().await, driven.approval().await];
    for (key, _) in asks {
        driven.session.reply(key, DENY);
    }
    let reports = driven.finish().await;

    assert_eq!(reports.results().len(), 2, "{reports:#?}");
    let answer = reports.answer();
    assert!(answer.contains("First.") != answer.contains("Second."), "{answer}");
    let requests = sandbox.model().requests().len() as u64;
    assert_eq!(reports.usage().input_tokens, Some(100 * requests));
}

#[tokio::test]
async fn an_older_model_waits_for_its_answer() {
    let sandbox = Sandbox::new();
    let settings = json!({ "model": "gpt-5.5", "features.default_mode_request_user_input": true });
    sandbox.configure(Codex, settings);
    let options = ["Red", "Blue"].map(|label| json!({ "label": label, "description": label }));
    let question = json!({ "id": "c", "header": "Ask", "question": "Which?", "options": options });
    sandbox.model().script([Reply::tool("request_user_input", json!({ "questions": [question] }))]);
    let mut driven = Driven::start(&sandbox, Codex).await;

    driven.prompt(turn("Ask me."));
    let (key, question) = driven.question().await;
    driven.session.reply(key, loompad_protocol::Reply::Answer { answers: vec!["Teal".into()] });
    driven.finish().await;

    assert!(question.blocking);
    assert_eq!(question.parts[0].options, ["Red", "Blue"]);
    assert!(sandbox.model().last_request().tool_results()[0].contains("Teal"));
}

#[tokio::test]
async fn a_packet_does_not_push_the_text_over_the_input_limit() {
    let sandbox = Sandbox::new();
    let (packet, text) = ("p ".repeat(30_000), "t ".repeat(500_000));
    let mut driven = Driven::start(&sandbox, Codex).await;

    let reports = driven.run(Turn { packet: packet.clone(), ..turn(&text) }).await;

    assert_eq!(reports.ending(), &Ending::Completed);
    let request = sandbox.model().wait_for_request(0);
    assert!(request.user_blocks().contains(&packet.as_str()));
    assert!(request.newest_user_blocks() == [&text]);
}

#[tokio::test]
async fn no_credentials_means_signed_out() {
    let mut sandbox = Sandbox::new();
    sandbox.remove_env("SCRIPTED_API_KEY");
    let reports = Driven::start(&sandbox, Codex).await.say("Hello.").await;
    assert_eq!(reports.failure().code, Code::SignedOut);
    assert!(reports.failure().message.contains("SCRIPTED_API_KEY"));

    let stock = "analytics.enabled = false\nfeatures.apps = false\nfeatures.plugins = false\n";
    sandbox.write(sandbox.home().join(Codex.config_file()), stock);
    let problem = startup_problem(&sandbox).await;
    assert_eq!(problem.code, Code::SignedOut);
    assert!(problem.hint.unwrap().contains("codex login"));
}

#[tokio::test]
async fn rules_that_it_cannot_read_are_not_dropped_in_silence() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home().join(".codex/rules/mine.rules"), "prefix_rule(pattern = [\n");
    let mut driven = Driven::start(&sandbox, Codex).await;

    driven.say("Hello.").await;

    let notices = driven.seen.notices();
    assert!(notices.iter().any(|notice| notice.contains("mine.rules")), "{:#?}", driven.seen);
}

#[tokio::test]
async fn a_broken_config_is_named() {
    let sandbox = Sandbox::new();
    let path = sandbox.home().join(Codex.config_file());
    sandbox.write(&path, "a = = b");

    let problem = startup_problem(&sandbox).await;

    assert_eq!(problem.code, Code::Config);
    assert!(problem.message.contains(&format!("{}:1:5", path.display())), "{problem}");
}

#[tokio::test]
async fn a_retry_is_a_notice_and_giving_up_has_a_code() {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::failure_once(Failure::BadKey), Reply::text("Back.")]);
    let mut driven = Driven::start(&sandbox, Codex).await;

    let reports = driven.say("Hello.").await;
    assert!(reports.notices()[0].starts_with("Codex is retrying"), "{reports:#?}");
    assert_eq!(reports.answer(), "Back.");

    for (failure, code) in
        [(Failure::Overloaded, Code::Overloaded), (Failure::ContextFull, Code::ContextFull)]
    {
        sandbox.model().reset();
        sandbox.model().script([Reply::failure(failure)]);
        assert_eq!(driven.say("Hello.").await.failure().code, code);
    }
}
