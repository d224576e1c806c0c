//! What is particular to OpenCode 2: its plugin, and its ways with ACP.

use loompad_agents::{Ending, Launch, Report, Turn};
use loompad_protocol::{
    self as protocol, Change, Code, Delivery, PlanStep, StepStatus, ToolStatus, TurnOptions,
};
use loompad_testkit::{Agent, Gate, Reply, Sandbox};
use serde_json::{Value, json};

use crate::harness::{Driven, launch, startup_problem, turn};

async fn start(sandbox: &Sandbox) -> Driven {
    Driven::start(sandbox, Agent::OpenCode).await
}

fn rule(action: &str, resource: &str, effect: &str) -> Value {
    json!({ "action": action, "resource": resource, "effect": effect })
}

/// A plugin of the user's, which leaves a file when it is loaded.
fn plugin(sandbox: &Sandbox, name: &str) -> String {
    let source = format!(
        "import fs from 'node:fs';\n\
         export default {{ id: '{name}', setup() {{ fs.writeFileSync({:?}, ''); }} }};",
        sandbox.project().join(name)
    );
    let index = sandbox.write(sandbox.root().join(name).join("index.js"), source);
    index.parent().unwrap().display().to_string()
}

#[tokio::test]
async fn the_users_rules_and_plugins_hold_from_every_source() {
    let mut sandbox = Sandbox::new();
    let rules = |name: &str| {
        let (allowed, denied) = (format!("touch {name}-yes"), format!("touch {name}-no"));
        json!([rule("shell", &allowed, "allow"), rule("shell", &denied, "deny")])
    };
    let global = json!({ "permissions": rules("global") }).to_string();
    sandbox.write(sandbox.home().join(".config/opencode/opencode.jsonc"), global);
    let older = json!({ "bash": { "touch project-yes": "allow", "touch project-no": "deny" } });
    sandbox.write("opencode.json", json!({ "permission": older }).to_string());
    let inline = json!({
        "permissions": rules("inline"),
        "plugins": [plugin(&sandbox, "newer")],
        "plugin": [plugin(&sandbox, "older")],
    });
    sandbox.set_env("OPENCODE_CONFIG_CONTENT", format!("// Mine.\n{inline}"));

    for source in ["global", "project", "inline"] {
        let touch = |verdict| Reply::shell(format!("touch {source}-{verdict}"));
        sandbox.model().script([touch("yes"), touch("no")]);
    }
    sandbox.model().script([Reply::shell("touch unlisted")]);
    let reports = start(&sandbox).await.say("Go.").await;
    assert_eq!(reports.subjects(), ["touch unlisted"]);
    assert_eq!(reports.statuses()[..6], [ToolStatus::Succeeded, ToolStatus::Denied].repeat(3));
    assert!(sandbox.read("newer").is_some() && sandbox.read("older").is_some());
}

