//! What reaches the real agents' models on a route.

use loompad_protocol::{Body, Chat, Hit, Role, RouteState};
use loompad_testkit::{Agent, Failure, Gate, Reply, Request};
use serde_json::json;

use super::*;

const PLAN: &str = "Put the greeting in greeting.txt, and spell it the Danish way.";
const FAULT: &str = "The greeting lacks its exclamation mark.";

on_each_agent!(ship_works_with_one_agent, a_question_pauses_the_route_and_the_answer_resumes_it);

fn verdict(text: &str, verdict: &str) -> Reply {
    Reply::text(text).copying_the_line_that_ends(format!(": {verdict}"))
}

/// What the agent was sent for the turn, without what its session had before.
fn prompt(request: &Request) -> String {
    let blocks = request.user_blocks().into_iter();
    blocks.rev().find(|block| block.contains("## Your step")).unwrap().to_owned()
}

#[test]
fn three_agents_plan_execute_reject_fix_and_approve_through_a_crash() {
    let loom = loom();
    for (agent, role) in [("claude", "planner"), ("codex", "executor"), ("opencode", "reviewer")] {
        loom.ok(&["config", "set", &format!("agents.{agent}.role"), role]);
    }
    let greeting = loom.project().join("greeting.txt");
    loom.model().script([
        Reply::text(PLAN),
        Reply::write_file(&greeting, "hej\n"),
        Reply::text("I wrote the greeting."),
        verdict(FAULT, "revise"),
        Reply::text("Never heard.").held_by(&Gate::new()),
        Reply::edit_file(&greeting, "hej", "hej!"),
        Reply::text("I added the mark."),
        verdict("That is right now.", "approve"),
    ]);
    let task = "Greet the visitor.";
    start(&loom, &["ship", task]);
    loom.model().wait_for_request(4);

    loom.kill_daemon();

    assert_ends(
        &loom,
        RouteState::Done,
        &[
            "planner claude Done",
            "executor codex Done",
            "reviewer opencode Rejected",
            "executor codex Cut",
            "executor codex Done",
            "reviewer opencode Accepted",
        ],
    );
    assert_eq!(loom.read("greeting.txt").unwrap(), "hej!\n");
    let requests = loom.model().requests();
    assert_eq!(requests.len(), 8);
    for (index, earlier) in [
        (0, &[task][..]),
        (1, &[task, PLAN]),
        (3, &[task, PLAN, "I wrote the greeting.", "> +hej\n"]),
        (5, &[task, PLAN, FAULT, "did not finish"]),
        (7, &[task, PLAN, FAULT, "I added the mark.", "> +hej!\n"]),
    ] {
        earlier.iter().for_each(|text| assert_has(&requests[index].text(), text));
    }
    assert!(!requests[0].tools.contains(&"Write".to_owned()), "the planner is read-only");

    assert_eq!(messages(&loom.events(), Role::User), [task]);
    assert_eq!(loom.json::<Chat>(&["chat", "list"])[0].title, task);
    assert_eq!(loom.json::<Hit>(&["search", "Taste"]), []);
    loom.ok(&["chat", "fork"]);
    for view in ["context", "ledger"] {
        assert_count(&loom.ok(&[view]), "change no files", 0);
        assert_count(&loom.ok(&[view]), task, 1);
    }
}

