//! `loom backup` and `loom restore`.

use loompad_protocol::{Outcome, Project, Restored, Role};
use loompad_testkit::Terminal;

use super::*;

#[test]
fn a_backup_taken_during_a_run_brings_back_history_files_snapshots_and_config() {
    let loom = scripted(&["a"]);
    let attached = loom.write("../notes.txt", "The osprey nests in May.");
    let script = format!("shell echo one > a.txt\nsay {}", "long ".repeat(3_000));
    loom.ok(&["send", "-a", "a", "--attach", attached.to_str().unwrap(), &script]);
    let run = loom.events().iter().find_map(|event| event.run).unwrap().to_string();
    let busy = occupy(&loom, "a", UNTIL_GO);
    let queued = loom.detach(&["shell echo ran >> ran.txt"]);
    let before = loom.events();

    loom.ok(&["backup", "../saved"]);

    loom.write("../go", "");
    assert_eq!([loom.outcome(&busy), loom.outcome(&queued)], [Outcome::Completed; 2]);
    lose_everything(&loom);
    // This registers the folder anew, under another id.
    loom.ok(&["status"]);
    assert_has(&loom.ok(&["restore", "../saved"]), "Restored your config.");

    assert_eq!(loom.events()[..before.len()], before);
    assert_eq!(loom.json::<Project>(&["project", "list"]).len(), 1);
    assert_has(&traces(&loom, "nests"), "notes.txt");
    loom.ok(&["undo", &run]);
    assert_eq!(loom.read("a.txt"), None);
    assert_has(&loom.send("a", "echo"), "echo one > a.txt");
    assert_eq!(loom.read("ran.txt").unwrap(), "ran\n");
    loom.ok(&["doctor"]);
}

#[test]
fn a_restore_loses_nothing_unasked_and_reuses_no_id() {
    let loom = scripted(&["a"]);
    loom.send("a", "say early");
    loom.ok(&["backup", "../saved"]);
    loom.send("a", "shell echo marzipan > sweet.txt\nsay late");
    fs::remove_file(loom.project().join("sweet.txt")).unwrap();
    let before = loom.events();

    let unsure = loom.run(&["restore", "../saved", "--json"]);
    assert_eq!(unsure.code, Some(3));
    assert!(matches!(serde_json::from_str(&unsure.out).unwrap(), Restored::Unsure { .. }));
    let mut terminal = Terminal::run(&loom, &["restore", "../saved"]);
    terminal.wait_for("that the backup lacks");
    terminal.wait_for("[y/N]");
    terminal.press("\r");
    terminal.wait_for("Nothing was changed.");
    assert_eq!(loom.events(), before);

    loom.ok(&["restore", "../saved", "--replace"]);

    assert_eq!(messages(&loom.events(), Role::Assistant), ["early"]);
    assert_eq!(traces(&loom, "marzipan"), "");
    assert!(loom.detach(&["say next"]).message > before.last().unwrap().id);
}

#[test]
fn a_bad_backup_or_place_for_one_is_refused() {
    let loom = scripted(&["a"]);
    loom.send("a", &format!("say {}", "long ".repeat(3_000)));
    loom.ok(&["backup", "../saved"]);

    refused(&loom, &["backup", "../saved"], "not empty");
    refused(&loom, &["backup", "../loom/copy"], "outside LOOM_HOME");
    refused(&loom, &["restore", "."], "not a whole backup");
    refused(&loom, &["restore", "../saved", "--project", "x"], "has no project x");
    shell(&loom, "for file in ../saved/projects/*/artifacts/*; do echo >> $file; done");
    refused(&loom, &["restore", "../saved"], "has changed");
    shell(&loom, r#"sed -i.old 's/"loom_backup": 1/"loom_backup": 2/' ../saved/backup.json"#);
    refused(&loom, &["restore", "../saved"], "Upgrade Loom");
    loom.ok(&["doctor"]);
}
