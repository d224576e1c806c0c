//! Approvals and questions, settled from another command.

use loompad_protocol::{Body, Outcome, Role, Settlement};
use loompad_testkit::{Agent, Loom, Reply};

use crate::support::*;

fn deploy(loom: &Loom) -> Reply {
    loom.install_script("deploy", "#!/bin/sh\necho done >> ../deployed\n");
    Reply::shell_with_approval("deploy")
}

fn settlements(loom: &Loom) -> Vec<Settlement> {
    let all = loom.events().into_iter().filter_map(|event| match event.body {
        Body::AskSettled { settlement, .. } => Some(settlement),
        _ => None,
    });
    all.collect()
}

on_each_agent! {
    an_approval_waits_for_the_user_and_can_cover_the_chat,
    a_denial_and_its_reason_reach_the_next_agent,
    an_answer_reaches_the_model,
    an_agents_shell_cannot_approve_or_speak_as_the_user,
    read_only_mode_changes_nothing,
}

fn an_approval_waits_for_the_user_and_can_cover_the_chat(agent: Agent) {
    let loom = loom();
    loom.model().script([deploy(&loom), deploy(&loom), Reply::text("Deployed twice.")]);

    let asked = loom.run(&["send", "-a", agent.name(), "Deploy."]);
    assert_eq!(asked.code, Some(3), "{asked}");
    assert_has(&asked.err, "loom approve");
    assert_eq!(loom.read("../deployed"), None);

    assert_eq!(loom.ok(&["approve", "--for-chat", "--follow"]), "Deployed twice.\n");
    assert_eq!(loom.read("../deployed").unwrap(), "done\ndone\n");
    assert_eq!(settlements(&loom).last(), Some(&Settlement::Grant));
}

fn a_denial_and_its_reason_reach_the_next_agent(agent: Agent) {
    let loom = scripted(&["next"]);
    loom.model().script([deploy(&loom)]);
    let request = loom.detach(&["-a", agent.name(), "Deploy."]);
    loom.wait_for(&request, is_approval);

    loom.ok(&["deny", "--reason", "Never on a Friday."]);

    loom.outcome(&request);
    assert_eq!(loom.read("../deployed"), None);
    assert_has(&loom.send("next", "echo"), "Never on a Friday.");
}

fn an_answer_reaches_the_model(agent: Agent) {
    let loom = loom();
    loom.model().script([Reply::question("Which bird?", &["Heron", "Crane"])]);
    assert_eq!(loom.run(&["send", "-a", agent.name(), "Pick one."]).code, Some(3));

    loom.ok(&["answer", "--follow", "A kingfisher"]);

    assert_has(&seen(&loom), "A kingfisher");
    assert_eq!(loom.activity().waiting, []);
}

fn an_agents_shell_cannot_approve_or_speak_as_the_user(agent: Agent) {
    let loom = scripted(&["asker"]);
    let asking = loom.detach(&["-a", "asker", "ask"]);
    let ask = loom.wait_for(&asking, is_approval).id.to_string();
    let project = loom.project().display().to_string();
    let attempts = format!("cd '{project}'; loom approve {ask}; loom send forged; echo tried");
    loom.model().script([Reply::shell(attempts)]);

    loom.repository("other");
    loom.run_in("../other", &["send", "-a", agent.name(), "--mode", "full", "Try."]).ok();

    let results = loom.model().last_request().tool_results().concat();
    assert_count(&results, "an agent that Loom runs cannot use Loom as the user", 2);
    assert_eq!(loom.activity().waiting.len(), 1);
    assert_eq!(messages(&loom.events(), Role::User), ["ask"]);
}

fn read_only_mode_changes_nothing(agent: Agent) {
    let loom = loom();
    let write = Reply::write_file(loom.project().join("written"), "x\n");
    loom.model().script([write, Reply::shell_with_approval("touch touched")]);

    loom.ok(&["send", "-a", agent.name(), "--mode", "read-only", "Look."]);

    assert_eq!(loom.model().last_request().tool_results().len(), 2, "both should have been tried");
    assert_eq!(loom.project().read_dir().unwrap().count(), 1, "only .git should be there");
    assert_eq!(loom.activity().baton, None);
}

#[test]
fn full_mode_approves_and_logs_it() {
    let loom = scripted(&["a"]);
    assert_eq!(loom.ok(&["send", "-a", "a", "--mode", "full", "ask"]), "yes\n");
    assert_eq!(settlements(&loom), [Settlement::FullMode]);
}

#[test]
fn an_approval_of_an_unknown_kind_is_shown_and_the_first_answer_wins() {
    let loom = scripted(&["a"]);
    let request = loom.detach(&["-a", "a", "ask"]);
    let ask = loom.wait_for(&request, is_approval).id.to_string();
    assert_has(&loom.ok(&["status"]), "Teleport");

    let replies = [["approve", &ask], ["deny", &ask]].map(|it| loom.cli(&it).spawn().unwrap());
    let [approved, denied] = replies.map(|reply| loom.finish(reply));

    assert_eq!(loom.outcome(&request), Outcome::Completed);
    let (winner, loser) = if approved.code == Some(0) { ("yes", denied) } else { ("no", approved) };
    assert_has(&loser.err, "already answered");
    assert_eq!(messages(&loom.events(), Role::Assistant), [winner]);
    assert_eq!(settlements(&loom).len(), 1);
}

#[test]
fn an_approval_does_not_outlive_its_run() {
    let endings: [fn(&Loom); 3] =
        [|loom| drop(loom.ok(&["interrupt"])), |loom| drop(loom.ok(&["down"])), Loom::kill_daemon];
    for end in endings {
        let loom = loom();
        loom.model().script([deploy(&loom)]);
        let request = loom.detach(&["-a", "claude", "Deploy."]);
        let ask = loom.wait_for(&request, is_approval).id.to_string();

        end(&loom);

        assert_has(&loom.run(&["approve", &ask]).err, "has expired");
        assert_eq!(settlements(&loom), [Settlement::Expired]);
        assert_eq!(loom.read("../deployed"), None);
    }
}

#[test]
fn an_approval_can_be_answered_while_the_config_is_broken() {
    let loom = scripted(&["a"]);
    let asked =
        loom.run(&["send", "-a", "a", "shell mkdir .loom; echo port=1 > .loom/config.toml\nask"]);
    assert_eq!(asked.code, Some(3), "{asked}");
    assert_has(&loom.ok(&["status"]), "cannot set port");
    assert_eq!(loom.ok(&["approve", "--follow"]), "yes\n");
}

#[test]
fn a_turn_that_leaves_a_question_open_is_not_announced_as_finished() {
    let loom = scripted(&["a"]);
    let alerts = record_alerts(&loom);
    loom.model().script([Reply::question("Which bird?", &["Heron", "Crane"])]);

    assert_eq!(loom.run(&["send", "-a", "codex", "Pick a bird."]).code, Some(3));

    loom.run(&["send", "-a", "a", "exit 1"]);
    loompad_testkit::wait_until("the later alert arrives", || {
        alerts().contains(r#""alert":"failed""#)
    });
    assert_count(&alerts(), r#""alert":"needs_you""#, 1);
    assert_count(&alerts(), r#""alert":"finished""#, 0);
}
