//! What a snapshot holds, and what it skips.

use std::sync::atomic::{AtomicBool, Ordering};

use super::super::limits::{DEPTH, FILE_BYTES, MIB};
use super::*;

#[test]
fn equal_trees_have_equal_ids() {
    let script = "mkdir src; echo one > src/a; ln -s src/a link";
    let (mut one, mut other) = (Tree::new(script), Tree::new(script));
    let id = one.take();

    assert_eq!(other.take_settled(), id);
    assert_ne!(other.run("echo two > src/a")[1], id);
    other.restart();
    assert_eq!(other.run("echo one > src/a")[1], id);
}

#[test]
fn a_second_edit_of_the_same_size_and_time_is_seen() {
    let mut tree = Tree::new("git init -q; echo 0 > a; git add a; echo 1 > a; touch -r a ~/time");
    let edit = |digit| format!("echo {digit} > a; touch -r ~/time a");

    let settled = tree.take_settled();
    tree.sh(&edit(2));
    let run = [settled, tree.take()];
    assert_eq!(tree.changes(&run), ["M a"]);

    for digit in 3..10 {
        let before = tree.take();
        tree.write("a", format!("{digit}\n"));
        assert_ne!(tree.take(), before);
    }
}

#[test]
fn nested_repositories_and_submodules_are_seen_into() {
    let mut tree = Tree::new(
        "git init -q ~/library; (cd ~/library; echo 1 > code; git add .; git commit -qm first)
         git init -q; git -c protocol.file.allow=always submodule -q add ~/library module
         git init -q fresh; echo 1 > fresh/draft",
    );

    let run = tree.run("echo 2 > module/code; echo 2 > fresh/draft; git -C fresh add draft");

    assert_eq!(tree.changes(&run), ["M fresh/draft", "M module/code"]);
    tree.undo(&run);
    assert_eq!(tree.sh("cat module/code fresh/draft"), "1\n1\n");
}

#[test]
fn bytes_are_exact_and_none_of_the_users_programs_run() {
    let mut tree = Tree::new(
        r"git init -q; printf 'a\r\nb\n' > text; echo '*.log' > .gitignore; touch a.log; git add .
          printf '#!/bin/sh\ntouch ~/ran\n' > ~/spy; chmod +x ~/spy
          cp ~/spy .git/hooks/post-index-change
          echo '* text filter=spy' > .gitattributes
          git config core.autocrlf true; git config core.fsmonitor ~/spy
          git config filter.spy.clean ~/spy; git config filter.spy.smudge ~/spy",
    );

    let run = tree.run("rm text");
    tree.undo(&run);

    assert_eq!(tree.sh("cat text"), "a\r\nb\n");
    assert!(!tree.home.join("ran").exists());
}

#[test]
fn the_users_repository_is_neither_written_nor_needed() {
    let mut tree =
        Tree::new("git init -q; echo '*.o' > .gitignore; touch a.o; echo 1 > a; git add .");
    let run = tree.run("echo 2 > a");
    let repository = |tree: &Tree| tree.sh("find .git -type f -exec cksum {} +; ls -li .git");
    let untouched = repository(&tree);

    let undo = tree.undo(&run);
    assert_eq!(repository(&tree), untouched);

    tree.sh("rm -rf .git");
    tree.undo(&undo);
    assert_eq!(tree.sh("cat a"), "2\n");
}

#[test]
fn no_commit_fails_while_snapshots_are_taken() {
    let mut tree = Tree::new("git init -q; echo '*.o' > .gitignore; touch a.o");
    let commits = "for n in $(seq 30); do echo $n > a; git add .; git commit -qm $n; done";
    let mut agent = tree.shell(commits).spawn().unwrap();

    while agent.try_wait().unwrap().is_none() {
        tree.take();
    }

    assert!(agent.wait().unwrap().success());
    assert_eq!(tree.sh("git rev-list --count HEAD"), "30\n");
}