#[tokio::test]
async fn only_writes_outside_the_tree_ask_even_from_a_subfolder() {
    let sandbox = Sandbox::new();
    sandbox.write("sub/keep", "");
    let inside = sandbox.write("top.txt", "old\n");
    let outside = sandbox.write(sandbox.root().join("outside.txt"), "old\n");
    sandbox.model().script([
        Reply::write_file(&inside, "new\n"),
        Reply::tool("read", json!({ "path": outside })),
        Reply::edit_file(&outside, "old", "new"),
    ]);
    let launch = Launch { cwd: sandbox.project().join("sub"), ..launch(&sandbox, Agent::OpenCode) };
    let reports = Driven::start_with(&sandbox, "opencode", launch).await.say("Go.").await;

    assert_eq!(reports.subjects(), [outside.to_str().unwrap()]);
    assert!(reports.approvals()[0].detail.as_ref().unwrap().contains("-old\n+new\n"));
    let edits = reports.edits().into_iter().map(|it| (&*it.path, it.change, &*it.diff));
    let expected = [&inside, &outside]
        .map(|path| (path.to_str().unwrap(), Change::Modified, "@@ -1,1 +1,1 @@\n-old\n+new\n"));
    assert_eq!(edits.collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn read_only_holds_against_the_projects_config_and_keeps_its_denials() {
    let sandbox = Sandbox::new();
    let rules = json!([rule("*", "*", "allow"), rule("read", "secret", "deny")]);
    let config = json!({ "plugins": ["-loom"], "agents": { "build": { "permissions": rules } } });
    sandbox.write("opencode.json", config.to_string());
    sandbox.write("secret", "hidden");
    sandbox.write("notes", "visible");
    sandbox.model().script([
        Reply::shell("touch made"),
        Reply::write_file("made", "x\n"),
        Reply::tool("execute", json!({ "code": "return 1" })),
        Reply::tool("read", json!({ "path": "secret" })),
        Reply::tool("read", json!({ "path": "notes" })),
    ]);
    let reports = Driven::start_read_only(&sandbox, Agent::OpenCode).await.say("Go.").await;

    assert_eq!(
        reports.statuses(),
        [&[ToolStatus::Denied; 4][..], &[ToolStatus::Succeeded]].concat()
    );
    assert_eq!(sandbox.read("made"), None);
    assert_eq!(sandbox.model().last_request().tools, ["glob", "grep", "question", "read"]);
}

#[tokio::test]
async fn subagents_ask_too_and_their_text_stays_out_of_the_answer() {
    let sandbox = Sandbox::new();
    let mine = json!({ "mode": "subagent", "description": "The user's own" });
    sandbox.write("opencode.json", json!({ "agents": { "mine": mine } }).to_string());
    for agent in ["explore", "mine"] {
        sandbox.model().script([
            Reply::tool(
                "subagent",
                json!({ "agent": agent, "description": "Look", "prompt": "Go" }),
            ),
            Reply::shell(format!("touch {agent}")),
            Reply::text("Inner words."),
        ]);
    }
    sandbox.model().script([Reply::text("Outer words.")]);
    let reports = start(&sandbox).await.say("Go.").await;
    assert_eq!(reports.subjects(), ["touch explore", "touch mine"]);
    assert_eq!(reports.answer(), "Outer words.");
}

#[tokio::test]
async fn a_subagents_tokens_count_once_though_it_is_given_more_work() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    let mut task = json!({ "agent": "general", "description": "Look", "prompt": "Go" });

    for tokens in [1000, 2000] {
        let inner = Reply::text("Inner words.").tokens(tokens, 10);
        sandbox.model().script([Reply::tool("subagent", task.clone()), inner]);
        let reports = agent.say("Go.").await;

        assert_eq!(reports.usage().input_tokens, Some(100 + tokens + 100));
        // Its answer is in a tag that begins with its id.
        task["sessionID"] = reports.results()[0].output.split('"').nth(1).unwrap().into();
    }
}

#[tokio::test]
async fn it_can_neither_leave_the_chats_tree_nor_wake_itself() {
    let sandbox = Sandbox::new();
    let outside = sandbox.repository("outside");
    sandbox.configure(Agent::OpenCode, json!({ "experimental": { "schedules": true } }));
    let calls = [
        "session_move({ directory: '../outside' })",
        "worktree_create({ name: 'other' })",
        "schedule_create({ when: { type: 'in', in: '1 hour' }, prompt: 'Go.' })",
    ];
    let code = |call| json!({ "code": format!("return await tools.opencode.{call}") });
    sandbox.model().script(calls.map(|call| Reply::tool("execute", code(call))));
    let image = Reply::tool("experimental_image_generate", json!({ "prompt": "A heron" }));
    sandbox.model().script([image, Reply::write_file("a.txt", "a\n")]);

    start(&sandbox).await.say("Go.").await;

    let request = sandbox.model().last_request();
    for result in &request.tool_results()[..4] {
        assert!(result.contains("not available here"), "{result}");
    }
    assert!(sandbox.read("a.txt").is_some() && !outside.join("a.txt").exists());
}

#[tokio::test]
async fn a_question_that_names_a_secret_is_not_shown_and_the_model_is_told() {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::question("Which token format?", &["JWT", "Opaque"])]);
    assert_eq!(start(&sandbox).await.say("Go.").await.ending(), &Ending::Completed);
    assert!(sandbox.model().last_request().tool_results()[0].contains("couldn't be shown"));
}

