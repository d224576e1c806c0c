//! What is particular to Claude Code.

use loompad_agents::{Ending, Report, Turn};
use loompad_protocol::{Change, Code, Delivery, StepStatus, ToolStatus, TurnOptions};
use loompad_testkit::Agent::Claude;
use loompad_testkit::{Failure, Gate, Reply, Sandbox};
use serde_json::json;

use crate::harness::{APPROVE, Driven, turn};

fn with_effort(effort: &str) -> Turn {
    let options = TurnOptions { effort: Some(effort.into()), ..TurnOptions::default() };
    Turn { options, ..turn("Think.") }
}

#[tokio::test]
async fn an_effort_lasts_one_turn_and_the_users_model_is_the_default() {
    let sandbox = Sandbox::new();
    sandbox.configure(Claude, json!({ "model": "sonnet" }));
    let mut driven = Driven::start(&sandbox, Claude).await;

    for turn in [turn("Hi."), with_effort("max"), turn("Hi."), with_effort("high")] {
        driven.run(turn).await;
    }
    let refused = driven.run(with_effort("heroic")).await;
    driven.close().await;
    driven.start_again(&sandbox, Claude).await.say("Hi.").await;

    let requests = sandbox.model().requests();
    let efforts: Vec<_> = requests.iter().map(|it| it.effort.as_deref().unwrap()).collect();
    assert_eq!(efforts, ["medium", "max", "medium", "high", "medium"]);
    assert!(
        requests.iter().all(|it| it.model.contains("sonnet") && !it.text().contains("Set model"))
    );
    assert_eq!(refused.failure().code, Code::Invalid);
    assert!(refused.failure().hint.as_ref().unwrap().contains("xhigh"));
}

#[tokio::test]
async fn the_task_tools_build_a_plan() {
    let mut sandbox = Sandbox::new();
    sandbox.remove_env("CLAUDE_CODE_ENABLE_TASKS");
    let create =
        |subject| Reply::tool("TaskCreate", json!({ "subject": subject, "description": "-" }));
    let update = |id, status| Reply::tool("TaskUpdate", json!({ "taskId": id, "status": status }));
    sandbox.model().script([
        create("Read"),
        create("Dither"),
        create("Write"),
        update("1", "completed"),
        update("2", "deleted"),
    ]);

    let reports = Driven::start(&sandbox, Claude).await.say("Plan it.").await;

    let Some(Report::Plan(plan)) = reports.iter().rfind(|it| matches!(it, Report::Plan(_))) else {
        panic!("no plan in {reports:#?}");
    };
    let steps: Vec<_> = plan.iter().map(|step| (&*step.text, step.status)).collect();
    assert_eq!(steps, [("Read", StepStatus::Completed), ("Write", StepStatus::Pending)]);
    assert!(reports.results().is_empty());
}

#[tokio::test]
async fn leaving_plan_mode_shows_the_plan_and_asks() {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::tool("EnterPlanMode", json!({}))]);
    let mut driven = Driven::start(&sandbox, Claude).await;
    driven.say("Plan it.").await;
    let told = sandbox.model().last_request().text();
    let plan_file = told.split_whitespace().find(|word| word.contains(".claude/plans/")).unwrap();
    sandbox.model().script([
        Reply::write_file(plan_file.trim_matches(['`', '.']), "# Do it well\n"),
        Reply::tool("ExitPlanMode", json!({})),
        Reply::write_file(sandbox.project().join("a.txt"), "a\n"),
    ]);

    let reports = driven.say("Go on.").await;

    let [approval] = reports.approvals()[..] else { panic!("{reports:#?}") };
    assert_eq!(approval.subject, "ExitPlanMode");
    assert_eq!(approval.detail.as_deref(), Some("# Do it well\n"));
    assert!(reports.answer().contains("# Do it well"));
    assert!(sandbox.read("a.txt").is_some());
}

#[tokio::test]
async fn a_subagent_works_and_asks_but_does_not_answer() {
    let sandbox = Sandbox::new();
    sandbox.model().script([
        Reply::tool("Agent", json!({ "description": "Help", "prompt": "Help me." })),
        Reply::shell("node -p 6*7").saying("Helping."),
        Reply::write_file("a.txt", "a\n"),
        Reply::text("Helped."),
        Reply::text("Done."),
    ]);
    let mut driven = Driven::start(&sandbox, Claude).await;

    driven.prompt(turn("Delegate."));
    let (key, approval) = driven.approval().await;
    driven.session.reply(key, APPROVE);
    let reports = driven.finish().await;

    assert_eq!(approval.subject, "node -p 6*7");
    assert_eq!(reports.answer(), "Done.");
    assert_eq!(reports.results()[0].output, "42");
    assert_eq!(reports.edits()[0].change, Change::Added);
    assert_eq!(reports.edits()[0].path, sandbox.project().join("a.txt").to_str().unwrap());
    assert_eq!(reports.usage().input_tokens, Some(500));
}

