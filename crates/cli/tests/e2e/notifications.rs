//! Telling a user who is away.

use loompad_client::Home;
use loompad_testkit::{Loom, PATIENCE, wait_until};
use serde_json::Value;

use crate::support::*;

/// Each alert once, in this order. Each waits until `count` shows that the last has arrived.
fn cause_each_alert(loom: &Loom, count: impl Fn() -> usize) {
    loom.ok(&["chat", "new", "<b>$(title)</b>"]);
    let steps: [&[&str]; 4] =
        [&["send", "-a", "a", "ask"], &["approve"], &["send", "exit 1"], &["send", "limit 600"]];
    for (step, alerts) in steps.into_iter().zip(1..) {
        loom.run(step);
        wait_until("the alert arrives", || count() == alerts);
    }
}

fn lines(loom: &Loom) -> Vec<String> {
    loom.read("../alerts").unwrap_or_default().lines().map(str::to_owned).collect()
}

#[test]
fn the_notify_command_gets_each_event_as_json() {
    let loom = scripted(&["a"]);
    let alerts = record_alerts(&loom);

    cause_each_alert(&loom, || alerts().lines().count());

    let alerts: Vec<Value> = alerts().lines().map(|line| line.parse().unwrap()).collect();
    let kinds = alerts
        .iter()
        .map(|it| [&it["alert"], &it["kind"]].map(|it| it.as_str().unwrap()).join(" "));
    assert_eq!(
        kinds.collect::<Vec<_>>(),
        ["needs_you approval_asked", "finished run_ended", "failed run_ended", "limited run_ended"]
    );
    assert_eq!(alerts[0]["tree"], loom.project().to_str().unwrap());
}

#[cfg(target_os = "linux")]
#[test]
fn the_desktop_is_told_in_words_that_stay_text() {
    let loom = scripted(&["a"]);
    loom.install_script(
        "notify-send",
        &format!("#!/bin/sh\necho \"$3: $4\" >> '{}/alerts'\n", loom.root().display()),
    );

    cause_each_alert(&loom, || lines(&loom).len());

    let shown = lines(&loom);
    assert_eq!(shown[1], "a finished in project: &lt;b&gt;$(title)&lt;/b&gt;");
    let headings: Vec<_> = shown.iter().map(|line| line.split_once(" in ").unwrap().0).collect();
    assert_eq!(headings, ["a needs you", "a finished", "a failed", "a is limited"]);
}

#[test]
fn a_window_is_handed_what_the_desktop_would_show() {
    let loom = scripted(&["a"]);
    let client = Home::new(&loom.loom_home()).unwrap().client();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut alerts = runtime.block_on(client.desktop_alerts()).unwrap();

    loom.ok(&["config", "set", "notify.desktop", "false"]);
    loom.send("a", "unheard");
    loom.ok(&["config", "unset", "notify.desktop"]);
    loom.run(&["send", "exit 1"]);

    let next = runtime.block_on(async { tokio::time::timeout(PATIENCE, alerts.next()).await });
    assert_eq!(next.unwrap().unwrap().title, "a failed in project");
}
