//! What goes into a turn, and what comes out of it.

use loompad_agents::{Ending, Report, Turn};
use loompad_protocol::{Change, Channel, Delivery, PlanStep, StepStatus, ToolKind, ToolStatus};
use loompad_testkit::{Agent, Gate, Reply, Sandbox};

use crate::harness::{Driven, turn};

on_each_agent! {
    text_and_reasoning_stream_and_then_come_whole,
    the_packet_goes_first_and_the_text_is_literal,
    a_command_is_reported_as_written_with_its_exit_code,
    edits_come_as_hunks,
    a_plan_is_reported_where_the_agent_keeps_one,
    an_answer_to_a_question_reaches_the_model,
    an_interrupt_keeps_the_text_so_far_and_the_session,
    an_interrupt_cancels_the_running_command,
    an_interrupt_right_after_the_prompt_ends_the_turn,
}

async fn text_and_reasoning_stream_and_then_come_whole(agent: Agent) {
    let (sandbox, gate) = (Sandbox::new(), Gate::new());
    let reply = Reply::text("Hello to you.").reasoning("They greet me.").paused_by(&gate);
    sandbox.model().script([reply]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Hello."));
    driven.until(message_delta).await;
    gate.release();
    let reports = driven.finish().await;

    assert_eq!(reports.ending(), &Ending::Completed);
    let heading = if agent == Agent::Gemini { "**Thinking**\n" } else { "" };
    let reasoning = format!("{heading}They greet me.");
    for (wanted, whole) in [(Channel::Reasoning, &*reasoning), (Channel::Message, "Hello to you.")]
    {
        let deltas = reports.iter().filter_map(|report| match report {
            Report::Delta { channel, text } if *channel == wanted => Some(text.as_str()),
            _ => None,
        });
        assert_eq!(deltas.collect::<String>(), whole);
        assert_eq!(reports.texts(wanted), [whole]);
    }
    assert_eq!(reports.deliveries(), [Delivery::Accepted, Delivery::Retained]);
    assert_eq!(reports.notices(), [""; 0]);
}

async fn the_packet_goes_first_and_the_text_is_literal(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.write("secret.txt", "never inlined\n");
    let mut driven = Driven::start(&sandbox, agent).await;
    let long = "naïve 文字 \u{2028}\"quoted\" \\n\n".repeat(10_000);
    let texts = ["--help", "/compact", "/clear", "!ls", "see @secret.txt", "  spaced \n", &long];

    for (index, text) in texts.into_iter().enumerate() {
        let packet =
            if index % 3 == 0 { format!("<loom>packet {index}</loom>") } else { String::new() };
        let reports = driven.run(Turn { packet: packet.clone(), ..turn(text) }).await;

        assert_eq!(reports.ending(), &Ending::Completed, "text {index}");
        let request = sandbox.model().wait_for_request(index);
        let sent = request.newest_user_blocks().concat();
        // Grok cannot be kept from attaching a file that the text names, after the text.
        let sent = sent
            .split("\n\n<system-reminder>")
            .next()
            .filter(|_| agent == Agent::Grok)
            .unwrap_or(&sent);
        let before = sent.strip_suffix(text).unwrap_or_else(|| panic!("text {index}: {sent:.500}"));
        assert!(before.contains(&packet), "text {index}: {before}");
        assert!(request.text().contains("<loom>packet 0</loom>"), "text {index} lost the history");
        assert_eq!(request.text().contains("never inlined"), agent == Agent::Grok && index >= 4);
    }
}

async fn a_command_is_reported_as_written_with_its_exit_code(agent: Agent) {
    let sandbox = Sandbox::new();
    let failing = r#"word=ok; echo "it's not $word" >&2; exit 3"#;
    sandbox.model().script([Reply::shell(failing), Reply::shell("echo fine")]);

    let reports = Driven::start(&sandbox, agent).await.say("Run them.").await;

    let results = reports.results();
    let seen: Vec<_> =
        results.iter().map(|it| (&*it.call.input, it.status, it.exit_code)).collect();
    assert_eq!(
        seen,
        [(failing, ToolStatus::Failed, Some(3)), ("echo fine", ToolStatus::Succeeded, Some(0))]
    );
    for (result, output) in results.into_iter().zip(["it's not ok", "fine"]) {
        assert_eq!(result.call.tool, ToolKind::Shell);
        assert!(result.output.starts_with(output), "{result:?}");
        assert!(reports.contains(&Report::ToolCall(result.call.clone())));
    }
}

async fn edits_come_as_hunks(agent: Agent) {
    let sandbox = Sandbox::new();
    let (old, new) = (sandbox.write("old.txt", "a\nb\nc\n"), sandbox.project().join("new.txt"));
    sandbox.model().script([Reply::write_file(&new, "x\ny\n"), Reply::edit_file(&old, "b", "B")]);

    let reports = Driven::start(&sandbox, agent).await.say("Edit them.").await;

    let edits: Vec<_> =
        reports.edits().iter().map(|it| (&*it.path, it.change, &*it.diff)).collect();
    assert_eq!(
        edits,
        [
            (new.to_str().unwrap(), Change::Added, "@@ -0,0 +1,2 @@\n+x\n+y\n"),
            (old.to_str().unwrap(), Change::Modified, "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n"),
        ]
    );
    assert!(reports.results().iter().all(|result| result.call.tool == ToolKind::Edit));
    assert_eq!(sandbox.read(old).unwrap(), "a\nB\nc\n");
}

async fn a_plan_is_reported_where_the_agent_keeps_one(agent: Agent) {
    let sandbox = Sandbox::new();
    let steps = [
        ("Read", StepStatus::Completed),
        ("Write", StepStatus::InProgress),
        ("Test", StepStatus::Pending),
    ];
    sandbox.model().script([Reply::plan(&steps)]);

    let reports = Driven::start(&sandbox, agent).await.say("Plan it.").await;

    if agent == Agent::OpenCode {
        let tools = sandbox.model().last_request().tools;
        assert!(!tools.iter().any(|it| it.contains("todo") || it.contains("plan")), "{tools:?}");
    } else if agent == Agent::Gemini {
        // Over ACP it tells only how many steps there are.
        assert_eq!(reports.results()[0].call.input, "Set 3 todo(s)");
    } else {
        let plan = steps.map(|(text, status)| PlanStep { text: text.into(), status });
        assert!(reports.contains(&Report::Plan(plan.into())), "{reports:#?}");
    }
}

async fn an_answer_to_a_question_reaches_the_model(agent: Agent) {
    let (sandbox, gate) = (Sandbox::new(), Gate::new());
    // Codex goes on without the answer, so its turn is held open until the answer interrupts it.
    sandbox.model().script([Reply::question("Which colour?", &["Red", "Blue"])]);
    sandbox
        .model()
        .script((agent == Agent::Codex).then(|| Reply::text("Let me see.").paused_by(&gate)));
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Ask me."));
    if agent == Agent::Gemini {
        assert_eq!(driven.finish().await.ending(), &Ending::Completed);
        let tools = sandbox.model().last_request().tools;
        return assert!(!tools.iter().any(|tool| tool.contains("ask")), "{tools:?}");
    }
    let (key, question) = driven.question().await;
    if !question.blocking {
        driven.until(message_delta).await;
    }
    let answers = vec!["Ultramarine".to_owned()];
    driven.session.reply(key, loompad_protocol::Reply::Answer { answers });
    let reports = driven.finish().await;

    assert_eq!(question.blocking, agent != Agent::Codex);
    assert_eq!(question.parts.len(), 1);
    assert_eq!(question.parts[0].text, "Which colour?");
    assert_eq!(question.parts[0].options, ["Red", "Blue"]);
    assert_eq!(reports.ending(), &Ending::Completed);
    assert!(sandbox.model().last_request().text().contains("Ultramarine"));
}

async fn an_interrupt_keeps_the_text_so_far_and_the_session(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::text("Once upon a time").paused_by(&Gate::new())]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Tell of the heron."));
    driven.until(message_delta).await;
    driven.session.interrupt();
    let reports = driven.finish().await;

    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert_eq!(reports.answer().trim_end(), "Once");
    assert_eq!(driven.say("Go on.").await.ending(), &Ending::Completed);
    let retained = reports.contains(&Report::Delivery(Delivery::Retained));
    let remembered = sandbox.model().last_request().text().contains("Tell of the heron.");
    assert_eq!([retained, remembered], [agent != Agent::Gemini; 2]);
}

