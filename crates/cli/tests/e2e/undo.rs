//! `loom diff` and `loom undo`.

use std::fs::{self, File};

use loompad_protocol::{Body, Diff, Undone};
use loompad_testkit::{Agent, Gate, Loom, Reply, Terminal};

use crate::support::*;

const POEM: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n";

fn last_run(loom: &Loom) -> String {
    loom.json::<Diff>(&["diff"])[0].of.to_string()
}

fn undo(loom: &Loom, arguments: &[&str]) -> String {
    match loom.json(&[&["undo"], arguments].concat()).remove(0) {
        Undone::Done { id, .. } => id.to_string(),
        unsure @ Undone::Unsure(_) => panic!("{unsure:?}"),
    }
}

on_each_agent!(edits_and_commands_are_undone_and_the_agent_is_told);

fn edits_and_commands_are_undone_and_the_agent_is_told(agent: Agent) {
    let loom = loom();
    loom.write("old.txt", "old\n");
    loom.install_script("generate", "#!/bin/sh\nmkdir out; echo made > out/made.txt; rm old.txt\n");
    let write = Reply::write_file(loom.project().join("new.txt"), "new\n");
    loom.model().script([write, Reply::shell("generate")]);
    let ran = loom.run(&["send", "-a", agent.name(), "--mode", "full", "Change things."]);
    assert_has(&ran.err, "3 files changed · new.txt, old.txt, out/made.txt");

    loom.write("../run.patch", loom.ok(&["diff"]));
    shell(&loom, "git apply --reverse --check ../run.patch");
    loom.ok(&["undo"]);

    assert_eq!(shell(&loom, "ls; cat old.txt"), "old.txt\nold\n");
    loom.send(agent, "What now?");
    for news in ["were undone, at the user's wish", "out/made.txt"] {
        assert_has(&told(&loom), news);
    }
}

#[test]
fn undo_takes_only_that_turn_refuses_a_conflict_and_can_be_undone() {
    let loom = scripted(&["a", "b"]);
    loom.write("poem", POEM);
    loom.send("a", "shell perl -pi -e s/one/ONE/ poem; echo a > a.txt");
    let first = last_run(&loom);
    loom.ok(&["chat", "new"]);
    loom.send("b", "shell perl -pi -e s/five/FIVE/ poem; echo b > b.txt");
    let second = last_run(&loom);
    shell(&loom, "perl -pi -e s/nine/NINE/ poem");
    let poem = || {
        loom.read("poem")
            .unwrap()
            .lines()
            .filter(|it| it.starts_with(char::is_uppercase))
            .collect::<String>()
    };

    let undone = undo(&loom, &[&first]);
    assert_eq!((poem(), shell(&loom, "ls")), ("FIVENINE".into(), "b.txt\npoem\n".into()));
    assert_has(&loom.run(&["undo", &first]).err, &format!("`loom undo {undone}`"));
    let redone = undo(&loom, &[&undone]);
    let log = loom.ok(&["log", "--all-chats"]);
    assert_has(&log, &format!("undo {undone} reverted {first} in"));
    assert_has(&log, &format!("undo {redone} reverted {undone} in"));
    assert_eq!((poem(), loom.read("a.txt").unwrap()), ("ONEFIVENINE".into(), "a\n".into()));

    shell(&loom, "perl -pi -e s/FIVE/CINQ/ poem");
    let refused = loom.run(&["undo", &second]);
    assert_eq!(refused.code, Some(1));
    assert_has(&refused.err, "later work is in the way in poem");
    assert_eq!((poem(), loom.read("b.txt").unwrap()), ("ONECINQNINE".into(), "b\n".into()));
}

/// The user saves `mine.txt` while the model thinks, and then the agent writes `theirs.txt`.
fn run_beside_the_user(loom: &Loom) {
    let thinking = Gate::new();
    let write = Reply::write_file(loom.project().join("theirs.txt"), "theirs\n");
    loom.model().script([write.held_by(&thinking)]);
    let request = loom.detach(&["-a", "claude", "Write."]);
    loom.model().wait_for_request(0);
    assert_has(&loom.run(&["undo"]).err, "claude is at work in this tree");
    loom.write("mine.txt", "my own line\n");
    assert_has(&loom.ok(&["diff"]), "+my own line");
    thinking.release();
    loom.outcome(&request);
}

#[test]
fn a_change_that_may_be_the_users_is_shown_and_asked_about() {
    let loom = loom();
    run_beside_the_user(&loom);

    let asked = loom.run(&["undo"]);
    assert_eq!(asked.code, Some(3));
    assert_has(&asked.err, "+my own line");
    assert_count(&asked.err, "theirs", 0);
    assert_eq!(shell(&loom, "ls"), "mine.txt\ntheirs.txt\n");

    let mut terminal = Terminal::run(&loom, &["undo"]);
    terminal.wait_for("q quit ›");
    terminal.press("k\r");
    assert_eq!(terminal.exit_code(), 0);
    assert_eq!(shell(&loom, "ls"), "mine.txt\n");
    undo(&loom, &["--yes"]);
    assert_eq!(shell(&loom, "ls"), "");
}

