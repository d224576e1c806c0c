//! A provider's refusal shows soon, says what to do, and leaves the session usable.

use loompad_agents::{Ending, Report};
use loompad_protocol::{Code, Problem};
use loompad_testkit::{Agent, Failure, Reply, Sandbox};

use crate::harness::{Driven, adapter, turn};

on_each_agent! {
    a_bad_key_means_signed_out,
    a_usage_limit_means_limited,
    a_refusal_after_some_work_keeps_its_cause_and_what_was_spent,
}

async fn a_bad_key_means_signed_out(agent: Agent) {
    let sign_in = adapter(agent.name()).product().unwrap().sign_in;
    check(agent, Failure::BadKey, Code::SignedOut, sign_in).await;
}

async fn a_usage_limit_means_limited(agent: Agent) {
    check(agent, Failure::UsageLimit, Code::Limited, "loom retry").await;
}

async fn a_refusal_after_some_work_keeps_its_cause_and_what_was_spent(agent: Agent) {
    let sandbox = Sandbox::new();
    let work = Reply::shell("echo hi").tokens(1000, 10);
    sandbox.model().script([work, Reply::failure(Failure::BadKey)]);

    let reports = Driven::start(&sandbox, agent).await.say("Hello.").await;

    assert_eq!(reports.failure().code, Code::SignedOut, "{:?}", reports.failure());
    // These two give a turn's tokens only with an answer.
    let is_counted = !matches!(agent, Agent::OpenCode | Agent::Gemini);
    assert_eq!(reports.usage().input_tokens, is_counted.then_some(1000));
}

async fn check(agent: Agent, failure: Failure, code: Code, next_step: &str) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::failure(failure)]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Hello."));
    let problem = if (agent, failure) == (Agent::OpenCode1, Failure::UsageLimit) {
        stall_and_stop(&mut driven).await
    } else {
        driven.finish().await.failure().clone()
    };

    assert_eq!(problem.code, code, "{problem:?}");
    assert!(problem.hint.as_ref().is_some_and(|hint| hint.contains(next_step)), "{problem:?}");
    assert!(!problem.message.contains("{\""), "{problem:?}");
    assert_eq!(driven.seen.answer(), "");
    // Left alone, Claude Code would make eleven attempts over three minutes.
    assert!(sandbox.model().requests().len() <= 6);

    sandbox.model().reset();
    assert_eq!(driven.say("Again.").await.ending(), &Ending::Completed);
}

/// OpenCode 1 retries even a spent allowance, for over a minute.
async fn stall_and_stop(driven: &mut Driven) -> Problem {
    driven.until(|report| matches!(report, Report::Stalled(_)).then_some(())).await;
    driven.session.interrupt();
    let reports = driven.finish().await;
    assert_eq!(reports.ending(), &Ending::Interrupted);
    reports.stalls()[0].clone()
}
