//! What the ACP agents can do beyond plain turns.

use jiff::{SignedDuration, Timestamp};
use loompad_agents::{Ending, Image, Launch, Report, Resume, Turn};
use loompad_protocol::{Channel, Code, Delivery};
use loompad_testkit::{Agent, Failure, Reply, Sandbox};
use serde_json::json;

use super::sessions::summary;
use crate::abilities::tools::with_tools;
use crate::harness::{Driven, adapter, launch, native, turn};

on_acp_agents! {
    an_overload_stalls_until_the_provider_is_back,
    a_long_wait_for_a_limit_shows_at_once,
    an_unsettled_prompt_is_looked_up_in_the_replay,
    its_own_commands_run_and_others_are_refused,
    looms_tools_need_no_approval_on_start_or_resume_in_any_mode,
    images_go_with_the_text_or_alone,
}

async fn an_overload_stalls_until_the_provider_is_back(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::failure_once(Failure::Overloaded), Reply::text("Through.")]);

    let reports = Driven::start(&sandbox, agent).await.say("Go.").await;

    let stalls: Vec<_> = reports.stalls().iter().map(|stall| (stall.code, stall.until)).collect();
    assert_eq!(stalls, [(Code::Overloaded, None)], "{reports:#?}");
    assert_eq!((&*reports.answer(), reports.texts(Channel::Reasoning)), ("Through.", vec![]));
}

async fn a_long_wait_for_a_limit_shows_at_once(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::failure(Failure::LongWait)]);
    let mut driven = Driven::start(&sandbox, agent).await;

    driven.prompt(turn("Go."));
    if agent == Agent::Grok {
        // It does not say for how long it waits, so this could be a hiccup.
        driven.until(|report| matches!(report, Report::Notice(_)).then_some(())).await;
        assert!(driven.seen.notices()[0].contains("Rate limit reached."));
        return assert!(!driven.close().await.iter().any(|it| matches!(it, Report::Stalled(_))));
    }
    let problem = driven
        .until(|report| match report {
            Report::Stalled(it) | Report::TurnEnded(Ending::Failed(it)) => Some(it.clone()),
            _ => None,
        })
        .await;
    driven.close().await;

    assert_eq!((problem.code, sandbox.model().requests().len()), (Code::Limited, 1));
    let until = problem.until.map(|until| Timestamp::from_millisecond(until).unwrap());
    let wait = until.map(|until| until.duration_since(Timestamp::now()));
    // OpenCode 2 tries again after a quarter of an hour at most.
    let minutes = if agent == Agent::OpenCode { 10 } else { 55 };
    assert!(wait > Some(SignedDuration::from_mins(minutes)), "{problem:?} {wait:?}");
}

async fn an_unsettled_prompt_is_looked_up_in_the_replay(agent: Agent) {
    let sandbox = Sandbox::new();
    sandbox.model().script([Reply::text("Hello."), Reply::shell("kill -9 $(cat ../pid)")]);
    let script = format!("#!/bin/sh\necho $$ > ../pid; exec {:?} \"$@\"\n", sandbox.program(agent));
    let program = sandbox.install_script("mortal", &script);
    let mortal = Launch { program, ..launch(&sandbox, agent) };
    let mut first = Driven::start_with(&sandbox, agent.name(), mortal).await;
    let cut = turn("The code word is heron.");
    first.say("Hello.").await;
    first.run(cut.clone()).await;
    first.closed().await;

    // Only OpenCode 1 is known to replay every prompt that it has taken.
    let absent = if agent == Agent::OpenCode1 { Delivery::Failed } else { Delivery::Unknown };
    for (id, verdict) in [(turn("").id, absent), (cut.id, Delivery::Retained)] {
        let resume = first.resume().map(|resume| Resume { unsettled: Some(id), ..resume });
        let launch = Launch { resume, ..launch(&sandbox, agent) };
        let mut next = Driven::start_with(&sandbox, agent.name(), launch).await;
        assert_eq!(next.seen[..next.seen.len() - 1], [Report::Settled(verdict)]);

        assert_eq!(next.say("What is it?").await.answer(), "ok");
        assert_eq!(sandbox.model().last_request().text().matches(&cut.text).count(), 1);
        next.close().await;
    }
}