async fn an_interrupt_cancels_the_running_command(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::shell("touch started; sleep 600"), Reply::shell("echo again")]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Wait."));
    driven.approve_until_exists(sandbox.project().join("started")).await;
    // Codex announces a command only once it has run for a moment.
    while !driven.seen.iter().any(|report| matches!(report, Report::ToolCall(_))) {
        driven.next().await;
    }
    driven.session.interrupt();
    let reports = driven.finish().await;

    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert_eq!(driven.session.commands(), [""; 0]);
    assert_eq!(driven.say("Try again.").await.ending(), &Ending::Completed);
    assert_eq!(
        driven.seen.statuses(),
        [ToolStatus::Cancelled, ToolStatus::Succeeded],
        "{:#?}",
        driven.seen
    );
}

async fn an_interrupt_right_after_the_prompt_ends_the_turn(agent: Agent) {
    let (sandbox, gate) = (Sandbox::new(), Gate::new());
    sandbox.model().script([Reply::text("Late.").held_by(&gate)]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Never mind."));
    driven.session.interrupt();
    let reports = driven.finish().await;

    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert_eq!(reports.notices(), [""; 0]);
    gate.release();
    assert_eq!(driven.say("Now.").await.ending(), &Ending::Completed);
}

fn message_delta(report: &Report) -> Option<()> {
    matches!(report, Report::Delta { channel: Channel::Message, .. }).then_some(())
}
