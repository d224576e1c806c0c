//! The version that is tested, and what a later one might send.

use loompad_agents::Ending;
use loompad_testkit::{Agent, Reply, Sandbox};
use serde_json::json;

use crate::harness::{Driven, adapter, launch_of};

on_each_agent! {
    the_pinned_version_is_the_tested_one,
    an_unknown_event_is_kept_once_and_changes_nothing,
}

async fn the_pinned_version_is_the_tested_one(agent: Agent) {
    let sandbox = Sandbox::new();
    let mut program = tokio::process::Command::from(sandbox.command(sandbox.program(agent)));
    let printed = program.arg("--version").output().await.unwrap().stdout;
    let product = adapter(agent.name()).product().unwrap();

    assert_eq!(product.untested(&String::from_utf8_lossy(&printed)), None);
    let manual = include_str!("../../../../../docs/agents.md");
    assert!(product.tested.iter().all(|version| manual.contains(&format!("| {version} |"))));
}

/// It also shows that the agent itself sends nothing unknown in an ordinary turn.
async fn an_unknown_event_is_kept_once_and_changes_nothing(agent: Agent) {
    let event = match agent {
        Agent::Claude => json!({ "type": "system", "subtype": "hologram", "depth": 3 }),
        Agent::Codex => json!({ "method": "hologram", "params": { "depth": 3 } }),
        _ => {
            let update = json!({ "sessionUpdate": "hologram", "depth": 3 });
            json!({ "method": "session/update", "params": { "update": update } })
        }
    };
    let sandbox = Sandbox::new();
    let after_each_line = format!(
        "#!/bin/sh\n'{}' \"$@\" | while IFS= read -r line; do printf '%s\\n' \"$line\" '{event}'; done\n",
        sandbox.program(agent).display()
    );
    let launch = launch_of(&sandbox, &sandbox.install_script("newer", &after_each_line));
    sandbox.model().script([
        Reply::shell("echo marmalade").reasoning("Let me see."),
        Reply::write_file(sandbox.project().join("note.txt"), "kept\n"),
        Reply::text("All is well."),
    ]);
    let mut driven = Driven::start_with(&sandbox, agent.name(), launch).await;

    let reports = driven.say("Go on.").await;

    assert_eq!(driven.seen.unknown(), [("hologram", &event)]);
    assert_eq!((reports.ending(), &*reports.answer()), (&Ending::Completed, "All is well."));
    assert_eq!((reports.results().len(), reports.edits().len()), (2, 1));
    assert_eq!(reports.notices(), [""; 0]);
    assert!(sandbox.model().last_request().tool_results()[0].contains("marmalade"));
}