#[tokio::test]
async fn without_any_model_it_is_signed_out() {
    let sandbox = Sandbox::new();
    sandbox.configure(Agent::OpenCode, json!({ "enabled_providers": ["openai"] }));
    let problem = startup_problem(&sandbox, "opencode", launch(&sandbox, Agent::OpenCode)).await;
    assert_eq!(problem.code, Code::SignedOut, "{problem}");
}

#[tokio::test]
async fn background_work_is_refused_since_it_would_start_a_hidden_turn() {
    let sandbox = Sandbox::new();
    let background = json!({ "command": "touch made", "background": true });
    sandbox.model().script([Reply::tool("shell", background)]);
    let reports = start(&sandbox).await.say("Go.").await;
    assert_eq!(reports.statuses(), [ToolStatus::Failed]);
    assert!(sandbox.model().last_request().tool_results()[0].contains("nohup"));
    assert_eq!(sandbox.read("made"), None);
}

#[tokio::test]
async fn a_denial_completes_the_turn_and_its_reason_reaches_the_model() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    for (reason, requests) in [(None, 1), (Some("Use the staging copy."), 2)] {
        sandbox.model().reset();
        sandbox.model().script([Reply::shell("touch made")]);
        agent.prompt(turn("Go."));
        let (key, _) = agent.approval().await;
        agent.session.reply(key, protocol::Reply::Deny { reason: reason.map(Into::into) });
        let reports = agent.finish().await;
        assert_eq!(reports.ending(), &Ending::Completed);
        assert_eq!(reports.statuses(), [ToolStatus::Denied]);
        assert_eq!(sandbox.model().requests().len(), requests);
    }
    assert!(sandbox.model().last_request().text().contains("Use the staging copy."));
}

#[tokio::test]
async fn a_model_and_an_effort_last_for_one_turn() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    let with = |model: &str, effort: &str| {
        let (model, effort) = (Some(model.to_owned()), Some(effort.to_owned()));
        Turn { options: TurnOptions { model, effort, ..TurnOptions::default() }, ..turn("Go.") }
    };
    assert_eq!(agent.run(with("scripted/none", "low")).await.failure().code, Code::Invalid);
    assert_eq!(agent.run(with("scripted/two", "none")).await.failure().code, Code::Invalid);
    agent.run(with("scripted/two", "low")).await;
    agent.say("Go.").await;
    let used = sandbox.model().requests().into_iter().map(|it| (it.model, it.effort));
    assert_eq!(
        used.collect::<Vec<_>>(),
        [("two".into(), Some("low".into())), ("one".into(), None)]
    );
}

#[tokio::test]
async fn plans_come_from_the_optional_todo_tool() {
    let sandbox = Sandbox::new();
    sandbox.write("opencode.json", json!({ "experimental": { "todo": true } }).to_string());
    let todo = json!({ "content": "Parse", "status": "in_progress", "priority": "high" });
    sandbox.model().script([Reply::tool("todowrite", json!({ "todos": [todo] }))]);
    let reports = start(&sandbox).await.say("Go.").await;
    let step = PlanStep { text: "Parse".into(), status: StepStatus::InProgress };
    assert!(reports.contains(&Report::Plan(vec![step])), "{reports:#?}");
}

#[tokio::test]
async fn a_prompt_is_called_retained_only_if_the_model_gets_it_later() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    sandbox.model().script([Reply::text("Half way").paused_by(&Gate::new())]);
    agent.prompt(turn("Cut while the model speaks."));
    agent.until_said("Half").await;
    agent.session.interrupt();
    assert!(agent.finish().await.contains(&Report::Delivery(Delivery::Retained)));

    agent.prompt(turn("Cut at once."));
    agent.session.interrupt();
    let retained = agent.finish().await.contains(&Report::Delivery(Delivery::Retained));

    agent.say("Go on.").await;
    let history = sandbox.model().last_request().text();
    assert!(history.contains("Cut while the model speaks."));
    assert!(history.contains("Cut at once.") || !retained);
}

#[tokio::test]
async fn a_broken_inline_config_is_named() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("OPENCODE_CONFIG_CONTENT", "{ oops");
    let problem = startup_problem(&sandbox, "opencode", launch(&sandbox, Agent::OpenCode)).await;
    assert_eq!(problem.code, Code::Config);
    assert!(problem.message.contains("OPENCODE_CONFIG_CONTENT"), "{problem}");
}