#[tokio::test]
async fn it_cannot_wake_itself_but_can_leave_a_server_running() {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::shell("sleep 600 > /dev/null 2>&1 &")]);
    let mut driven = Driven::start(&sandbox, Claude).await;

    assert_eq!(driven.say("Serve.").await.ending(), &Ending::Completed);

    let request = sandbox.model().last_request();
    for tool in ["Monitor", "ScheduleWakeup", "CronCreate", "Workflow"] {
        assert!(!request.tools.contains(&tool.to_owned()), "{tool} is offered");
    }
    let mut tools = request.body["tools"].as_array().unwrap().iter();
    assert!(tools.all(|tool| tool["input_schema"]["properties"]["run_in_background"].is_null()));
    assert_eq!(driven.close().await.commands_ended(), ["sleep 600"]);
}

#[tokio::test]
async fn a_turn_that_a_hook_wakes_it_for_is_interrupted() {
    let (sandbox, gate) = (Sandbox::new(), Gate::new());
    let command = "[ -e woke ] && exit; until [ -e now ]; do sleep 0.01; done; touch woke; exit 2";
    let hook = json!({ "type": "command", "command": command, "asyncRewake": true });
    sandbox.configure(Claude, json!({ "hooks": { "Stop": [{ "hooks": [hook] }] } }));
    let mut driven = Driven::start(&sandbox, Claude).await;
    driven.say("Hello.").await;
    sandbox.model().script([Reply::text("Awake.").held_by(&gate)]);

    sandbox.write("now", "");
    let notice = driven.next().await;

    assert!(matches!(&notice, Report::Notice(it) if it.contains("by itself")), "{notice:?}");
    // While the gate is shut, only an interrupt lets the next turn begin.
    driven.prompt(turn("Again."));
    driven.until(|it| (*it == Report::Delivery(Delivery::Accepted)).then_some(())).await;
    gate.release();
    assert_eq!(driven.finish().await.ending(), &Ending::Completed);
}

#[tokio::test]
async fn a_prompt_that_it_has_already_answered_ends_without_running() {
    let sandbox = Sandbox::new();
    let (mut driven, prompt) = (Driven::start(&sandbox, Claude).await, turn("Hello."));
    driven.run(prompt.clone()).await;
    driven.close().await;
    let mut driven = driven.start_again(&sandbox, Claude).await;

    assert_eq!(driven.run(prompt).await.ending(), &Ending::Completed);
    assert_eq!(sandbox.model().requests().len(), 1);
}

#[tokio::test]
async fn an_exit_code_that_it_hides_is_not_called_zero() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "a\n");
    sandbox.model().script([Reply::shell("grep b a.txt")]);

    let reports = Driven::start(&sandbox, Claude).await.say("Look.").await;

    let result = reports.results()[0];
    assert_eq!(
        (result.status, result.exit_code, &*result.output),
        (ToolStatus::Succeeded, None, "")
    );
}

#[tokio::test]
async fn a_prompt_that_a_hook_blocks_is_not_retained() {
    let sandbox = Sandbox::new();
    let hook = json!({ "type": "command", "command": "echo 'Not today.' >&2; exit 2" });
    sandbox.configure(Claude, json!({ "hooks": { "UserPromptSubmit": [{ "hooks": [hook] }] } }));

    let reports = Driven::start(&sandbox, Claude).await.say("Hello.").await;

    assert!(sandbox.model().requests().is_empty());
    assert!(!reports.contains(&Report::Delivery(Delivery::Retained)), "{reports:#?}");
    assert_eq!(reports.failure().code, Code::Forbidden);
    assert!(reports.notices()[0].contains("Not today."), "{reports:#?}");
}

#[tokio::test]
async fn no_credentials_means_signed_out() {
    let mut sandbox = Sandbox::new();
    sandbox.remove_env("ANTHROPIC_API_KEY");

    let reports = Driven::start(&sandbox, Claude).await.say("Hello.").await;

    assert_eq!(reports.failure().code, Code::SignedOut);
    assert_eq!(reports.answer(), "");
}

#[tokio::test]
async fn a_retry_is_a_notice_and_giving_up_has_a_code() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("CLAUDE_CODE_MAX_RETRIES", "1");
    sandbox.model().script([Reply::failure_once(Failure::Overloaded), Reply::text("Back.")]);
    let mut driven = Driven::start(&sandbox, Claude).await;

    let reports = driven.say("Hello.").await;
    assert_eq!(reports.notices(), ["Claude Code is retrying: overloaded, HTTP 529"]);
    assert_eq!(reports.answer(), "Back.");

    for (failure, code) in
        [(Failure::Overloaded, Code::Overloaded), (Failure::ContextFull, Code::ContextFull)]
    {
        sandbox.model().reset();
        sandbox.model().script([Reply::failure(failure)]);
        let reports = driven.say("Hello.").await;
        assert_eq!(reports.failure().code, code, "{reports:#?}");
    }
}
