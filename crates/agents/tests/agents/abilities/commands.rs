//! An agent's own commands and skills.

use loompad_agents::{Ending, Launch, Report, Resume, Turn};
use loompad_protocol::{Code, Delivery, Mode, ToolStatus, TurnOptions};
use loompad_testkit::{Agent, Reply, Sandbox};

use crate::harness::{Driven, PACKET, Reports, launch, native, turn};

on_agents!([claude: Claude, codex: Codex] {
    a_new_skill_runs_with_its_arguments_and_the_packet,
    an_unknown_command_lists_what_there_is,
    commands_and_skills_are_listed_without_a_model_call,
    compacting_is_reported_and_keeps_no_packet,
    clearing_gives_a_new_session_that_knows_nothing,
});

fn add_skill(sandbox: &Sandbox, agent: Agent) {
    let folder = if agent == Agent::Claude { ".claude" } else { ".agents" };
    let skill = "---\nname: tidy\ndescription: Tidies.\n---\nSweep the floor.\n";
    sandbox.write(format!("{folder}/skills/tidy/SKILL.md"), skill);
}

/// The turn must have completed, and have been called retained just if the model has the packet.
async fn assert_delivery(
    sandbox: &Sandbox,
    driven: &mut Driven,
    reports: &Reports,
    expected: Delivery,
) {
    assert_eq!(reports.ending(), &Ending::Completed);
    assert_eq!(reports.deliveries().last(), Some(&expected));
    driven.say("Go on.").await;
    let known = sandbox.model().last_request().text().contains(PACKET);
    assert_eq!(known, expected == Delivery::Retained);
}

async fn a_new_skill_runs_with_its_arguments_and_the_packet(agent: Agent) {
    let sandbox = Sandbox::new();
    let mut driven = Driven::start(&sandbox, agent).await;
    add_skill(&sandbox, agent);

    let reports = driven.run(native("/tidy the attic")).await;

    let told = sandbox.model().last_request().text();
    assert!(told.contains("Sweep the floor.") && told.contains("the attic"), "{told}");
    assert_delivery(&sandbox, &mut driven, &reports, Delivery::Retained).await;
}

async fn an_unknown_command_lists_what_there_is(agent: Agent) {
    let sandbox = Sandbox::new();
    add_skill(&sandbox, agent);
    let mut driven = Driven::start(&sandbox, agent).await;

    let reports = driven.run(native("/tidyy up")).await;

    let problem = reports.failure();
    assert_eq!(problem.code, Code::Invalid);
    assert!(problem.message.contains("`/tidyy`"), "{problem:?}");
    let hint = problem.hint.as_ref().unwrap();
    assert!(hint.contains("/compact") && hint.contains("/tidy"), "{hint}");
    assert!(reports.len() == 1 && sandbox.model().requests().is_empty());
}

async fn commands_and_skills_are_listed_without_a_model_call(agent: Agent) {
    let sandbox = Sandbox::new();
    add_skill(&sandbox, agent);
    let mut driven = Driven::start(&sandbox, agent).await;

    let commands = driven.list_commands().await;

    let find = |name| commands.iter().find(|command| command.name == name);
    assert!(find("tidy").unwrap().description.contains("Tidies."), "{commands:?}");
    assert!(find("compact").is_some() && sandbox.model().requests().is_empty());
}

async fn compacting_is_reported_and_keeps_no_packet(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::text("Hello."), Reply::text("<summary>We met.</summary>")]);
    let mut driven = Driven::start(&sandbox, agent).await;
    driven.say("Hello.").await;

    let reports = driven.run(native("/compact")).await;

    assert!(reports.contains(&Report::Compacted), "{reports:#?}");
    assert_delivery(&sandbox, &mut driven, &reports, Delivery::Accepted).await;
    assert!(sandbox.model().last_request().text().contains("We met."));
}

