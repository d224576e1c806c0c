//! What is particular to Grok: Loom's hook, its background work, and steering.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::Duration;

use loompad_agents::{Ending, Report};
use loompad_protocol::{Code, Delivery, ToolKind, ToolStatus, Usage};
use loompad_testkit::{Agent, Gate, Reply, Sandbox, is_running, wait_until};
use serde_json::{Value, json};

use crate::harness::{APPROVE, Driven, native, turn};

async fn start(sandbox: &Sandbox) -> Driven {
    Driven::start(sandbox, Agent::Grok).await
}

#[tokio::test]
async fn edits_ask_where_they_leave_the_tree_or_can_run_code_and_denials_hold() {
    let sandbox = Sandbox::new();
    symlink("..", sandbox.project().join("up")).unwrap();
    sandbox.configure(Agent::Grok, json!({ "permission.deny": ["Edit(**/locked)"] }));
    let asking = ["up/linked", "new/../../climbed", "~/homed", ".git/hooks/pre-commit"];
    let paths = ["plain", "new/plain", "locked"].iter().chain(&asking);
    sandbox.model().script(paths.map(|path| Reply::write_file(path, "x\n")));

    let reports = start(&sandbox).await.say("Go.").await;

    assert_eq!(reports.subjects(), asking);
    assert_eq!(reports.results()[2].status, ToolStatus::Denied, "{reports:#?}");
    assert_eq!((sandbox.read("new/plain").is_some(), sandbox.read("locked")), (true, None));
}

#[tokio::test]
async fn a_subagents_relative_path_starts_from_its_own_folder() {
    let sandbox = Sandbox::new();
    let (inside, outside) = (sandbox.repository("project/sub"), sandbox.repository("outside"));
    for cwd in [&inside, &outside] {
        let task =
            json!({ "prompt": "Go", "description": "Look", "background": false, "cwd": cwd });
        let write = Reply::write_file("a.txt", "a\n");
        sandbox.model().script([Reply::tool("spawn_subagent", task), write, Reply::text("Done.")]);
    }

    let reports = start(&sandbox).await.say("Go.").await;

    let edits = reports.approvals().into_iter().filter(|it| it.tool == ToolKind::Edit);
    let asked: Vec<_> = edits.map(|approval| Path::new(&approval.subject)).collect();
    assert_eq!(asked, [outside.join("a.txt")]);
    assert!(inside.join("a.txt").exists());
}

#[tokio::test]
async fn read_only_reads_with_the_hashline_tools_too() {
    let sandbox = Sandbox::new();
    sandbox.configure(Agent::Grok, json!({ "toolset.file_toolset": "hashline" }));
    sandbox.write("notes", "heron\n");
    let edits = json!([{ "op": "write", "content": "crane\n" }]);
    sandbox.model().script([
        Reply::tool("hashline_read", json!({ "target_file": "notes" })),
        Reply::tool("hashline_grep", json!({ "pattern": "heron" })),
        Reply::tool("hashline_edit", json!({ "file_path": "notes", "edits": edits })),
    ]);

    let reports = Driven::start_read_only(&sandbox, Agent::Grok).await.say("Go.").await;

    let expected = [ToolStatus::Succeeded, ToolStatus::Succeeded, ToolStatus::Denied];
    assert_eq!(reports.statuses(), expected);
    assert_eq!(sandbox.read("notes").unwrap(), "heron\n");
}

#[tokio::test]
async fn a_question_waits_past_its_own_timeout() {
    let sandbox = Sandbox::new();
    sandbox.configure(Agent::Grok, json!({ "toolset.ask_user_question.timeout_secs": 1 }));
    sandbox.model().script([Reply::question("Which colour?", &["Red", "Blue"])]);
    let mut agent = start(&sandbox).await;

    agent.prompt(turn("Go."));
    let (key, _) = agent.question().await;
    assert_eq!(agent.next_within(Duration::from_secs(2)).await, None);
    agent.session.reply(key, loompad_protocol::Reply::Answer { answers: vec!["Teal".into()] });
    agent.finish().await;

    assert!(sandbox.model().last_request().tool_results()[0].contains("Teal"));
}

#[tokio::test]
async fn a_prompt_that_a_hook_blocks_says_why_and_costs_nothing() {
    let sandbox = Sandbox::new();
    let command = r#"grep -q heron && echo '{"decision": "block", "reason": "No birds."}'; true"#;
    let hooks = json!([{ "hooks": [{ "type": "command", "command": command }] }]);
    sandbox.configure(Agent::Grok, json!({ "hooks.UserPromptSubmit": hooks }));
    let mut agent = start(&sandbox).await;

    agent.say("Hello.").await;
    let blocked = agent.say("The code word is heron.").await;

    let problem = blocked.failure();
    assert!(problem.code == Code::Forbidden && problem.message.ends_with("No birds."), "{problem}");
    assert_eq!(blocked.deliveries(), [Delivery::Accepted]);
    assert_eq!(blocked.usage(), Usage::default());
}

#[tokio::test]
async fn a_hunk_has_its_place_in_the_file() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("long.txt", (1..=20).map(|n| format!("<{n}>\n")).collect::<String>());
    sandbox.model().script([Reply::edit_file(file, "<10>", "ten\nand more")]);

    let reports = start(&sandbox).await.say("Go.").await;

    let hunk = "@@ -7,7 +7,8 @@\n <7>\n <8>\n <9>\n-<10>\n+ten\n+and more\n <11>\n <12>\n <13>\n";
    assert_eq!(reports.edits()[0].diff, hunk);
}