async fn its_own_commands_run_and_others_are_refused(agent: Agent) {
    let sandbox = Sandbox::new();
    let skill = "---\nname: tidy\ndescription: Tidies.\n---\nSweep $ARGUMENTS.\n";
    sandbox.write(sandbox.home().join(".grok/skills/tidy/SKILL.md"), skill);
    sandbox.write(".opencode/commands/tidy.md", skill);
    let mut driven = Driven::start(&sandbox, agent).await;
    let command = match agent {
        // Over ACP it offers only built-in commands, none of which calls the model.
        Agent::Gemini => "/about",
        Agent::OpenCode => "/compact",
        _ => "/tidy",
    };

    let unknown = driven.run(native("/tidyy")).await.failure().clone();
    assert_eq!(unknown.code, Code::Invalid);
    assert!(unknown.hint.as_ref().unwrap().contains(command), "{unknown:?}");

    driven.say("Hello.").await;
    if agent == Agent::OpenCode {
        assert!(
            driven.run(native("/tidy")).await.failure().message.contains("beyond Loom's sight")
        );
        sandbox.model().script([Reply::text(summary())]);
    }
    let arguments = if command == "/tidy" { " the attic" } else { "" };
    let ran = driven.run(native(&format!("{command}{arguments}"))).await;
    assert_eq!((ran.ending(), ran.deliveries()), (&Ending::Completed, vec![Delivery::Accepted]));
    match agent {
        Agent::Gemini => {
            let version = adapter("gemini").product().unwrap().tested[0];
            assert!(ran.answer().contains(version), "{ran:#?}");
        }
        Agent::OpenCode => assert!(ran.contains(&Report::Compacted), "{ran:#?}"),
        _ => assert!(sandbox.model().last_request().text().contains("Sweep the attic.")),
    }

    driven.say("The code word is heron.").await;
    let cleared = driven.run(native("/clear")).await;
    driven.say("Go on.").await;
    let changed =
        |it: &Report| matches!(it, Report::SessionChanged(id) if id != driven.seen.ready().0);
    assert!(cleared.iter().any(changed), "{cleared:#?}");
    assert!(!sandbox.model().last_request().text().contains("heron"));
}

async fn looms_tools_need_no_approval_on_start_or_resume_in_any_mode(agent: Agent) {
    let sandbox = Sandbox::new();
    let users_note = sandbox.add_mcp_server(agent);
    if agent.name() == "opencode" {
        sandbox.configure(agent, json!({ "permission": { "*": "ask" } }));
    }

    let mut resume = None;
    for (read_only, text) in [(true, "one"), (false, "two")] {
        let save = |server| Reply::mcp(server, "save", json!({ "text": text }));
        let launch = Launch { read_only, resume, ..with_tools(&sandbox, agent) };
        let mut driven = Driven::start_with(&sandbox, agent.name(), launch).await;
        sandbox.model().script([save("loom"), Reply::text("Done."), save("notes")]);
        let looms = driven.say("Save it.").await;
        driven.say("And in my notes.").await;
        assert_eq!(driven.close().await.commands_ended(), [""; 0]);
        resume = driven.resume();

        assert!(driven.seen.abilities().tools && looms.approvals().is_empty(), "{looms:#?}");
        assert_eq!(looms.results()[0].output, format!("Saved: {text}"));
        assert_eq!(users_note.exists(), !read_only);
    }
}

/// A black PNG of 64 by 64 pixels. Grok drops smaller ones.
const SQUARE: &[u8] = b"\x89PNG\x0d\x0a\x1a\x0a\0\0\0\x0dIHDR\0\0\0\x40\0\0\0\x40\x01\0\0\0\0\x82\x12L\
    s\0\0\0\x0fIDATx\xdac\x60\x18\x05\xa3\x80\x7c\0\0\x02\x40\0\x01\xe0M\x1dD\0\0\0\0IEND\xaeB\x60\x82";

async fn images_go_with_the_text_or_alone(agent: Agent) {
    let sandbox = Sandbox::new();
    let image = Image { media_type: "image/png".into(), bytes: SQUARE.into() };
    let mut driven = Driven::start(&sandbox, agent).await;
    let abilities = driven.seen.abilities();
    assert_eq!((abilities.images, abilities.steering), (true, agent == Agent::Grok));

    for (earlier, text) in ["What is this?", ""].into_iter().enumerate() {
        let reports = driven.run(Turn { images: vec![image.clone()], ..turn(text) }).await;

        assert_eq!(reports.deliveries(), [Delivery::Accepted, Delivery::Retained]);
        let request = sandbox.model().last_request();
        assert_eq!(request.body.to_string().matches(&image.base64()).count(), earlier + 1);
        assert!(request.text().contains(text));
    }
}
