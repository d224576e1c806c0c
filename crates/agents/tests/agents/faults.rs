//! A session keeps its promises whatever its agent does.

use jiff::{SignedDuration, Timestamp};
use loompad_agents::{Ending, Launch, Report, Resume, Turn};
use loompad_protocol::{Code, Delivery, PlanStep, Reply, StepStatus, ToolKind, ToolStatus};
use loompad_testkit::{Sandbox, misbehaving_agent, wait_until};

use crate::harness::{Driven, launch_of, startup_problem, turn};

pub fn misbehaving(sandbox: &Sandbox, arguments: &[&str]) -> Launch {
    let arguments = arguments.iter().map(ToString::to_string).collect();
    Launch { arguments, ..launch_of(sandbox, &misbehaving_agent()) }
}

pub async fn start(sandbox: &Sandbox) -> Driven {
    Driven::start_with(sandbox, "acp", misbehaving(sandbox, &[])).await
}

#[tokio::test]
async fn broken_framing_does_not_stop_the_stream() {
    let sandbox = Sandbox::new();
    let reports = start(&sandbox).await.say("garble").await;
    assert_eq!(reports.answer(), "a\u{2028}é\u{fffd}\u{fffd}z");
    assert_eq!(reports.notices().len(), 1, "only the cut message is worth a notice");
    assert_eq!(reports.ending(), &Ending::Completed);
}

#[tokio::test]
async fn a_huge_result_request_or_ending_is_clipped_and_still_counts() {
    let sandbox = Sandbox::new();
    let reports = start(&sandbox).await.say("huge 20\nhuge-ask 3\nhuge-end 3").await;
    let output = &reports.results()[0].output;
    assert!(output.len() < 3 << 20 && output.ends_with("[cut]"));
    assert_eq!(reports.answer(), "yes");
    assert_eq!(reports.notices().len(), 3);
    assert_eq!(reports.ending(), &Ending::Completed);
}

#[tokio::test]
async fn a_long_prompt_and_its_echo_pass_whole() {
    let sandbox = Sandbox::new();
    let text = format!("echo\n{}", "é\"".repeat(333_000));
    let long = Turn { packet: "the packet".into(), ..turn(&text) };
    let expected = format!("<loom turn=\"{}\"/>\nthe packet\n{text}", long.id);
    let reports = start(&sandbox).await.run(long).await;
    assert!(reports.answer() == expected);
    assert_eq!(reports.notices(), [""; 0]);
}

#[tokio::test]
async fn a_flood_arrives_whole_and_in_order() {
    let sandbox = Sandbox::new();
    let reports = start(&sandbox).await.say("chunks 2000\ntools 1000").await;
    assert_eq!(reports.answer(), "word ".repeat(2000));
    let outputs = reports.results().into_iter().map(|result| result.output.clone());
    assert!(outputs.eq((0..1000).map(|n| format!("{n}\n"))));
}

#[tokio::test]
async fn an_exit_at_start_fails_the_waiting_prompt_with_the_agents_words() {
    let sandbox = Sandbox::new();
    let mut agent = Driven::spawn(&sandbox, "acp", misbehaving(&sandbox, &["--exit-at-start"]));
    agent.prompt(turn("hello"));
    let reports = agent.closed().await;
    let problem = reports.failure();
    assert_eq!(problem.message, "The agent exited with status 3: no licence for this seat");
    assert!(problem.hint.is_some());
    assert_eq!(reports.last(), Some(&Report::Closed(Some(problem.clone()))));
}

#[tokio::test]
async fn an_exit_in_a_turn_closes_what_was_open() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    agent.prompt(turn("say Building\nexit 7"));
    let reports = agent.closed().await;
    assert_eq!(reports.answer(), "Building");
    assert_eq!(reports.results()[0].status, ToolStatus::Cancelled);
    assert_eq!(reports.failure().message, "The agent exited with status 7: out of cheese");
}

