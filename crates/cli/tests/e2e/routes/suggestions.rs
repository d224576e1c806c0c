//! Loom proposes, and the user hands off.

use loompad_protocol::{Milestone, StepStatus};
use loompad_testkit::Reply;

use super::*;

fn suggested(loom: &Loom) -> Option<(String, Milestone)> {
    loom.activity().suggestion.map(|it| (it.agent.0, it.after))
}

#[test]
fn a_plan_and_then_a_change_each_suggest_the_agent_with_the_next_role() {
    let loom = scripted(&["builder", "critic"]);
    loom.ok(&["config", "set", "agents.builder.role", "Implements plans"]);
    loom.ok(&["config", "set", "agents.critic.role", "Reviews changes"]);
    loom.model().script([Reply::text("The plan is complete. Shall I hand it over?")]);
    loom.send("codex", "Think about it.");
    assert_eq!(suggested(&loom), None, "words are no signal");

    loom.model().script([Reply::plan(&[("Write it", StepStatus::Pending)])]);
    let planned = loom.run(&["send", "Plan it."]);

    assert_has(&planned.err, "To have builder carry it out: `loom handoff builder`");
    assert_eq!(loom.activity().next, Some("codex".into()), "only the user hands off");
    loom.ok(&["handoff", "builder"]);
    assert_eq!(suggested(&loom), None);
    loom.ok(&["send", "shell touch made"]);
    loom.kill_daemon();
    assert_eq!(suggested(&loom), Some(("critic".into(), Milestone::Implementation)));
    assert_has(&loom.ok(&["status"]), "`loom handoff critic`");
    loom.ok(&["send", "say Nothing more."]);
    assert_eq!(suggested(&loom), None);
}

#[test]
fn a_limit_suggests_another_agent_with_the_same_role() {
    let loom = scripted(&["a", "b"]);
    for agent in ["a", "b"] {
        loom.ok(&["config", "set", &format!("agents.{agent}.role"), "executor"]);
    }

    let limited = loom.run(&["send", "-a", "a", "limit 3600"]);

    assert_has(&limited.err, "`loom retry -a b`");
    assert_eq!(suggested(&loom), Some(("b".into(), Milestone::Limit)));
}