async fn clearing_gives_a_new_session_that_knows_nothing(agent: Agent) {
    let sandbox = Sandbox::new();
    let mut driven = Driven::start(&sandbox, agent).await;
    driven.say("The code word is heron.").await;

    let reports = driven.run(native("/new")).await;
    assert_delivery(&sandbox, &mut driven, &reports, Delivery::Accepted).await;
    driven.close().await;

    let changed = reports.iter().find(|report| matches!(report, Report::SessionChanged(_)));
    let Some(Report::SessionChanged(session)) = changed else { panic!("{reports:#?}") };
    let resume = driven.resume().map(|it| Resume { session: session.clone(), ..it });
    let resumed = Launch { resume, ..launch(&sandbox, agent) };
    Driven::start_with(&sandbox, agent.name(), resumed).await.say("Again.").await;
    let told = sandbox.model().last_request().text();
    assert!(told.contains("Go on.") && !told.contains("heron"), "{told}");
}

#[tokio::test]
async fn claude_shows_what_a_local_command_prints_and_keeps_what_it_sets() {
    let sandbox = Sandbox::new();
    let mut driven = Driven::start(&sandbox, Agent::Claude).await;

    let failed = driven.run(native("/compact")).await;
    let reports = driven.run(native("model sonnet")).await;

    assert_eq!(failed.failure().code, Code::Invalid);
    assert!(failed.answer().contains("No messages to compact"), "{failed:#?}");
    assert!(reports.answer().contains("Set model"), "{reports:#?}");
    assert!(sandbox.model().requests().is_empty());
    assert_delivery(&sandbox, &mut driven, &reports, Delivery::Retained).await;
    assert!(sandbox.model().last_request().model.contains("sonnet"));

    let options = TurnOptions { model: Some("opus".into()), ..TurnOptions::default() };
    driven.run(Turn { options, ..turn("Hi.") }).await;
    assert!(sandbox.model().last_request().model.contains("opus"));
}

#[tokio::test]
async fn a_command_of_claudes_runs_its_shell_line_only_in_a_writing_mode() {
    let sandbox = Sandbox::new();
    let command = "---\nallowed-tools: Bash(touch:*)\n---\nGreet $ARGUMENTS. !`touch made`\n";
    sandbox.write(".claude/commands/greet.md", command);

    for read_only in [true, false] {
        let launch = Launch { read_only, ..launch(&sandbox, Agent::Claude) };
        Driven::start_with(&sandbox, "claude", launch).await.run(native("/greet Ada")).await;
        assert_eq!(sandbox.read("made").is_none(), read_only);
    }
    assert!(sandbox.model().last_request().text().contains("Greet Ada."));
}

#[tokio::test]
async fn codex_reviews_in_the_mode_of_the_request_and_not_of_the_last_turn() {
    let sandbox = Sandbox::new();
    let config = sandbox.home().join(Agent::Codex.config_file());
    let before = sandbox.read(&config);
    let mut driven = Driven::start(&sandbox, Agent::Codex).await;
    let options = TurnOptions { mode: Mode::Full, ..TurnOptions::default() };
    driven.run(Turn { options, ..turn("Hello.") }).await;
    sandbox.model().script([Reply::shell("touch inside ../outside"), Reply::text("All is well.")]);

    let reports = driven.run(native("/review mind the locks")).await;

    assert!(sandbox.model().last_request().text().contains("mind the locks"));
    assert_eq!(reports.answer(), "All is well.");
    assert!(sandbox.read("inside").is_some() && sandbox.read("../outside").is_none());
    assert_eq!(sandbox.read(&config), before);
    assert_delivery(&sandbox, &mut driven, &reports, Delivery::Accepted).await;
}

#[tokio::test]
async fn a_read_only_review_by_codex_writes_nothing_takes_no_steer_and_can_be_interrupted() {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::shell("touch made"), Reply::shell("sleep 60")]);
    let mut driven = Driven::start_read_only(&sandbox, Agent::Codex).await;

    driven.prompt(native("/review"));
    driven
        .until(|it| matches!(it, Report::ToolCall(call) if call.input == "sleep 60").then_some(()))
        .await;
    let id = driven.steer("Hurry.");
    assert_eq!(
        driven.until(|it| matches!(it, Report::Steered { .. }).then(|| it.clone())).await,
        Report::Steered { id, taken: false }
    );
    driven.session.interrupt();
    let reports = driven.finish().await;

    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert_eq!(reports.results().last().unwrap().status, ToolStatus::Cancelled);
    assert_eq!(sandbox.read("made"), None);
}