#[test]
fn so_is_the_users_edit_of_a_file_that_the_agent_then_reads_or_edits() {
    let loom = loom();
    let [read, edited] = ["read.txt", "edited.txt"].map(|name| loom.write(name, POEM));
    let thinking = Gate::new();
    loom.model().script([
        Reply::shell("cat read.txt edited.txt").held_by(&thinking),
        Reply::edit_file(&edited, "one", "ONE"),
    ]);
    let request = loom.detach(&["-a", "codex", "Edit."]);
    loom.model().wait_for_request(0);
    [read, edited].iter().for_each(|file| drop(loom.write(file, format!("{POEM}mine\n"))));
    thinking.release();
    loom.outcome(&request);

    let files = loom.json::<Diff>(&["diff"]).remove(0).files;
    assert_eq!(files.iter().map(|file| file.unexplained).collect::<Vec<_>>(), [true, true]);
    assert!(loom.read("edited.txt").unwrap().starts_with("ONE"));
}

#[test]
fn what_changed_outside_loom_reaches_even_an_agent_that_is_up_to_date() {
    let loom = scripted(&["a"]);
    loom.send("a", "say hi");
    loom.write("by-hand.txt", "x\n");
    assert_has(&loom.send("a", "echo"), "by-hand.txt");
    assert_count(&loom.send("a", "echo"), "by-hand.txt", 0);
    assert_has(&loom.run(&["undo"]).err, "changed no files");
}

#[test]
fn what_snapshots_cannot_hold_is_named() {
    let loom = loom();
    loom.write(".gitignore", "local.env\n");
    File::create(loom.project().join("huge.bin")).unwrap().set_len(2 << 30).unwrap();
    loom.model().script([Reply::write_file(loom.project().join("local.env"), "A=1\n")]);

    let ran = loom.run(&["send", "-a", "claude", "Write."]);

    assert_has(&ran.err, "undo cannot restore: huge.bin");
    assert_has(&ran.err, "local.env was changed, and cannot be undone");
    assert_has(&loom.run(&["undo"]).err, "Snapshots do not hold local.env");
    assert!(
        shell(&loom, r#"du -sk "$LOOM_HOME" | cut -f1"#).trim().parse::<u32>().unwrap() < 10_000
    );
}

#[test]
fn a_failed_snapshot_gives_a_notice_and_the_turn_runs() {
    let loom = scripted(&["a"]);
    loom.ok(&["chat", "new"]);
    fs::write(project_folder(&loom).join("snapshots"), "in the way").unwrap();

    let ran = loom.run(&["send", "-a", "a", "say fine"]);

    assert_has(&ran.err, "This run has no diff or undo");
    assert_eq!(ran.ok(), "fine\n");
    assert_has(&loom.run(&["diff"]).err, "has no snapshot");
}

#[test]
fn a_run_whose_second_snapshot_fails_is_not_said_to_have_changed_nothing() {
    let loom = scripted(&["a"]);
    loom.repository("old");
    loom.run_in("../old", &["send", "-a", "a", "shell touch made; mv ../old ../new"]).ok();
    assert_has(&loom.run_in("../new", &["diff"]).err, "has no snapshot");
}

#[test]
fn a_plain_folder_has_undo_and_gets_no_repository() {
    let loom = scripted(&["a"]);
    loom.write("../plain/note", "before\n");
    loom.run_in("../plain", &["send", "-a", "a", "shell echo after > note"]).ok();
    loom.run_in("../plain", &["undo"]).ok();
    assert_eq!(shell(&loom, "ls -A ../plain; cat ../plain/note"), "note\nbefore\n");
}

#[test]
fn no_commit_fails_while_loom_looks_and_the_repository_is_left_alone() {
    let loom = scripted(&["a"]);
    let commits =
        "shell set -e; for n in $(seq 40); do echo $n > n; git add n; git commit -qm $n; done";
    let request = occupy(&loom, "a", commits);
    while !loom.activity().running.is_empty() {
        loom.ok(&["diff"]);
    }
    let result = loom.wait_for(&request, |body| matches!(body, Body::ToolResult(_)));
    assert_eq!(shell(&loom, "git rev-list --count HEAD"), "40\n", "{result:?}");

    let repository = || shell(&loom, "find .git -type f | sort | xargs cksum");
    let before = repository();
    loom.send("a", "shell echo more > n");
    loom.ok(&["undo"]);
    assert_eq!(repository(), before);
}

#[test]
fn a_read_only_run_passes_the_writer_and_is_labelled_if_the_tree_changed() {
    let loom = scripted(&["a"]);
    let writer = occupy(&loom, "a", &format!("{UNTIL_GO}; echo x > moved.txt"));
    let thinking = Gate::new();
    loom.model().script([Reply::text("Seen.").held_by(&thinking)]);
    loom.ok(&["chat", "new"]);
    let reader =
        loom.cli(&["send", "-a", "claude", "--mode", "read-only", "Look."]).spawn().unwrap();
    loom.model().wait_for_request(0);

    loom.write("../go", "");
    loom.outcome(&writer);
    thinking.release();

    assert_has(&loom.finish(reader).err, "The tree changed while this read-only run looked at it.");
    assert_has(&loom.run(&["undo"]).err, "changed no files");
}
