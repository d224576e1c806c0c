//! What lasts from one turn to the next, and from one process to the next.

use loompad_agents::{Ending, Launch, Report, Resume, Turn};
use loompad_protocol::TurnOptions;
use loompad_testkit::{Agent, Reply, Sandbox};

use crate::harness::{Driven, launch, turn};

on_each_agent! {
    a_resumed_session_remembers_and_counts_nothing_twice,
    a_lost_session_is_replaced,
    a_turn_can_choose_its_model,
    a_compaction_is_reported,
}

async fn a_resumed_session_remembers_and_counts_nothing_twice(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([
        Reply::shell("echo hi").tokens(1000, 10),
        Reply::text("Noted.").tokens(2000, 20),
        Reply::text("Yes.").tokens(4000, 40),
        Reply::text("Heron.").tokens(8000, 80),
    ]);
    let mut first = Driven::start(&sandbox, agent).await;
    let one = first.say("The code word is heron.").await.usage();
    let two = first.say("Got it?").await.usage();
    first.close().await;

    let mut second = first.start_again(&sandbox, agent).await;
    second.say("What is it?").await;
    let three = second.seen.usage();

    assert_eq!(second.seen.ready().0, first.seen.ready().0);
    assert_eq!(second.seen.answer(), "Heron.");
    assert_eq!(sandbox.model().last_request().text().matches("The code word is heron.").count(), 1);
    let tokens =
        [one, two, three].map(|usage| usage.input_tokens.zip(usage.output_tokens).unwrap());
    assert_eq!(tokens, [(3000, 30), (4000, 40), (8000, 80)]);
    assert!(three.context_window >= Some(200_000), "{three:?}");
    match (two.cost_usd, three.cost_usd) {
        (Some(two), Some(three)) => assert!((three / two - 2.0).abs() < 1e-6, "{two} and {three}"),
        costs => {
            assert_eq!(costs, (None, None));
            assert!(matches!(agent, Agent::Codex | Agent::Gemini | Agent::Grok));
        }
    }
}

async fn a_lost_session_is_replaced(agent: Agent) {
    let (sandbox, elsewhere) = (Sandbox::new(), Sandbox::new());
    let mut foreign = Driven::start(&elsewhere, agent).await;
    foreign.close().await;

    for session in [foreign.seen.ready().0, "--no such id"] {
        let resume = Some(Resume {
            session: session.to_owned(),
            spent: Default::default(),
            unsettled: None,
        });
        let launch = Launch { resume, ..launch(&sandbox, agent) };
        let mut driven = Driven::start_with(&sandbox, agent.name(), launch).await;

        assert_ne!(driven.seen.ready().0, session);
        assert_eq!(driven.say("Hello.").await.ending(), &Ending::Completed);
        driven.close().await;
    }
}

async fn a_turn_can_choose_its_model(agent: Agent) {
    let (chosen, on_the_wire) = match agent {
        Agent::Claude => ("sonnet", "claude-sonnet-5-6"),
        Agent::Codex => ("gpt-6.2-sol", "gpt-6.2-sol"),
        Agent::OpenCode | Agent::OpenCode1 => ("scripted/two", "two"),
        Agent::Gemini => ("gemini-3.8-flash", "gemini-3.8-flash"),
        Agent::Grok => ("two", "two"),
    };
    let choosing = |text| {
        let options = TurnOptions { model: Some(chosen.into()), ..TurnOptions::default() };
        Turn { options, ..turn(text) }
    };
    let sandbox = Sandbox::new();
    let config_file = sandbox.home().join(agent.config_file());
    let config = sandbox.read(&config_file);
    let mut driven = Driven::start(&sandbox, agent).await;
    let models = driven.seen.ready().1;
    assert!(models.iter().any(|model| model.id == chosen && !model.default), "{models:#?}");
    assert_eq!(models.iter().filter(|model| model.default).count(), 1, "{models:#?}");

    for turn in [turn("One."), choosing("Two."), turn("Three."), choosing("Four.")] {
        driven.run(turn).await;
    }
    driven.close().await;
    driven.start_again(&sandbox, agent).await.say("Five.").await;

    let used: Vec<_> =
        sandbox.model().requests().into_iter().map(|request| request.model).collect();
    let usual = used[0].as_str();
    assert_ne!(usual, on_the_wire);
    assert_eq!(used, [usual, on_the_wire, usual, on_the_wire, usual]);
    assert_eq!(sandbox.read(config_file), config);
    assert!(sandbox.model().last_request().text().contains("Two."));
}

async fn a_compaction_is_reported(agent: Agent) {
    let sandbox = Sandbox::new();
    let summaries = match agent {
        // They offer no tools for a summary, and so do not draw on the script.
        Agent::OpenCode1 | Agent::Gemini => 0,
        Agent::Grok => 2,
        _ => 1,
    };
    sandbox.model().script([Reply::text("Hello."), Reply::text("Full.").tokens(990_000, 10)]);
    sandbox.model().script(vec![Reply::text(summary()); summaries]);
    // OpenCode 1 compacts at once, and then has the model go on.
    sandbox.model().script((agent == Agent::OpenCode1).then(|| Reply::text("")));
    sandbox.model().script([Reply::text("Fresh.")]);
    let mut driven = Driven::start(&sandbox, agent).await;

    // Some keep the latest turns, unless those are long.
    for text in ["One.", &"Two. ".repeat(20_000), &"Three. ".repeat(20)] {
        driven.say(text).await;
    }

    assert!(driven.seen.contains(&Report::Compacted), "{:#?}", driven.seen);
    assert_eq!(driven.seen.answer(), "Hello.\nFull.\nFresh.");
    let history = sandbox.model().last_request().text();
    assert!(history.contains("Three.") && !history.contains("Hello."), "{history}");
}

/// Claude Code wants the tags, OpenCode 2 the headings, and Grok some length.
pub fn summary() -> String {
    format!(
        "<summary>\n## Objective\nGreet.\n## Important Details\n{}\n\
         ## Work State\nDone.\n## Next Move\nWait.\n</summary>",
        "None.".repeat(200)
    )
}