#[tokio::test]
async fn a_subagent_asks_too_and_its_text_stays_out_of_the_answer() {
    let sandbox = Sandbox::new();
    let task = json!({ "prompt": "Go", "description": "Look", "background": false });
    sandbox.model().script([
        Reply::tool("spawn_subagent", task),
        Reply::shell("cp /dev/null made"),
        Reply::text("Inner words."),
        Reply::text("Outer words."),
    ]);

    let reports = start(&sandbox).await.say("Go.").await;

    assert_eq!(reports.approvals().last().unwrap().subject, "cp /dev/null made");
    assert_eq!(reports.answer(), "Outer words.");
}

#[tokio::test]
async fn what_would_wake_it_after_its_turn_is_refused() {
    let sandbox = Sandbox::new();
    let command = |key: &str, value: Value| {
        let input = json!({ "command": "touch made", "description": "Run", key: value });
        Reply::tool("run_terminal_command", input)
    };
    sandbox.model().script([
        command("background", true.into()),
        command("background", "yes".into()),
        command("is_background", true.into()),
        Reply::tool("spawn_subagent", json!({ "prompt": "Go", "description": "Look" })),
        Reply::tool("monitor", json!({ "command": "touch made", "description": "Watch" })),
        Reply::tool("scheduler_create", json!({ "interval": "60s", "prompt": "Go" })),
    ]);
    let mut agent = start(&sandbox).await;

    let reports = agent.say("Go.").await;

    assert_eq!(reports.statuses(), [ToolStatus::Denied; 6]);
    assert!(sandbox.model().last_request().tool_results()[0].contains("nohup"));
    assert_eq!(sandbox.read("made"), None);
    for command in ["/loop 1m go", "/always-approve on"] {
        let reports = agent.run(native(command)).await;
        assert_eq!(reports.failure().code, Code::Invalid);
    }
}

#[tokio::test]
async fn a_command_past_its_timeout_ends_with_the_turn_and_wakes_nothing() {
    let (sandbox, gate) = (Sandbox::new(), Gate::new());
    let command = "echo $$ > pid.new; mv pid.new pid; sleep 600";
    let input = json!({ "command": command, "description": "Run", "timeout": 100 });
    let done = Reply::text("Done.").held_by(&gate);
    sandbox.model().script([Reply::tool("run_terminal_command", input), done]);
    let mut agent = start(&sandbox).await;

    agent.prompt(turn("Go."));
    agent.approve_until_exists(sandbox.project().join("pid")).await;
    gate.release();
    let reports = agent.finish().await;
    let pid = sandbox.read("pid").unwrap().trim().parse().unwrap();
    let ending = move || wait_until("the command is ended", || !is_running(pid));
    tokio::task::spawn_blocking(ending).await.unwrap();
    agent.say("Go on.").await;

    assert!(matches!(reports.notices()[..], [notice] if notice.contains(command)));
    assert_eq!(sandbox.model().requests().len(), 3, "a turn of its own would make it four");
}

#[tokio::test]
async fn a_steer_is_in_the_history_just_if_it_is_called_taken() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    assert!(agent.seen.abilities().steering);

    // While a tool is open, and then while one is open that is interrupted.
    for (text, interrupt) in [("Use tabs.", false), ("Use spaces.", true)] {
        sandbox.model().script([Reply::shell("cp /dev/null made")]);
        agent.prompt(turn("Go."));
        let (key, _) = agent.approval().await;
        agent.steer(text);
        if interrupt {
            agent.session.interrupt();
        } else {
            agent.session.reply(key, APPROVE);
        }
        agent.finish().await;
    }
    // During the last answer, when it could arrive after the turn and start another.
    let gate = Gate::new();
    sandbox.model().script([Reply::text("Nearly done.").paused_by(&gate)]);
    agent.prompt(turn("Go."));
    agent.until_said("Nearly").await;
    agent.steer("Use neither.");
    gate.release();
    agent.finish().await;
    assert_eq!(agent.say("Go on.").await.ending(), &Ending::Completed);

    let history = sandbox.model().last_request().text();
    let known = ["Use tabs.", "Use spaces.", "Use neither."].map(|text| history.contains(text));
    let taken: Vec<_> = agent.seen.steers().into_iter().map(|(_, taken)| taken).collect();
    assert_eq!((known, &taken[..]), ([true, false, false], &known[..]));
}

#[tokio::test]
async fn an_untrusted_folder_stays_so_and_a_compaction_on_command_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "The code word is heron.\n");
    let summary = Reply::text("We met.".repeat(200));
    sandbox.model().script([Reply::text("Hello."), summary.clone(), summary]);
    let mut agent = start(&sandbox).await;

    agent.say("Hello.").await;
    let reports = agent.run(native("/compact")).await;

    assert!(reports.contains(&Report::Compacted), "{reports:#?}");
    assert!(!sandbox.model().requests()[0].text().contains("heron"));
    assert_eq!(sandbox.read(sandbox.home().join(".grok/trusted_folders.toml")), None);
}
