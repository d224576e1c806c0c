//! Taking one candidate's work.

use super::*;

#[test]
fn a_pick_merges_with_later_work_reports_a_conflict_and_can_be_undone() {
    let loom = repository();
    compare(&loom, &[&format!("shell perl -pi -e s/1/{ME}/ file; touch new")]);
    shell(&loom, "perl -pi -e s/1/mine/ file");

    refused(&loom, &["compare", "pick", "a"], "the work of a conflicts with later changes to file");
    assert_eq!(shell(&loom, "ls; head -n 1 file"), "file\nmine\n");

    shell(&loom, "git checkout -q file; perl -pi -e s/9/mine/ file");
    pick(&loom, &["a"]);
    assert_eq!(shell(&loom, "ls; xargs < file"), "file\nnew\na 2 3 4 5 6 7 8 mine\n");
    refused(&loom, &["compare", "pick", "a"], "already picked");
    refused(&loom, &["compare", "pick", "b"], "conflicts");

    loom.ok(&["undo"]);
    assert_eq!(shell(&loom, "ls; xargs < file"), "file\n1 2 3 4 5 6 7 8 mine\n");
    loom.ok(&["compare", "discard"]);
    pick(&loom, &["b"]);
    assert_eq!(shell(&loom, "xargs < file"), "b 2 3 4 5 6 7 8 mine\n");
}

#[test]
fn a_correction_is_recorded_for_each_run_and_stale_work_is_not_taken_unasked() {
    let loom = repository();
    let comparison =
        compare(&loom, &["--detach", "shell until [ -e $HOME/go ]; do sleep 0.01; done"]);
    let first = comparison.candidates[0].chat.to_string();
    let stale = || show(&loom).candidates.iter().map(|it| it.missed.len()).collect::<Vec<_>>();
    refused(&loom, &["compare", "pick", "a"], "a has not finished");

    loom.send("a", "Use tabs.");
    let correction = id_of(&loom, "Use tabs.");
    loom.write(loom.home().join("go"), "");
    assert_has(
        &loom.ok(&["compare", "show", "-f"]),
        &format!("stale: it was not sent your later #{correction}"),
    );
    refused(&loom, &["compare", "pick", "a"], "is stale");

    loom.ok(&["send", "--chat", &first, "Use tabs."]);
    assert_eq!(stale(), [0, 1]);
    loom.ok(&["send", "--chat", &first, "And no globals."]);
    assert_eq!(stale(), [0, 2]);
    loom.ok(&["compare", "tell", "Add a test."]);
    assert_eq!(stale(), [0, 2]);
    loom.ok(&["pin", "Never push."]);
    assert_eq!(stale(), [1, 3]);

    pick(&loom, &["a", "--stale"]);
    assert_eq!(
        messages(&loom.events(), Role::User)[1..],
        ["Use tabs.", "Add a test.", "And no globals."]
    );
}

#[test]
fn a_pick_brings_the_pins_that_only_its_candidate_had() {
    let loom = repository();
    let chat = compare(&loom, &["say hello"]).candidates[0].chat.to_string();
    loom.ok(&["--chat", &chat, "pin", "Never use tabs."]);

    pick(&loom, &["a"]);

    assert_count(&loom.ok(&["pin"]), "Never use tabs.", 1);
}