#[tokio::test]
async fn what_cannot_start_says_why() {
    let sandbox = Sandbox::new();
    let cases = [
        ("opencode", launch_of(&sandbox, "/no/such/agent".as_ref()), Code::AgentMissing, "npm"),
        ("opencode", misbehaving(&sandbox, &["--version-of", "1.19.5"]), Code::AgentFailed, "PURE"),
        ("opencode", misbehaving(&sandbox, &[]), Code::AgentFailed, "plugin"),
        ("grok", misbehaving(&sandbox, &[]), Code::AgentFailed, "grok update"),
        ("acp", Launch { read_only: true, ..misbehaving(&sandbox, &[]) }, Code::Invalid, "edit"),
        (
            "acp",
            Launch { cwd: "/no/such".into(), ..misbehaving(&sandbox, &[]) },
            Code::NotFound,
            "folder",
        ),
    ];
    for (kind, launch, code, hint) in cases {
        let problem = startup_problem(&sandbox, kind, launch).await;
        assert_eq!(problem.code, code, "{problem:?}");
        assert!(problem.hint.as_ref().unwrap().contains(hint), "{problem:?}");
    }
}

#[tokio::test]
async fn a_signed_out_agent_fails_its_turn_and_stays_usable() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    let reports = agent.say("fail -32000").await;
    assert_eq!(reports.failure().code, Code::SignedOut);
    assert!(reports.failure().hint.is_some());
    assert_eq!(agent.say("say back").await.answer(), "back");
}

#[tokio::test]
async fn http_statuses_are_read_as_limits_overloads_and_lost_sign_ins() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    for (step, code) in [("overloaded", Code::Overloaded), ("fail 401", Code::SignedOut)] {
        assert_eq!(agent.say(step).await.failure().code, code);
    }

    let reset = || (Timestamp::now() + SignedDuration::from_secs(90)).as_millisecond();
    let (earliest, reports, latest) = (reset(), agent.say("limit 90").await, reset());
    let problem = reports.failure();
    assert_eq!(problem.code, Code::Limited);
    assert!((earliest..=latest).contains(&problem.until.unwrap()), "{problem:?}");
}

#[tokio::test]
async fn a_result_counts_once_however_late_or_often_it_comes() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    assert_eq!(agent.say("twice\nlate-result").await.results().len(), 1);
    let Report::ToolResult(late) = agent.next().await else { panic!("{:#?}", agent.seen) };
    assert_eq!((&*late.call.input, &*late.output), ("echo late", "late\n"));
}

#[tokio::test]
async fn a_prompt_is_settled_by_the_replay_and_its_absence_proves_nothing() {
    let sandbox = Sandbox::new();
    let gate = sandbox.write("gate", "");
    let recording = misbehaving(&sandbox, &["--record", "record", "--slow-to-record", "gate"]);
    let mut agent = Driven::start_with(&sandbox, "acp", recording.clone()).await;
    let (recorded, lost) = (turn("say one"), turn("say two"));
    agent.run(recorded.clone()).await;
    std::fs::remove_file(gate).unwrap();
    agent.prompt(lost.clone());
    let waiting = sandbox.project().join("gate.waiting");
    let arrival = move || wait_until("the prompt arrives", || waiting.exists());
    tokio::task::spawn_blocking(arrival).await.unwrap();

    for (turn, delivery) in [(recorded, Delivery::Retained), (lost, Delivery::Unknown)] {
        let resume = agent.resume().map(|resume| Resume { unsettled: Some(turn.id), ..resume });
        let launch = Launch { resume, ..recording.clone() };
        let next = Driven::start_with(&sandbox, "acp", launch).await;
        assert_eq!(next.seen[0], Report::Settled(delivery));
    }
}

#[tokio::test]
async fn a_cancelled_prompt_is_not_taken_for_retained() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    agent.prompt(turn("wait"));
    agent.until_said("waiting").await;
    agent.session.interrupt();
    let reports = agent.finish().await;
    assert_eq!(reports.ending(), &Ending::Interrupted);
    assert!(reports.contains(&Report::Delivery(Delivery::Accepted)));
    assert!(!reports.contains(&Report::Delivery(Delivery::Retained)));
    assert!(agent.say("say on").await.contains(&Report::Delivery(Delivery::Retained)));
}

#[tokio::test]
async fn every_prompt_ends_once_even_if_it_never_began() {
    let sandbox = Sandbox::new();
    let mut agent = Driven::spawn(&sandbox, "acp", misbehaving(&sandbox, &[]));
    agent.prompt(turn("say never"));
    agent.session.interrupt();
    assert_eq!(agent.next().await, Report::TurnEnded(Ending::Interrupted));

    agent.prompt(turn("ask"));
    agent.prompt(turn("say never"));
    let (key, _) = agent.approval().await;
    let reports = agent.close().await;
    assert!(reports.contains(&Report::Withdrawn(key)));
    let interrupted = Report::TurnEnded(Ending::Interrupted);
    assert!(reports.ends_with(&[interrupted.clone(), interrupted, Report::Closed(None)]));
}