fn ship_works_with_one_agent(agent: Agent) {
    let loom = loom();
    for other in ["claude", "codex", "opencode", "gemini", "grok"] {
        if other != agent.name() {
            loom.ok(&["config", "set", &format!("agents.{other}.command"), r#"["absent"]"#]);
        }
    }
    let write = |name| Reply::write_file(loom.project().join(name), "hej\n");
    loom.model().script([Reply::text(PLAN), write("greeting.txt"), Reply::text("Written.")]);
    loom.model().script([write("meddling.txt"), verdict("Fine.", "approve")]);

    let ran = loom.run(&["route", "ship", "Greet the visitor."]);

    assert_has(&ran.err, &format!("route done · {agent} approved"));
    assert_has(&ran.ok(), PLAN);
    assert!(loom.model().requests().iter().all(|request| request.agent == agent));
    assert_eq!(
        [loom.read("greeting.txt"), loom.read("meddling.txt")],
        [Some("hej\n".into()), None]
    );
}

#[test]
fn each_step_has_the_earlier_results_and_its_own_settings_however_tight_the_packet() {
    let loom = loom();
    let steps = r#"["planner:codex", { role = "executor", agent = "claude", model = "haiku", instruction = "Use tabs." }, "reviewer:opencode"]"#;
    loom.ok(&["config", "set", "routes.own.steps", steps]);
    loom.ok(&["config", "set", "packet.ceiling", "400"]);
    let plan: String = (0..200).map(|n| format!("{n}. Rename widget {n}.\n")).collect();
    let write = Reply::write_file(loom.project().join("widgets.txt"), "gadget\n");
    loom.model().script([Reply::text(&plan), write, Reply::text("All renamed.")]);
    loom.model().script([verdict("Fine.", "approve")]);

    loom.ok(&["route", "own", "Rename the widgets."]);

    let requests = loom.model().requests();
    let quoted = plan.lines().map(|line| format!("> {line}\n")).collect::<String>();
    assert_has(&prompt(&requests[1]), &quoted);
    assert_has(&prompt(&requests[1]), "| Use tabs.");
    assert_has(&requests[1].model, "haiku");
    for text in [&quoted, "All renamed.", "> +gadget"] {
        assert_has(&prompt(&requests[3]), text);
    }
    assert_count(&requests[3].text(), "Use tabs.", 0);
    loom.send(Agent::Claude, "Thanks.");
    assert_count(&loom.model().last_request().model, "haiku", 0);
}

#[test]
fn a_routes_instruction_is_no_evidence_for_a_memory() {
    let loom = loom();
    loom.ok(&["config", "set", "roles.executor.instruction", "Never use the vendor folder."]);
    let remember = |text: &str| {
        Reply::mcp(
            "loom",
            "remember",
            json!({ "kind": "constraint", "text": text, "evidence": text }),
        )
    };
    loom.model().script(["Never use the vendor folder.", "Always indent with tabs."].map(remember));

    loom.ok(&["route", "executor:claude", "Always indent with tabs."]);

    let memories = loom.ok(&["memory", "list"]);
    assert_has(&memories, "Always indent with tabs.");
    assert_count(&memories, "vendor", 0);
}

fn a_question_pauses_the_route_and_the_answer_resumes_it(agent: Agent) {
    let loom = scripted(&["next"]);
    loom.model().script([Reply::question("Which bird?", &["Heron", "Crane"])]);

    let asked = loom.run(&["route", &format!("planner:{agent},next"), "echo"]);

    assert_eq!(asked.code, Some(3), "{asked}");
    assert_has(&asked.err, "Which bird?");
    assert_eq!(route(&loom).hops.len(), 1);
    loom.ok(&["answer", "A kingfisher"]);
    assert_eq!(at_rest(&loom).state, RouteState::Done);
    assert_has(&seen(&loom), "A kingfisher");
    assert_has(messages(&loom.events(), Role::Assistant).last().unwrap(), "A kingfisher");
}

#[test]
fn an_approval_pauses_the_route_and_whoever_gives_it_can_follow_on() {
    let loom = scripted(&["next"]);
    loom.install_script("deploy", "#!/bin/sh\n");
    loom.model().script([Reply::shell_with_approval("deploy"), Reply::text("Deployed.")]);
    assert_eq!(loom.run(&["route", "claude,next", "say second"]).code, Some(3));
    assert_has(&loom.ok(&["route", "status"]), "loom approve");

    assert_eq!(loom.ok(&["approve", "--follow"]), "Deployed.\nsecond\n");
}

#[test]
fn a_fallback_takes_over_a_step_with_its_instruction_and_mode() {
    let loom = loom();
    loom.model().script([Reply::failure_once(Failure::UsageLimit), verdict("Fine.", "approve")]);

    // The first cannot be kept read-only.
    loom.add_scripted("a", &[]);
    let fallbacks = ["--fallback", "a", "--fallback", "claude"];
    let ran = loom.run(&[&["route", "reviewer:codex", "Look it over."][..], &fallbacks].concat());

    assert_has(&ran.err, "falling back to claude");
    ran.ok();
    assert_eq!(hops(&route(&loom)), ["reviewer claude Accepted"]);
    assert!(!loom.model().last_request().tools.contains(&"Write".to_owned()));
}

#[test]
fn the_helper_picks_the_steps_of_auto_and_the_rules_stand_in_for_it() {
    let loom = with_crew(&["a"]);
    for role in ["planner", "executor", "reviewer", "translator"] {
        loom.ok(&["config", "set", &format!("roles.{role}.agent"), "a"]);
    }
    loom.ok(&["config", "set", "helper.jobs", r#"["route"]"#]);
    loom.ok(&["helper", "on", "claude"]);
    loom.write("../translator.sh", "echo hej > greeting.txt; echo It is in Danish now.");
    loom.write("../reviewer.sh", "[ $turn = 1 ] && verdict revise || verdict approve");
    let choose = |next| Reply::text(json!({ "next": next, "reason": "It fits." }).to_string());
    loom.model().script_helper(["translator", "reviewer", "done", "reviewer"].map(choose));

    loom.ok(&["route", "auto", TASK]);

    let route = route(&loom);
    let reasons: Vec<_> = route.hops.iter().map(|hop| hop.reason.as_str()).collect();
    assert_eq!(
        hops(&route),
        ["translator a Done", "reviewer a Rejected", "translator a Done", "reviewer a Accepted"]
    );
    assert_eq!(reasons[0], "the helper: It fits.");
    assert_has(reasons[2], "a asked for changes (by rule, since the helper did not choose");
    assert_has(&loom.model().side_requests()[1].text(), "It is in Danish now.");
}

#[test]
fn a_crash_while_the_helper_chooses_leaves_it_to_the_rules() {
    let loom = loom();
    loom.ok(&["config", "set", "helper.jobs", r#"["route"]"#]);
    loom.ok(&["helper", "on", "claude"]);
    loom.model().script_helper([Reply::text("Never heard.").held_by(&Gate::new())]);
    let started = start(&loom, &["auto", "--limit", "1", "Say hello."]);
    wait_for(&loom, &started, |body| matches!(body, Body::HelperCalled { .. }));

    loom.kill_daemon();

    assert_ends(&loom, RouteState::Done, &["executor codex Unchanged"]);
}