#[test]
fn files_may_come_go_and_change_during_a_snapshot() {
    let mut tree = Tree::new("echo kept > still");
    let (busy, done) = (tree.top.join("busy"), AtomicBool::new(false));
    let before = tree.take();

    let results: Vec<_> = std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                fs::create_dir_all(busy.join("deep")).unwrap();
                (0..9).for_each(|n| fs::write(busy.join(format!("deep/{n}")), [n; 999]).unwrap());
                fs::remove_dir_all(&busy).unwrap();
                fs::write(&busy, "now a file").unwrap();
                fs::remove_file(&busy).unwrap();
            }
        });
        let results = (0..100).map(|_| tree.snapshots.take()).collect();
        done.store(true, Ordering::Relaxed);
        results
    });

    for result in results {
        let changes = tree.changes(&[before.clone(), result.unwrap().id]);
        assert!(changes.iter().all(|change| change.starts_with("A busy")), "{changes:?}");
    }
    assert_eq!(tree.take(), before);
}

#[test]
fn what_cannot_be_held_is_named_every_time() {
    respect_permissions();
    let mut tree = Tree::new("mkdir sub closed; touch secret sub/fine; mkfifo pipe sub/.gitignore");
    let _socket = std::os::unix::net::UnixListener::bind(tree.top.join("socket")).unwrap();
    tree.grow("sub/huge", 2048 * MIB);
    tree.chmod("secret", 0);
    tree.chmod("closed", 0);
    tree.take_settled();

    assert_eq!(
        tree.skipped(),
        [
            "closed: unreadable",
            "pipe: not a regular file",
            "secret: unreadable",
            "socket: not a regular file",
            "sub/.gitignore: not a regular file",
            "sub/huge: too large",
        ]
    );
    assert_eq!(tree.held(), ["sub/fine"]);
    assert!(tree.stored_bytes() < MIB);
    tree.chmod("closed", 0o700);
}

#[test]
fn a_file_that_crosses_the_size_limit_is_neither_added_nor_deleted() {
    let mut tree = Tree::new("echo small > grows");
    tree.grow("shrinks", FILE_BYTES + 1);
    let before = tree.take();
    tree.grow("grows", FILE_BYTES + 1);
    tree.write("shrinks", "small");
    let run = [before, tree.take()];

    assert_eq!(tree.changes(&run), NONE);
    tree.undo(&run);
    assert_eq!(tree.sh("ls; cat shrinks"), "grows\nshrinks\nsmall");
}

#[test]
fn crowded_and_bottomless_folders_are_skipped() {
    let deep = ["d"; DEPTH + 1].join("/");
    let mut tree = Tree::new(&format!("mkdir -p {deep} many; touch a; cd many; touch 1 2 3 4"));
    tree.snapshots.limits.folder_names = 3;

    assert_eq!(
        tree.skipped(),
        [format!("{deep}: nested too deeply"), "many: too many files".into()]
    );
    assert_eq!(tree.changes_by("rm many/4"), NONE);
}

#[test]
fn a_tree_past_the_limits_is_refused_until_the_excess_is_ignored() {
    for limits in [
        Limits { tree_entries: 4, ..Limits::DEFAULT },
        Limits { tree_bytes: 100, ..Limits::DEFAULT },
    ] {
        let mut tree = Tree::new("mkdir data; for n in 1 2 3 4; do seq 20 > data/$n; done");
        tree.snapshots.limits = limits;

        assert_eq!(tree.snapshots.take().unwrap_err().code, Code::TooLarge);
        tree.write(".gitignore", "data");
        assert_eq!(tree.held(), [".gitignore"]);
    }
}

#[test]
fn looms_own_home_is_left_out_of_the_tree_that_holds_it() {
    let mut tree = Tree::new("mkdir -p var/loom; touch var/mine");
    tree.snapshots.folder = tree.top.join("var/loom/projects/p/snapshots/1");

    let [before, after] = tree.run("echo line >> var/loom/daemon.log");

    assert_eq!((before, tree.held()), (after, vec!["var/mine".to_owned()]));
}

#[test]
fn a_damaged_store_and_a_missing_tree_name_the_way_out() {
    let mut tree = Tree::new("touch a; mkdir ~/snapshots; seq 999 > ~/snapshots/packed-refs");

    let damaged = tree.snapshots.take().unwrap_err();
    assert!(damaged.hint.unwrap().contains("delete that folder"));
    tree.sh("rm -r ~/snapshots");
    assert_eq!(tree.held(), ["a"]);

    fs::remove_dir_all(&tree.top).unwrap();
    let missing = tree.snapshots.take().unwrap_err();
    assert_eq!(missing.message, format!("{} cannot be read", tree.top.display()));
}