#[tokio::test]
async fn unknown_requests_are_answered_and_unknown_permissions_are_asked() {
    let sandbox = Sandbox::new();
    let mut agent = start(&sandbox).await;
    assert_eq!(agent.say("call fs/write_text_file").await.answer(), "-32601");
    assert_eq!(agent.seen.unknown()[0].0, "fs/write_text_file");
    for mode in ["url", "_retina"] {
        let step = format!(r#"call elicitation/create {{"mode":"{mode}","message":"Look."}}"#);
        assert_eq!(agent.say(&step).await.answer(), "-32601", "only a form can be shown");
    }

    agent.prompt(turn("ask"));
    let (key, approval) = agent.approval().await;
    assert_eq!(
        (approval.tool, &*approval.subject),
        (ToolKind::Other, r#"Teleport {"to":"the moon"}"#)
    );
    agent.session.reply(key, Reply::Deny { reason: Some("too far".into()) });
    let reports = agent.finish().await;
    assert_eq!((&*reports.answer(), reports.results()[0].status), ("no", ToolStatus::Denied));
    assert!(agent.say("echo").await.answer().contains("too far"));
}

#[tokio::test]
async fn an_agent_that_lists_no_commands_is_given_any_as_it_is() {
    let sandbox = Sandbox::new();
    let command = Turn { native: true, packet: "the packet".into(), ..turn("tidy the attic") };
    let reports = start(&sandbox).await.run(command).await;
    assert_eq!(reports.answer(), "/tidy the attic");
    assert!(!reports.contains(&Report::Delivery(Delivery::Retained)));
}

#[tokio::test]
async fn a_notice_is_no_part_of_the_answer() {
    let sandbox = Sandbox::new();
    let notice = r#"{"severity":"warning","title":"Low credit","description":"Top up soon."}"#;
    let reports = start(&sandbox).await.say(&format!("update notice {notice}\nsay Done.")).await;
    assert_eq!(reports.notices(), ["Low credit: Top up soon."]);
    assert_eq!(reports.answer(), "Done.");
}

#[tokio::test]
async fn plans_are_reported() {
    let sandbox = Sandbox::new();
    let steps = [("Read", StepStatus::Completed), ("Write", StepStatus::InProgress)];
    let plan = steps.map(|(text, status)| PlanStep { text: text.into(), status }).to_vec();
    assert!(start(&sandbox).await.say("plan").await.contains(&Report::Plan(plan)));
}

#[tokio::test]
async fn a_loaded_session_is_not_replayed_and_its_totals_may_restart() {
    let sandbox = Sandbox::new();
    let mut first = start(&sandbox).await;
    assert_eq!(first.say("cost 1\ncost 3\ncost 6").await.usage().cost_usd, Some(6.0));
    first.close().await;

    let launch = Launch { resume: first.resume(), ..misbehaving(&sandbox, &[]) };
    let mut second = Driven::start_with(&sandbox, "acp", launch).await;
    assert_eq!(second.seen.ready().0, first.seen.ready().0);
    assert_eq!(second.say("cost 1").await.usage().cost_usd, Some(1.0));
    assert_eq!(second.seen.answer(), "");
}

#[tokio::test]
async fn a_lost_session_gives_way_to_a_new_one() {
    let sandbox = Sandbox::new();
    let resume = start(&sandbox).await.resume();
    let launch = Launch { resume: resume.clone(), ..misbehaving(&sandbox, &["--forgetful"]) };
    let mut agent = Driven::spawn(&sandbox, "acp", launch);
    assert_eq!(agent.say("say new").await.answer(), "new");
    assert_ne!(agent.seen.ready().0, resume.unwrap().session);
}

#[tokio::test]
async fn a_parent_agents_markers_go_and_sign_in_variables_stay() {
    let mut sandbox = Sandbox::new();
    for name in ["CLAUDECODE", "CODEX_THREAD_ID", "LOOM_LEASE", "CLAUDE_CODE_OAUTH_TOKEN"] {
        sandbox.set_env(name, "outer");
    }
    let reports = start(&sandbox).await.say("shell env | grep -e =outer -e ^CARGO").await;
    assert_eq!(reports.results()[0].output, "CLAUDE_CODE_OAUTH_TOKEN=outer\n");
}
